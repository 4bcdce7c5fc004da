package whatif

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/paste"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// displace works out one pod's fate, and places its replacement.
func (o *outage) displace(d departure) report.Displaced {
	pod := d.info.Pod
	item := report.Displaced{
		TypeMeta:   report.Type("PodOutage"),
		Metadata:   report.Metadata{Namespace: pod.Namespace, Name: pod.Name},
		Node:       pod.Node,
		Workload:   (*report.Workload)(pod.Controller()),
		Fate:       report.Stays,
		TiedToNode: tiedToNode(pod),
	}
	if o.mode == Drain {
		item.BlocksDrain = drainFlag(pod)
	}
	switch {
	case !d.deleted:
		item.Reason = whyItStays(pod)
	case o.mode == Drain:
		o.evict(d, &item)
	default:
		o.followDeletion(d, &item)
	}
	return item
}

// evict asks the Eviction API, as a drain does.
func (o *outage) evict(d departure, item *report.Displaced) {
	cluster := o.sandbox.cluster
	pod := d.info.Pod
	if refusal := admission.EvictionRefusal(pod, cluster.BudgetsOf(pod)); refusal != "" {
		item.Reason = refusal
		item.BlocksDrain = strings.TrimSuffix(refusal+"; "+item.BlocksDrain, "; ")
		return
	}
	cluster.Remove(d.info)
	o.followDeletion(d, item)
	if item.Fate != report.Replaced {
		cluster.SpendBudgets(pod) // A budget recovers only when a replacement is ready.
	}
}

// followDeletion says what the pod's controller does about it.
func (o *outage) followDeletion(d departure, item *report.Displaced) {
	pod := d.info.Pod
	item.DeletedAfterSeconds = inSeconds(d.at)
	waitReason := o.whyControllerWaits(pod)
	switch {
	case item.TiedToNode:
		item.Fate = report.Lost
		item.Reason = "it goes with its node"
	case item.Workload == nil:
		item.Fate = report.Lost
		item.Reason = "it has no controller"
	case o.mode == PowerCut && waitReason != "":
		item.Fate = report.Stuck
		item.Reason = waitReason
		o.offer(item, "only once the machine is really off: if it still runs, two copies write to the same data",
			"delete", "pod", paste.Name(pod.Name), "-n", pod.Namespace, "--force", "--grace-period=0")
	default:
		o.placeReplacement(d.info, item)
	}
}

func (o *outage) placeReplacement(p *scheduling.PodInfo, item *report.Displaced) {
	s := o.sandbox
	item.Fate = report.ReplacementPending
	item.NotModelled = s.cluster.NotModelled(p.Pod)
	decision := s.cluster.Schedule(p.Replacement())
	if decision.Node == nil {
		if o.explain {
			item.Reason = o.whyNoNodeFits(decision)
		}
		return
	}
	item.ReplacementNode = decision.Node.Name()
	item.Victims = s.applyWithKnockOn(decision, s.today.memoryOf(p))

	claim := nodelifecycle.AttachedClaim(p.Pod, s.cluster.ClaimsOf(p.Pod))
	if o.mode == PowerCut && claim != "" {
		item.Reason = "volume " + claim + " stays attached: at least 6m more, possibly until someone acts"
		o.offer(item, "only once the machine is really off: detaching a disk that is in use can corrupt it",
			"taint", "node", paste.Name(p.Pod.Node), "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")
		return
	}
	item.Fate = report.Replaced
}

// offer gives the kubectl command that frees a pod, at a risk.
func (o *outage) offer(item *report.Displaced, risk string, args ...string) {
	aim := paste.For(o.sandbox.snap)
	item.Command = aim.Change(args...)
	item.Risk = risk
	if caution := aim.Caution(); caution != "" {
		item.Risk += "; " + caution
	}
}

func (o *outage) whyNoNodeFits(d *scheduling.Decision) string {
	obstacles := o.sandbox.obstacles(d)
	if len(obstacles) == 0 {
		return "no node is left"
	}
	return obstacles[0].Reason
}

// whyControllerWaits says why a controller replaces a pod only when its object is gone, or returns "".
func (o *outage) whyControllerWaits(pod *snapshot.Pod) string {
	switch {
	case pod.Owner.Kind == "StatefulSet":
		return "its StatefulSet waits on the node"
	case pod.Owner.Kind == "Job" && jobWaitsForFailure(pod, o.sandbox.snap.Policies):
		return "its Job replaces only pods that have failed"
	}
	return ""
}

func jobWaitsForFailure(pod *snapshot.Pod, policies *snapshot.Policies) bool {
	waitingJob := snapshot.Job{Namespace: pod.Namespace, Name: pod.Owner.Name, WaitsForFailure: true}
	return policies != nil && slices.Contains(policies.Jobs, waitingJob)
}

func whyItStays(pod *snapshot.Pod) string {
	_, finite := nodelifecycle.TolerationTime(pod)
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
func drainFlag(pod *snapshot.Pod) string {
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
