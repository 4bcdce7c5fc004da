package whatif

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// displace works out one pod's fate, and places its replacement.
func (o *outage) displace(d departure) report.Displaced {
	pod, mode := d.Pod, o.OutageQuery.Mode
	item := report.Displaced{
		TypeMeta: report.Type("PodOutage"), Metadata: report.Metadata{Namespace: pod.Namespace, Name: pod.Name},
		Node: pod.Node, Workload: (*report.Workload)(pod.Controller()), Fate: report.Stays, TiedToNode: tiedToNode(pod),
	}
	if mode == Drain {
		if blocked := o.cluster.BlockingBudget(pod); blocked != "" && d.deleted {
			item.BlocksDrain, item.Reason = strings.TrimSuffix(blocked+"; "+drainFlag(pod), "; "), blocked
			return item
		}
		if item.BlocksDrain = drainFlag(pod); d.deleted {
			o.cluster.Remove(pod)
		}
	}
	if !d.deleted {
		item.Reason = whyItStays(pod)
		return item
	}

	item.DeletedAfterSeconds = inSeconds(d.at)
	switch waits := o.waitsForPod(pod); {
	case tiedToNode(pod):
		item.Fate, item.Reason = report.Lost, "it goes with its node"
	case item.Workload == nil:
		item.Fate, item.Reason = report.Lost, "it has no controller"
	case mode == PowerCut && waits != "":
		item.Fate, item.Reason = report.Stuck, waits
		item.Command = fmt.Sprintf("kubectl delete pod %s -n %s --force --grace-period=0", pod.Name, pod.Namespace)
		item.Risk = "only once the machine is really off: if it still runs, two copies write to the same data"
	default:
		o.placeReplacement(pod, &item)
	}
	if mode == Drain && item.Fate != report.Replaced {
		o.cluster.Spend(pod) // A budget recovers only when a replacement is ready.
	}
	return item
}

func (o *outage) placeReplacement(pod *scheduling.Pod, item *report.Displaced) {
	decision := o.cluster.Schedule(pod.Successor())
	item.Fate, item.NotModelled = report.ReplacementPending, o.cluster.NotModelled(pod)
	if decision.Node == nil {
		if o.explain {
			item.Reason = "no node is left"
			if obstacles := o.obstacles(decision); len(obstacles) > 0 {
				item.Reason = obstacles[0].Reason
			}
		}
		return
	}
	item.ReplacementNode = decision.Node.Name
	o.arrivals[item.ReplacementNode]++
	victims := o.carryOut(decision, o.weight(pod))
	further := o.replace(decision.Victims, victims)
	item.Victims = slices.Concat(victims, further)

	if claim := o.cluster.AttachedClaim(pod); claim != "" && o.OutageQuery.Mode == PowerCut {
		item.Reason = "volume " + claim + " stays attached: at least 6m more, possibly until someone acts"
		item.Command = "kubectl taint node " + pod.Node + " node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"
		item.Risk = "only once the machine is really off: detaching a disk that is in use can corrupt it"
		return
	}
	item.Fate = report.Replaced
}

// waitsForPod says why a controller replaces a pod only when its object is gone, or returns "".
func (o *outage) waitsForPod(pod *scheduling.Pod) string {
	if pod.Owner.Kind == "StatefulSet" {
		return "its StatefulSet waits on the node"
	}
	if pod.Owner.Kind == "Job" && o.snap.Policies != nil &&
		slices.Contains(o.snap.Policies.Jobs, snapshot.Job{Namespace: pod.Namespace, Name: pod.Owner.Name, WaitsForFailure: true}) {
		return "its Job replaces only pods that have failed"
	}
	return ""
}

func whyItStays(pod *scheduling.Pod) string {
	_, finite := scheduling.Endurance(pod)
	switch {
	case pod.Static:
		return "a static pod"
	case pod.Owner.Kind == "DaemonSet":
		return "a DaemonSet pod"
	case !finite:
		return "it tolerates the taint for ever"
	}
	return "too much is down, so the controller evicts nothing"
}

// drainFlag names the flag without which kubectl drain refuses to start.
func drainFlag(pod *scheduling.Pod) string {
	switch {
	case pod.Static:
		return ""
	case pod.Owner.Kind == "DaemonSet":
		return "needs --ignore-daemonsets"
	case pod.Owner.Kind == "":
		return "needs --force"
	case slices.ContainsFunc(pod.Volumes, func(v snapshot.Volume) bool { return v.EmptyDir }):
		return "needs --delete-emptydir-data"
	}
	return ""
}
