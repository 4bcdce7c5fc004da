package whatif

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/simreason"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podFate says what happens in the end to a pod that was deleted.
type podFate struct {
	fate   report.Fate
	reason message.Message
	// last is the pod's final replacement, or the pod itself if it has none.
	last *simulation.Pod
	// refused is true when no replacement is created.
	refused bool
}

func fateOf(p *simulation.Pod) podFate {
	w := p.Workload
	last := p.Last()
	staysTerminating := last.State == simulation.Terminating
	e := podFate{fate: report.ReplacementPending, last: last}
	switch {
	case p.Spec.Controller() == nil:
		e.fate, e.reason = report.Lost, message.SimNoController()
	case w.CustomController && staysTerminating:
		e.fate, e.reason = report.Stuck, message.SimOwnerMayWait(p.Spec.Owner.Kind)
	case w.CustomController:
		e.fate, e.reason = report.Lost, message.SimOwnerMayNotReplace(p.Spec.Owner.Kind)
	case last.Deletion == nil && last.State == simulation.Pending:
		e.reason = whyUnschedulable(last, message.SimReplacementCannotFit)
	case last.Deletion == nil && last.OnFailedNode:
		e.reason = message.SimReturnsToLostNode()
	case last.Deletion == nil && last.State == simulation.Waiting:
		e.reason = message.SimVolumeStaysAttached(last.Disk, last.DiskHolder.Node)
	case last.Deletion == nil && last.State == simulation.Unready:
		e.fate, e.reason = report.Replaced, message.SimReplacementNotReady(last.Node)
	case last.Deletion == nil:
		e.fate = report.Replaced
	case w.Failed:
		e.fate, e.reason = report.Lost, simreason.Explain(w.Blocked)
	case staysTerminating && w.WaitsUntilGone && w.Subject.Kind == snapshot.KindJob:
		e.fate, e.reason = report.Stuck, message.SimJobWaitsForFailure()
	case staysTerminating && w.WaitsUntilGone:
		e.fate, e.reason = report.Stuck, message.SimStatefulSetWaits()
	case !w.Blocked.IsZero():
		e.reason, e.refused = simreason.Explain(w.Blocked), true
	case w.Ready >= w.Replicas && w.Ready > 0:
		e.fate, e.reason = report.Replaced, message.SimEnoughPods()
	default:
		e.fate, e.reason = report.Lost, message.SimNoMorePods()
	}
	return e
}

// node returns where the replacement runs or waits, if it has a node.
func (e podFate) node() string {
	if e.last.Deletion != nil {
		return ""
	}
	return e.last.Node
}

// describeVictims returns each preempted pod with its fate.
func describeVictims(preempted []*simulation.Pod) []report.Victim {
	victims := []report.Victim{}
	for _, victim := range preempted {
		e := fateOf(victim)
		described := report.Victim{
			Ref:      refOf(victim),
			Workload: workloadOf(victim),
			Priority: victim.Spec.Priority,
			Fate:     e.fate,
			Reason:   e.reason.Text,
			ReasonID: e.reason.ID,
		}
		if e.fate == report.Replaced {
			described.ReplacementNode = e.node()
		}
		victims = append(victims, described)
	}
	return victims
}

// allVictimsOf returns the pods that a pod's replacements preempt, each followed by the pods that their own replacements preempt.
func allVictimsOf(p *simulation.Pod) (victims []*simulation.Pod) {
	for p = p.Replacement; p != nil; p = p.Replacement {
		victims = append(victims, p.Victims...)
		for _, victim := range p.Victims {
			// A displaced pod has its own item in the report, and a new pod is listed under the pod that it replaces.
			if !victim.Displaced && !victim.New {
				victims = append(victims, allVictimsOf(victim)...)
			}
		}
	}
	return victims
}
