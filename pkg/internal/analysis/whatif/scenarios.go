package whatif

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Scenarios simulates the loss of each selected node, or of each zone, separately. The worst result comes first.
func Scenarios(views *nodeview.Views, each string, query OutageQuery) (answer coverage.Answer[*report.ScenarioList], err error) {
	o, picked, err := newOutage(views, query)
	if err != nil {
		return answer, err
	}
	losses := groupLosses(picked, each)
	if len(losses) == 0 {
		return answer, errors.New("no node has the label topology.kubernetes.io/zone; use --each to simulate the loss of each node")
	}

	const explain = false
	var scenarios []report.Scenario
	found := map[string]findings{}
	for _, name := range slices.Sorted(maps.Keys(losses)) {
		loss := o.simulate(losses[name], explain)
		scenarios = append(scenarios, summarise(name, loss))
		found[name] = loss.found
		if len(loss.usageGaps) > 0 {
			o.gaps.Add(gapIn(coverage.SimulatedUsage, message.OutageInScenario(loss.usageGaps[0].Reason, each, name)))
		}
	}
	slices.SortStableFunc(scenarios, worstFirst)
	worst := findings{}
	for _, scenario := range scenarios {
		for level, problem := range found[scenario.Metadata.Name] {
			worst.add(level, message.OutageInScenario(problem, each, scenario.Metadata.Name))
		}
	}

	o.notes.Add(message.OutageScenarioEstimates())
	o.finish()
	list := &report.ScenarioList{
		TypeMeta: report.Type("OutageScenarioList"),
		Context:  o.context(),
		Each:     each,
		Items:    scenarios,
	}
	if len(scenarios) > 0 && !scenarios[0].Survivable {
		args := []string{"outage", message.SafeName(scenarios[0].Metadata.Name)}
		if each == "zone" {
			args = slices.Insert(args, 1, "--zone")
		}
		if query.Mode != PowerCut {
			args = append(args, "--"+string(query.Mode))
		}
		list.Next = message.TargetOf(o.snap).HeadroomCommand(args...)
	}
	list.Undecided, list.UndecidedIDs = listGaps(o.gaps, coverage.Simulation)
	return coverage.Answer[*report.ScenarioList]{Report: list, Coverage: o.gaps, Checks: worst.checks(query.FailOn)}, nil
}

// groupLosses returns the nodes that are lost together, under each scenario's name.
func groupLosses(nodes []*snapshot.Node, each string) map[string][]*snapshot.Node {
	losses := map[string][]*snapshot.Node{}
	for _, node := range nodes {
		name := node.Name
		if each == "zone" {
			name = zoneOf(node)
		}
		if name != "" { // A node may be in no zone.
			losses[name] = append(losses[name], node)
		}
	}
	return losses
}

func summarise(name string, loss loss) report.Scenario {
	outcome, risk := loss.list, loss.found[OnRisk]
	if risk.IsZero() && len(loss.usageGaps) > 0 {
		risk = loss.usageGaps[0].Reason
	}
	scenario := report.Scenario{
		TypeMeta:       report.Type("OutageScenario"),
		Metadata:       report.Metadata{Name: name},
		WorkloadsDown:  len(outcome.Downtime),
		Harm:           loss.found[OnPending].Text,
		HarmID:         loss.found[OnPending].ID,
		EvictionRiskID: risk.ID,
		EvictionRisk:   risk.Text,
	}
	victimsReplaced := true
	for i := range outcome.Items {
		item := &outcome.Items[i]
		if item.TiedToNode {
			continue
		}
		countPod(&scenario, item)
		if slices.ContainsFunc(item.Victims, isNotReplaced) {
			victimsReplaced = false
		}
	}
	if len(outcome.Survivors) > 0 {
		// The first node has unknown headroom, or else the least.
		scenario.LeastHeadroomBytes = outcome.Survivors[0].HeadroomAfterBytes
	}
	overfull := slices.ContainsFunc(outcome.Survivors, func(node report.Survivor) bool { return node.Overcommitted })
	stopped := outcome.ControlPlaneLoses != nil || outcome.DrainBlocked
	scenario.Survivable = scenario.Replaced == scenario.Pods && victimsReplaced && !overfull && !stopped
	return scenario
}

func countPod(scenario *report.Scenario, item *report.Displaced) {
	scenario.Pods++
	scenario.Preempted += len(item.Victims)
	switch item.Fate {
	case report.Replaced:
		scenario.Replaced++
	case report.ReplacementPending:
		scenario.Pending++
	case report.Stuck, report.Stays:
		scenario.Stuck++
	case report.Lost:
		scenario.Lost++
	}
}

func isNotReplaced(victim report.Victim) bool { return victim.Fate != report.Replaced }

func worstFirst(a, b report.Scenario) int {
	notBack := func(s report.Scenario) int { return s.Pending + s.Stuck + s.Lost }
	return cmp.Or(
		trueFirst(!a.Survivable, !b.Survivable),
		cmp.Compare(b.WorkloadsDown, a.WorkloadsDown),
		cmp.Compare(notBack(b), notBack(a)),
		cmp.Compare(b.Preempted, a.Preempted),
		trueFirst(a.Replaced > 0, b.Replaced > 0),
		units.CompareKnown(a.LeastHeadroomBytes, b.LeastHeadroomBytes),
	)
}
