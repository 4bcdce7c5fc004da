package whatif

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// nodesOfReadyPods returns where each workload has a ready pod.
func nodesOfReadyPods(snap *snapshot.Snapshot) map[snapshot.Subject][]string {
	nodes := map[snapshot.Subject][]string{}
	for _, pod := range snap.Pods {
		if pod.Ready && !pod.Terminating() && snap.Node(pod.Node) != nil {
			workload := pod.Subject()
			nodes[workload] = append(nodes[workload], pod.Node)
		}
	}
	return nodes
}

// downtime lists the workloads whose every ready pod was on the lost nodes. items goes with departures.
func (o *outage) downtime(departures []departure, items []report.Displaced) []report.Downtime {
	var affected []snapshot.Subject
	// backAfter is when the first replacement is created, or nil if none finds a place.
	backAfter := map[snapshot.Subject]*int64{}
	// In a drain, a budget keeps a pod running, or makes the drain wait for a replacement.
	keptUp := map[snapshot.Subject]bool{}

	for i, d := range departures {
		pod := d.info.Pod
		item := &items[i]
		workload := pod.Subject()
		if o.mode == Drain && item.Fate == report.Stays {
			keptUp[workload] = true
		}
		serves := pod.Ready && !item.TiedToNode && workload.Kind != "Job"
		if !serves {
			continue
		}
		if _, seen := backAfter[workload]; !seen {
			affected = append(affected, workload)
			backAfter[workload] = nil
		}
		if item.Fate == report.Replaced && backAfter[workload] == nil {
			backAfter[workload] = item.DeletedAfterSeconds
		}
	}

	var down []report.Downtime
	for _, workload := range affected {
		if keptUp[workload] || o.isReadyElsewhere(workload) {
			continue
		}
		down = append(down, report.Downtime{
			Namespace: workload.Namespace,
			Workload:  report.Workload{Kind: workload.Kind, Name: workload.Name},
			Seconds:   backAfter[workload],
		})
	}
	return down
}

func (o *outage) isReadyElsewhere(workload snapshot.Subject) bool {
	return slices.ContainsFunc(o.readyOn[workload], func(node string) bool { return !o.sandbox.cluster.Node(node).Closed })
}
