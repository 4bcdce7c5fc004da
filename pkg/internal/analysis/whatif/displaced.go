package whatif

import (
	"cmp"
	"math"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// displacedPods returns the pods of the lost nodes in the order of their deletion, and then the pods that are not deleted.
func displacedPods(result *simulation.Result) (pods []*simulation.Pod) {
	for _, p := range result.Pods {
		// A pod that an upgrade moves twice is listed once, unless its second eviction blocks the upgrade.
		if p.Displaced && (!p.New || p.EvictionRefusal != "") {
			pods = append(pods, p)
		}
	}
	slices.SortStableFunc(pods, func(a, b *simulation.Pod) int {
		never := &simulation.Deletion{At: math.MaxInt64}
		return cmp.Or(
			cmp.Compare(cmp.Or(a.Deletion, never).At, cmp.Or(b.Deletion, never).At),
			cmp.Compare(b.Spec.Priority, a.Spec.Priority),
		)
	})
	return pods
}

// tiedToNode reports whether a pod is a static or DaemonSet pod, which is not meant to move.
func tiedToNode(p *simulation.Pod) bool {
	return p.Spec.Static || p.Workload.Subject.Kind == snapshot.KindDaemonSet
}

// describeDisplaced says what happens to one pod of a lost node.
func (o *outage) describeDisplaced(p *simulation.Pod, result *simulation.Result) report.Displaced {
	spec := p.Spec
	item := report.Displaced{
		TypeMeta:   report.Type("PodOutage"),
		Metadata:   report.Metadata{Namespace: spec.Namespace, Name: spec.Name},
		Node:       p.Node,
		Workload:   workloadOf(p),
		Fate:       report.Stays,
		TiedToNode: tiedToNode(p),
	}
	if o.query.Mode == Drain {
		item.DrainFlags = drainFlags(spec)
		item.BlocksDrain = whyDrainStops(p).Text
		item.DrainBlockers = message.Notes(drainBlockers(p))
	}
	if p.Deletion == nil {
		setReason(&item, whyItStays(p, result))
		return item
	}
	item.DeletedAfterSeconds = inSeconds(p.Deletion.At)
	if item.TiedToNode && p.Deletion.Cause != simulation.ByPreemption {
		item.Fate = report.Lost
		setReason(&item, message.OutageGoesWithNode())
		return item
	}
	e := fateOf(p)
	item.Fate = e.fate
	setReason(&item, e.reason)
	item.ReplacementNode = e.node()
	item.Victims = describeVictims(allVictimsOf(p))
	item.NotModelled = unmodelledOf(p, e)
	if e.refused {
		item.Refused = e.reason.Text
	}
	if e.fate == report.Replaced && item.ReplacementNode == item.Node && !o.query.Serial {
		setReason(&item, message.OutageToleratesCordon())
	}
	o.offerRemedy(&item, p, e)
	return item
}

func setReason(item *report.Displaced, reason message.Message) {
	item.Reason, item.ReasonID = reason.Text, reason.ID
}

// lastingHarm says why a pod of a lost node fails --fail-on pending: it blocks the drain, or it or a pod that
// its replacement preempts does not come back. The message is empty if the pod passes.
func (o *outage) lastingHarm(p *simulation.Pod) message.Message {
	if tiedToNode(p) {
		return message.Message{}
	}
	if o.query.Mode == Drain {
		if stop := whyDrainStops(p); !stop.IsZero() && p.Deletion == nil || slices.Contains(drainFlags(p.Spec), force) {
			return message.OutagePodBlocksDrain(refOf(p), stop)
		}
	}
	if workloadOf(p) != nil && (p.Deletion == nil || fateOf(p).fate != report.Replaced) {
		return message.OutagePodNotReplaced(refOf(p))
	}
	for _, victim := range allVictimsOf(p) {
		if workloadOf(victim) != nil && fateOf(victim).fate != report.Replaced {
			return message.OutageVictimNotReplaced(refOf(victim))
		}
	}
	return message.Message{}
}

func unmodelledOf(p *simulation.Pod, e podFate) []string {
	switch {
	case p.Workload.CustomController:
		return []string{"the controller of " + p.Spec.Owner.Kind + " " + p.Spec.Owner.Name}
	case e.last.Choice != nil && e.last.Choice.FailedNodeFits && !e.last.OnFailedNode:
		return append(slices.Clip(e.last.NotModelled), "whether a pod that tolerates the taint is scheduled to the lost node")
	}
	return e.last.NotModelled
}

// offerRemedy gives the command that frees a pod from a lost node.
func (o *outage) offerRemedy(item *report.Displaced, p *simulation.Pod, e podFate) {
	holder := e.last.DiskHolder
	switch {
	case o.query.Mode != PowerCut:
	case e.fate == report.Stuck:
		o.offer(item, p.Node, message.OutageForceDeleteRisk(),
			"delete", "pod", message.SafeName(p.Spec.Name), "-n", p.Spec.Namespace, "--force", "--grace-period=0")
	case holder != nil && holder.Displaced:
		setReason(item, message.OutageVolumeDetachesLate(e.last.Disk))
		o.offer(item, holder.Node, message.OutageDetachRisk(),
			"taint", "node", message.SafeName(holder.Node), "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")
	}
}

// offer adds a command only if the node is unreachable now. On a node that is up, the command could destroy data.
func (o *outage) offer(item *report.Displaced, nodeName string, risk message.Message, args ...string) {
	if node := o.snap.Node(nodeName); node == nil || !node.Unreachable() || o.snap.IsPast() {
		return
	}
	target := message.TargetOf(o.snap)
	item.Command = target.ChangeCommand(args...)
	item.Risk, item.RiskID = message.Paragraph(risk, target.ClusterWarning()).Text, risk.ID
}

func whyItStays(p *simulation.Pod, result *simulation.Result) message.Message {
	_, finite := nodelifecycle.TolerationTime(p.Spec)
	switch {
	case p.EvictionRefusal != "":
		return message.OutageEvictionRefused(p.EvictionRefusal)
	case p.Spec.Static:
		return message.OutageStaticPod()
	case tiedToNode(p):
		return message.OutageDaemonSetPod()
	case result.ControlPlaneLoses != nil:
		return message.OutageNoControlPlane()
	case !finite:
		return message.OutageToleratesForever()
	}
	return message.OutageEvictionPaused()
}

// The flags without which kubectl drain refuses to start.
const (
	ignoreDaemonSets   = "--ignore-daemonsets"
	force              = "--force"
	deleteEmptyDirData = "--delete-emptydir-data"
)

// drainFlags mirrors the filters of kubectl's drain.Helper.
func drainFlags(pod *snapshot.Pod) (flags []string) {
	switch {
	case pod.Static:
		return nil
	case pod.Owner.Kind == snapshot.KindDaemonSet:
		return []string{ignoreDaemonSets}
	case pod.Owner.Kind == "":
		flags = append(flags, force)
	}
	if slices.ContainsFunc(pod.Volumes, func(volume snapshot.Volume) bool { return volume.Source == snapshot.EmptyDir }) {
		flags = append(flags, deleteEmptyDirData)
	}
	return flags
}

// drainBlockers returns the reasons for which kubectl drain stops at a pod whatever its flags are.
func drainBlockers(p *simulation.Pod) (blockers []message.Message) {
	if p.EvictionRefusal != "" {
		blockers = append(blockers, message.OutageEvictionRefused(p.EvictionRefusal))
	}
	if p.State == simulation.Terminating {
		blockers = append(blockers, message.OutageDeletionUnconfirmed())
	}
	return blockers
}

// whyDrainStops says why kubectl drain without flags stops at a pod. The message is empty if it does not.
func whyDrainStops(p *simulation.Pod) message.Message {
	reasons := drainBlockers(p)
	if flags := drainFlags(p.Spec); flags != nil {
		reasons = append(reasons, message.OutageNeedsFlags(flags))
	}
	return message.Paragraph(reasons...)
}

// blocksDrainDespiteFlags reports whether a pod should leave its node, and is still there when the drain has done all it can.
func blocksDrainDespiteFlags(p *simulation.Pod) bool {
	return !tiedToNode(p) && p.State != simulation.Gone
}
