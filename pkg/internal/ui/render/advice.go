package render

import (
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podAdvice gives the recommendations for a pod. Only `plan` prints the commands for them.
func (p *page) podAdvice(pod *report.Pod, leftOut int) (f fields) {
	label := "Recommended"
	if advice := pod.Advice; advice != nil {
		f.add(label, advice.Remedy, describeNewRank(pod))
		if p.wide {
			f = append(f, sideEffects(advice.Changes)...)
		}
		label = "Alternative"
	}
	for _, fix := range pod.Fixes {
		if (fix.Priority != nil || pod.Advice == nil) && (len(f) == 0 || leftOut < 1) {
			f.add(label, describeFix(pod, fix))
			label = "Alternative"
		}
	}
	return f
}

// sideEffects gives the warnings about some changes, and what could not be checked.
func sideEffects(changes []report.Change) (f fields) {
	for _, step := range bySubject(changes) {
		f.warn(step[0].Cautions...)
		f.add("Simulation", step[0].Unproved...)
	}
	return f
}

func describeNewRank(pod *report.Pod) string {
	if len(pod.Fixes) == 0 || pod.Fixes[0].RequestBytes == nil || pod.Fixes[0].Rank <= pod.Rank {
		return ""
	}
	return rankBecomes(pod, pod.Fixes[0])
}

func rankBecomes(pod *report.Pod, fix report.Fix) string {
	return "The pod is then " + probably("evicted ", pod.Basis) + units.Ordinal(fix.Rank) + " instead of " + units.Ordinal(pod.Rank) + "."
}

func describeFix(pod *report.Pod, fix report.Fix) string {
	if fix.Priority != nil {
		return fmt.Sprintf("Use PriorityClass %s (%d). %s", fix.PriorityClass, *fix.Priority, rankBecomes(pod, fix))
	}
	return sentences(
		fmt.Sprintf("Set the ephemeral-storage request of container %q to %s%s.", fix.Container, units.Exact(*fix.ContainerBytes),
			onlyIf(fix.RaiseLimit, ", and raise the limit to match")),
		onlyIf(fix.Rank > pod.Rank, rankBecomes(pod, fix)))
}

// describeRemainingRisks lists what can still evict or kill a pod that is within its request.
func describeRemainingRisks(pod *report.Pod) string {
	var all []string
	for _, threat := range pod.ReachedBy {
		all = append(all, describeThreat(threat))
	}
	return onlyIf(all != nil, "A request does not protect against "+inWords(all)+".")
}

func describeThreat(threat report.Threat) string {
	switch threat {
	case report.ThreatDaemons:
		return "system daemons that exceed their reservation"
	case report.ThreatExemptPods:
		return "static or critical pods that grow"
	case report.ThreatSoftThreshold:
		return "a soft threshold"
	case report.ThreatMinimumReclaim:
		return "minimum reclaim"
	case report.ThreatNoStats:
		return "missing metrics"
	case report.ThreatOOMKiller:
		return "the OOM killer"
	}
	return string(threat)
}
