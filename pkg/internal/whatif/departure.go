package whatif

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// departure is a pod on a lost node, with the time at which it is deleted, if it is.
type departure struct {
	info    *scheduling.PodInfo
	deleted bool
	at      time.Duration
}

// departures returns the pods of the lost nodes in the order in which they go, then those that stay.
func (o *outage) departures(lost []*snapshot.Node, taintTimes map[string]time.Duration) []departure {
	var all []departure
	for _, node := range lost {
		for _, p := range o.sandbox.cluster.Node(node.Name).Pods {
			if !p.Pod.Terminating() {
				all = append(all, o.departureOf(p, taintTimes))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b departure) int {
		return cmp.Or(
			trueFirst(a.deleted, b.deleted),
			cmp.Compare(a.at, b.at),
			cmp.Compare(b.info.Pod.Priority, a.info.Pod.Priority), // The scheduler's queue.
		)
	})
	return all
}

func (o *outage) departureOf(p *scheduling.PodInfo, taintTimes map[string]time.Duration) departure {
	pod := p.Pod
	if o.mode == Drain {
		return departure{info: p, deleted: !tiedToNode(pod)}
	}

	taintedAt, tainted := taintTimes[pod.Node]
	tolerated, finite := nodelifecycle.TolerationTime(pod)
	byTaint := departure{info: p, deleted: tainted && finite && !pod.Static, at: taintedAt + tolerated}
	if o.mode != Deleted {
		return byTaint
	}

	// With the Node gone, the pod garbage collector takes what is left. Only that removes the object.
	byCollector := departure{info: p, deleted: true, at: o.timings.Grace + nodelifecycle.PodGCDelay}
	taintIsFirst := byTaint.deleted && byTaint.at <= byCollector.at
	if taintIsFirst && o.whyControllerWaits(pod) == "" {
		return byTaint
	}
	return byCollector
}

func tiedToNode(pod *snapshot.Pod) bool { return pod.Static || pod.Owner.Kind == "DaemonSet" }

// displaceAll returns an item for each departure, in the same order.
func (o *outage) displaceAll(departures []departure) []report.Displaced {
	items := make([]report.Displaced, 0, len(departures))
	for len(departures) > 0 {
		batch := nextBatch(departures)
		departures = departures[len(batch):]
		// The controller deletes all that are due before the scheduler sees their replacements.
		for _, d := range batch {
			o.deleteByController(d)
		}
		for _, d := range batch {
			items = append(items, o.displace(d))
		}
	}
	return items
}

// nextBatch returns the leading departures that happen together.
func nextBatch(departures []departure) []departure {
	first := departures[0]
	for i, d := range departures {
		if d.deleted != first.deleted || d.at != first.at {
			return departures[:i]
		}
	}
	return departures
}

// deleteByController does nothing in a drain, which evicts pods one by one.
func (o *outage) deleteByController(d departure) {
	if !d.deleted || o.mode == Drain {
		return
	}
	if o.mode == Deleted {
		o.sandbox.cluster.Remove(d.info)
	} else {
		o.sandbox.cluster.Terminate(d.info)
	}
}
