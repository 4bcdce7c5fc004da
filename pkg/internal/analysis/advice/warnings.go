package advice

import (
	"maps"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// warnOfTightNodes returns a warning for each node that the changes may leave in a worse state than it is in now.
// It takes the worst of the simulated orders of events, with each growing workload at its limit.
func (a *Advisor) warnOfTightNodes(result validated) (warnings []message.Message) {
	changed := result.changed()
	least := map[string]int64{}
	for _, in := range result.placements {
		for _, node := range a.nodesTouched(in, changed) {
			before, seen := least[node]
			if headroom := in.headroom(node, nil); headroom != nil && (!seen || *headroom < before) {
				least[node] = *headroom
			}
		}
	}
	for _, node := range slices.Sorted(maps.Keys(least)) {
		warnings = append(warnings, a.warnIfWorse(node, *memoryOf(a.view(node)).Room(), least[node], message.AdviceWorkloadsReduceHeadroom)...)
	}
	return warnings
}

// withWarnings returns a decision with the warnings about its workload's nodes, for reports that have no place for a plan's warnings.
func (v validated) withWarnings(d decision) decision {
	for _, warning := range v.warnings {
		runsThere := func(in *placement) bool { return slices.Contains(in.nodesOf(d.workload), warning.Node) }
		if d.isCarriedOut() && slices.ContainsFunc(v.placements, runsThere) {
			d.cautions = append(slices.Clip(d.cautions), warning)
		}
	}
	return d
}

// warnIfWorse returns a warning if a node becomes tight or starts to evict. It uses the level from --warn, because that level decides which
// nodes the other commands show as tight.
func (a *Advisor) warnIfWorse(node string, before, after int64, wording func(node, state string, before, after int64) message.Message) []message.Message {
	warn := memoryOf(a.userViews.Node(node)).Warn
	var state report.State
	switch {
	case after < 0 && before >= 0:
		state = report.Evicting
	case after < warn && before >= warn:
		state = report.Tight
	default:
		return nil
	}
	return []message.Message{wording(node, string(state), before, after).On(node)}
}
