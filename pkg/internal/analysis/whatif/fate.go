package whatif

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// ending is how the story ends for a pod that was deleted.
type ending struct {
	fate   report.Fate
	reason string
	// last is the pod that took its place in the end, or the pod itself.
	last *simulation.Pod
	// refused is true when no replacement is created.
	refused bool
}

func endingOf(p *simulation.Pod) ending {
	w := p.Workload
	last := p.Last()
	lingers := last.State == simulation.Terminating
	e := ending{fate: report.ReplacementPending, last: last}
	switch {
	case p.Spec.Controller() == nil:
		e.fate, e.reason = report.Lost, "it has no controller"
	case w.Foreign && lingers:
		e.fate, e.reason = report.Stuck, "it stays Terminating, and its "+p.Spec.Owner.Kind+" may wait for that"
	case w.Foreign:
		e.fate, e.reason = report.Lost, "nothing says that its "+p.Spec.Owner.Kind+" replaces it"
	case last.Deletion == nil && last.State == simulation.Pending:
		e.reason = mainObstacles(last)
	case last.Deletion == nil && last.OnDeadNode:
		e.reason = "it tolerates the taint, so it lands on the dead node again"
	case last.Deletion == nil && last.State == simulation.Waiting:
		e.reason = "volume " + last.Disk + " stays attached to " + last.DiskHolder.Node
	case last.Deletion == nil && last.State == simulation.Unready:
		e.fate, e.reason = report.Replaced, "on ~"+last.Node+", and no more ready than its like are today"
	case last.Deletion == nil:
		e.fate = report.Replaced
	case w.Failed:
		e.fate, e.reason = report.Lost, w.Blocker
	case lingers && w.WaitsUntilGone && w.Subject.Kind == snapshot.KindJob:
		e.fate, e.reason = report.Stuck, "its Job replaces only pods that have failed"
	case lingers && w.WaitsUntilGone:
		e.fate, e.reason = report.Stuck, "its StatefulSet waits on the node"
	case w.Blocker != "":
		e.reason, e.refused = w.Blocker, true
	case w.Ready >= w.Replicas && w.Ready > 0:
		e.fate, e.reason = report.Replaced, "its workload has enough pods without it"
	default:
		e.fate, e.reason = report.Lost, "its controller makes no more pods"
	}
	return e
}

// node returns where the replacement runs or waits, if it has a node.
func (e ending) node() string {
	if e.last.Deletion != nil {
		return ""
	}
	return e.last.Node
}

// describeVictims returns each preempted pod with its fate.
func describeVictims(preempted []*simulation.Pod) []report.Victim {
	victims := []report.Victim{}
	for _, victim := range preempted {
		e := endingOf(victim)
		described := report.Victim{
			Ref:      report.Ref(victim.Spec.Ref()),
			Workload: workloadOf(victim),
			Priority: victim.Spec.Priority,
			Fate:     e.fate,
			Reason:   e.reason,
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
