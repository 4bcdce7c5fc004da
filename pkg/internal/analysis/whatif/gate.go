package whatif

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// FailOn is a level of --fail-on. Each fails on all that those before it do.
type FailOn string

// The levels. Only fit has OnPreempts, and only outage has OnDowntime.
const (
	OnPending  FailOn = "pending"
	OnPreempts FailOn = "preempts"
	OnDowntime FailOn = "downtime"
	OnRisk     FailOn = "risk"
)

// FitFails returns why an answer of `fit` does not pass a gate, or "".
func FitFails(list *report.FitList, gate FailOn) string {
	reason := cmp.Or(notUp(list), first(list.Undecided))
	if gate != OnPending {
		reason = cmp.Or(reason, firstVictim(list))
	}
	if gate == OnRisk {
		reason = cmp.Or(reason, firstRisk(list), first(list.UncheckedRisks))
	}
	return reason
}

func first(reasons []string) string {
	if len(reasons) == 0 {
		return ""
	}
	return reasons[0]
}

func notUp(list *report.FitList) string {
	for _, outcome := range []report.WorkloadOutcome{report.Stalls, report.NotModelled} {
		i := slices.IndexFunc(list.Workloads, func(w report.WorkloadFit) bool { return w.Outcome == outcome })
		switch {
		case i < 0:
		case outcome == report.Stalls:
			return list.Workloads[i].String() + " stalls"
		default:
			return list.Workloads[i].String() + " is not modelled"
		}
	}
	for i := range list.Items {
		if item := &list.Items[i]; item.Verdict == report.Pending {
			return item.Metadata.Ref().String() + " stays Pending"
		}
	}
	return ""
}

func firstVictim(list *report.FitList) string {
	for i := range list.Items {
		if victims := list.Items[i].Victims; len(victims) > 0 {
			return victims[0].String() + " is preempted"
		}
	}
	if len(list.FurtherVictims) > 0 {
		return list.FurtherVictims[0].String() + " is preempted"
	}
	return ""
}

func firstRisk(list *report.FitList) string {
	for _, w := range list.Workloads {
		if len(w.Risks) > 0 {
			return w.String() + ": " + w.Risks[0].Message
		}
	}
	for i := range list.Items {
		if item := &list.Items[i]; item.Overcommits {
			return item.Metadata.Ref().String() + " may push " + item.Node + " past its eviction threshold"
		}
	}
	if len(list.Races) > 0 {
		return list.Races[0].String() + " may " + list.Races[0].May
	}
	return ""
}

// OutageFails returns why an answer of `outage` does not pass a gate, or "".
func OutageFails(list *report.OutageList, gate FailOn) string {
	reason := cmp.Or(lastingHarm(list), first(list.Undecided))
	if gate != OnPending && len(list.Downtime) > 0 {
		down := list.Downtime[0]
		reason = cmp.Or(reason, down.Workload.Kind+" "+down.Namespace+"/"+down.Workload.Name+" has no ready replica at some moment")
	}
	if gate == OnRisk {
		reason = cmp.Or(reason, evictionRisk(list))
	}
	return reason
}

// evictionRisk names a remaining node that would evict pods, or else says why that could not be checked.
func evictionRisk(list *report.OutageList) string {
	for _, node := range list.Survivors {
		if node.Overcommitted {
			return node.Name + " would run out of headroom"
		}
	}
	return first(list.UncheckedRisks)
}

// lastingHarm names a drain that blocks, or a pod that should come back and does not.
func lastingHarm(list *report.OutageList) string {
	if list.ControlPlaneLoses != nil {
		return "the control plane loses " + list.ControlPlaneLoses[0]
	}
	for i := range list.Items {
		item := &list.Items[i]
		name := item.Metadata.Ref().String()
		switch {
		case item.TiedToNode:
		case item.BlocksDrain != "" && item.Fate == report.Stays, slices.Contains(item.DrainFlags, force):
			return name + " blocks the drain: " + item.BlocksDrain
		case item.Workload != nil && item.Fate != report.Replaced:
			return name + " does not come back"
		}
		for _, victim := range item.Victims {
			if victim.Workload != nil && victim.Fate != report.Replaced {
				return victim.String() + " is preempted, and does not come back"
			}
		}
	}
	if list.DrainBlocked {
		return "the drain does not finish"
	}
	return ""
}

// ScenariosFail returns why some scenario of `outage --each` does not pass a gate, or "".
func ScenariosFail(list *report.ScenarioList, gate FailOn) string {
	for i := range list.Items {
		scenario := &list.Items[i]
		without := "without " + list.Each + " " + scenario.Metadata.Name + ", "
		switch {
		case scenario.Harm != "":
			return without + scenario.Harm
		case gate != OnPending && scenario.WorkloadsDown > 0:
			return without + "a workload has no ready replica at some moment"
		case gate == OnRisk && scenario.EvictionRisk != "":
			return without + scenario.EvictionRisk
		}
	}
	return first(list.Undecided)
}
