package whatif

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Scenarios loses each picked node, or each zone, in turn. The worst comes first.
func Scenarios(views *nodeview.Views, each string, query OutageQuery) (*report.ScenarioList, error) {
	snap := views.Snapshot()
	w, err := newWhatIf(views)
	if err != nil {
		return nil, err
	}
	names, err := query.pick(snap)
	if err != nil {
		return nil, err
	}
	losses := map[string][]string{}
	for _, name := range names {
		key := name
		if each == "zone" {
			key = zoneOf(snap.Node(name))
		}
		losses[key] = append(losses[key], name)
	}
	if delete(losses, ""); len(losses) == 0 {
		return nil, errors.New("no node has the label topology.kubernetes.io/zone; use --each to lose nodes one by one")
	}

	list := &report.ScenarioList{TypeMeta: report.Type("OutageScenarioList"), Each: each}
	for _, key := range slices.Sorted(maps.Keys(losses)) {
		list.Items = append(list.Items, summarise(key, w.fork().lose(losses[key], query, false)))
	}
	slices.SortStableFunc(list.Items, func(a, b report.Scenario) int {
		return cmp.Or(compareBool(a.Survivable, b.Survivable), b.WorkloadsDown-a.WorkloadsDown, (b.Pending+b.Stuck+b.Lost)-(a.Pending+a.Stuck+a.Lost),
			b.Preempted-a.Preempted, compareBool(b.Replaced > 0, a.Replaced > 0), units.CompareKnown(a.LeastHeadroomBytes, b.LeastHeadroomBytes))
	})
	w.notes.Add(notes.Caveat("assumed-timings", "the replacements' nodes, and so the headroom left, are estimates"))
	list.Context = w.context()
	return list, nil
}

func summarise(name string, outage *report.OutageList) report.Scenario {
	s := report.Scenario{TypeMeta: report.Type("OutageScenario"), Metadata: report.Metadata{Name: name}, WorkloadsDown: len(outage.Downtime)}
	counts := map[report.Fate]*int{
		report.Replaced: &s.Replaced, report.ReplacementPending: &s.Pending, report.Stuck: &s.Stuck, report.Stays: &s.Stuck, report.Lost: &s.Lost,
	}
	homeless := false
	for i := range outage.Items {
		if item := &outage.Items[i]; !item.TiedToNode {
			s.Pods, s.Preempted = s.Pods+1, s.Preempted+len(item.Victims)
			*counts[item.Fate]++
			homeless = homeless || slices.ContainsFunc(item.Victims, func(v report.Victim) bool { return v.Fate != report.Replaced })
		}
	}
	// Survivors are sorted with the unknown first, then by headroom.
	if len(outage.Survivors) > 0 {
		s.LeastHeadroomBytes = outage.Survivors[0].HeadroomAfterBytes
	}
	s.Survivable = s.Replaced == s.Pods && !homeless &&
		!slices.ContainsFunc(outage.Survivors, func(n report.Survivor) bool { return ptr.Deref(n.HeadroomAfterBytes, 0) < 0 })
	return s
}
