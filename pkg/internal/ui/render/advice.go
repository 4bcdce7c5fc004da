package render

import (
	"fmt"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podAdvice writes the recommendations for a pod. An urgent step that delays the eviction comes first.
func (p *page) podAdvice(pod *report.Pod) {
	label := "Fix"
	if advice := pod.Advice; advice != nil {
		if advice.First != nil {
			p.field("First", advice.First.Message)
			p.command(advice.First.Command)
		}
		if len(advice.Changes) > 0 && (advice.Changes[0].Culprit || advice.Changes[0].Pattern == report.Growing) {
			p.field("Blame", advice.Changes[0].Reason)
		}
		p.field(label, advice.Remedy+requestsEffect(pod))
		p.remedyCommands(advice.Changes)
		label = "or"
	}
	for _, fix := range pod.Fixes {
		if fix.Priority != nil || pod.Advice == nil {
			p.field(label, describeFix(pod, fix))
			p.command(fix.Command)
			label = "or"
		}
	}
}

// remedyCommands writes the cautions and commands of changes that the caller has already described.
func (p *page) remedyCommands(changes []report.Change) {
	steps := bySubject(changes)
	for _, step := range steps {
		change, label := &step[0], runLabel
		if change.IfALeak != nil {
			change, label = &change.IfALeak[0], leakLabel
		}
		if change.Change == report.ChangeCapacity {
			continue
		}
		if len(steps) > 1 && (change.Cautions != nil || change.Unproved != nil) {
			p.field("For", changeSubject(change)+":")
		}
		p.cautions(change)
		p.changeCommands(change, label)
	}
}

func requestsEffect(pod *report.Pod) string {
	switch {
	case len(pod.Fixes) == 0 || pod.Fixes[0].RequestBytes == nil:
		return ""
	case pod.Fixes[0].Rank > pod.Rank:
		return " The new request covers its usage, and" + describeRankChange(pod, pod.Fixes[0]) + "."
	}
	return " The new request covers its usage."
}

func describeRankChange(pod *report.Pod, fix report.Fix) string {
	return fmt.Sprintf(" moves it behind %s, to %s", units.Count(fix.Rank-pod.Rank, "more pod"), approx(units.Ordinal(fix.Rank), pod.Basis))
}

func describeFix(pod *report.Pod, fix report.Fix) string {
	if fix.Priority != nil {
		return fmt.Sprintf("PriorityClass %s (%d) puts it behind %s, at %s", fix.PriorityClass, *fix.Priority,
			units.Names(refNames(fix.Outranks)), approx(units.Ordinal(fix.Rank), pod.Basis))
	}
	text := "an ephemeral-storage request of " + units.Exact(*fix.ContainerBytes) + " on container " + fix.Container + " (its usage and a margin)"
	if fix.Rank > pod.Rank {
		text += describeRankChange(pod, fix)
	} else {
		text += " puts it behind any pod that goes over its own"
	}
	if fix.RaiseLimit {
		text += "; raise its limit to match"
	}
	return text
}

// describeRemainingRisks lists what can still evict or kill a pod that is within its request.
func describeRemainingRisks(pod *report.Pod) string {
	if len(pod.ReachedBy) == 0 {
		return ""
	}
	all := []string{"its own growth"}
	for _, threat := range pod.ReachedBy {
		all = append(all, describeRisk(threat))
	}
	last := len(all) - 1
	return "it can still be reached by " + strings.Join(all[:last], ", ") + " or " + all[last]
}

func describeRisk(threat report.Threat) string {
	switch threat {
	case report.ThreatDaemons:
		return "daemons over their reservation"
	case report.ThreatExemptPods:
		return "exempt pods that grow"
	case report.ThreatSoftThreshold:
		return "a soft threshold"
	case report.ThreatMinimumReclaim:
		return "minimum reclaim"
	case report.ThreatNoStats:
		return "losing its statistics"
	case report.ThreatOOMKiller:
		return "the OOM killer"
	}
	return string(threat)
}
