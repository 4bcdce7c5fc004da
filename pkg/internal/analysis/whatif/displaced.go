package whatif

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// displacedPods returns the pods of the lost nodes in the order in which they go, then those that stay.
func displacedPods(story *simulation.Result) (pods []*simulation.Pod) {
	for _, p := range story.Pods {
		// A pod that an upgrade moves twice is told of once, unless it is there that the upgrade sticks.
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

func tiedToNode(p *simulation.Pod) bool {
	return p.Spec.Static || p.Workload.Subject.Kind == snapshot.KindDaemonSet
}

// describeDisplaced tells one pod's fate.
func (o *outage) describeDisplaced(p *simulation.Pod, story *simulation.Result) report.Displaced {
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
		item.BlocksDrain = whatBlocksDrain(p, item.DrainFlags)
	}
	if p.Deletion == nil {
		item.Reason = whyItStays(p, story)
		return item
	}
	item.DeletedAfterSeconds = inSeconds(p.Deletion.At)
	if item.TiedToNode && p.Deletion.Cause != simulation.ByPreemption {
		item.Fate = report.Lost
		item.Reason = "it goes with its node"
		return item
	}
	e := endingOf(p)
	item.Fate = e.fate
	item.Reason = e.reason
	item.ReplacementNode = e.node()
	item.Victims = describeVictims(allVictimsOf(p))
	item.NotModelled = unmodelledOf(p, e)
	if e.refused {
		item.Refused = e.reason
	}
	if e.fate == report.Replaced && item.ReplacementNode == item.Node && !o.query.Serial {
		item.Reason = "it tolerates the cordon, and comes back to the drained node"
	}
	o.offerRemedy(&item, p, e)
	return item
}

// lastingHarm says why a pod of a lost node fails --fail-on pending: it blocks the drain, or it or a pod that
// its replacement preempts does not come back. The message is empty if the pod passes.
func (o *outage) lastingHarm(p *simulation.Pod) message.Message {
	if tiedToNode(p) {
		return message.Message{}
	}
	if o.query.Mode == Drain {
		flags := drainFlags(p.Spec)
		if blocks := whatBlocksDrain(p, flags); blocks != "" && p.Deletion == nil || slices.Contains(flags, force) {
			return message.SimPodBlocksDrain(refOf(p), message.Message{Text: blocks})
		}
	}
	if workloadOf(p) != nil && (p.Deletion == nil || endingOf(p).fate != report.Replaced) {
		return message.SimPodNotReplaced(refOf(p))
	}
	for _, victim := range allVictimsOf(p) {
		if workloadOf(victim) != nil && endingOf(victim).fate != report.Replaced {
			return message.SimVictimNotReplaced(refOf(victim))
		}
	}
	return message.Message{}
}

func unmodelledOf(p *simulation.Pod, e ending) []string {
	switch {
	case p.Workload.Foreign:
		return []string{"the controller of " + p.Spec.Owner.Kind + " " + p.Spec.Owner.Name}
	case e.last.Choice != nil && e.last.Choice.DeadCandidate && !e.last.OnDeadNode:
		return append(slices.Clip(e.last.NotModelled), "whether a pod that tolerates the dead node lands there")
	}
	return e.last.NotModelled
}

// offerRemedy gives the command that frees a pod from a dead node.
func (o *outage) offerRemedy(item *report.Displaced, p *simulation.Pod, e ending) {
	holder := e.last.DiskHolder
	switch {
	case o.query.Mode != PowerCut:
	case e.fate == report.Stuck:
		o.offer(item, p.Node, "If it still runs, two copies of the pod can write to the same data.",
			"delete", "pod", message.SafeName(p.Spec.Name), "-n", p.Spec.Namespace, "--force", "--grace-period=0")
	case holder != nil && holder.Displaced:
		item.Reason = "volume " + e.last.Disk + " stays attached: at least 6m more, possibly until someone acts"
		o.offer(item, holder.Node, "Detaching a disk that is in use can corrupt its data.",
			"taint", "node", message.SafeName(holder.Node), "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")
	}
}

// offer adds a command only if the node is unreachable now. On a node that is up, the command could destroy data.
func (o *outage) offer(item *report.Displaced, nodeName, risk string, args ...string) {
	if node := o.snap.Node(nodeName); node == nil || !node.Unreachable() || o.snap.IsPast() {
		return
	}
	aim := message.TargetOf(o.snap)
	item.Command = aim.ChangeCommand(args...)
	item.Risk = "Make sure that the machine is powered off before you run this command. " + risk
	if caution := aim.Caution(); caution != "" {
		item.Risk += " Check the context (" + caution + ")."
	}
}

func whyItStays(p *simulation.Pod, story *simulation.Result) string {
	_, finite := nodelifecycle.TolerationTime(p.Spec)
	switch {
	case p.EvictionRefusal != "":
		return p.EvictionRefusal
	case p.Spec.Static:
		return "a static pod"
	case tiedToNode(p):
		return "a DaemonSet pod"
	case story.ControlPlaneLoses != nil:
		return "no control plane is left to replace it"
	case !finite:
		return "it tolerates the taint for ever"
	}
	return "too much is down, so the controller evicts nothing"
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

func whatBlocksDrain(p *simulation.Pod, flags []string) string {
	var blocks []string
	if p.EvictionRefusal != "" {
		blocks = append(blocks, p.EvictionRefusal)
	}
	if p.State == simulation.Terminating {
		blocks = append(blocks, "no kubelet is there to confirm its deletion")
	}
	if flags != nil {
		blocks = append(blocks, "needs "+strings.Join(flags, " and "))
	}
	return strings.Join(blocks, "; ")
}

// blocksForGood is true of a pod that no flag of a drain gets rid of.
func blocksForGood(p *simulation.Pod) bool { return !tiedToNode(p) && p.State != simulation.Gone }
