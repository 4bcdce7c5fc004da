package whatif

import (
	"slices"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
)

func TestEachLevelFailsOnItsOwnProblemsAndThoseOfEarlierLevels(t *testing.T) {
	problem := message.OutageDrainDoesNotFinish()
	tests := []struct {
		name    string
		found   findings
		gaps    coverage.Record
		failing []FailOn
	}{
		{name: "nothing found"},
		{name: "a pod stays Pending", found: findings{OnPending: problem}, failing: []FailOn{OnPending, OnPreempts, OnDowntime, OnRisk}},
		{name: "a pod is preempted", found: findings{OnPreempts: problem}, failing: []FailOn{OnPreempts, OnDowntime, OnRisk}},
		{name: "a workload goes down", found: findings{OnDowntime: problem}, failing: []FailOn{OnDowntime, OnRisk}},
		{name: "a node may evict", found: findings{OnRisk: problem}, failing: []FailOn{OnRisk}},
		{
			name:    "a resource is unread",
			gaps:    coverage.Record{gapIn(coverage.Simulation, message.SimKindUnlisted("resourcequotas"))},
			failing: []FailOn{OnPending, OnPreempts, OnDowntime, OnRisk},
		},
		{
			name:    "a node's headroom is unknown",
			gaps:    coverage.Record{gapIn(coverage.SimulatedUsage, message.SimHeadroomUnknown("a"))},
			failing: []FailOn{OnRisk},
		},
	}
	for _, test := range tests {
		for _, level := range []FailOn{"", OnPending, OnPreempts, OnDowntime, OnRisk} {
			err := coverage.Evaluate(test.gaps, test.found.checks(level)...)
			if want := slices.Contains(test.failing, level); (err != nil) != want {
				t.Errorf("%s, --fail-on %q: got %v, want failure %t", test.name, level, err, want)
			}
		}
	}
}

func TestTheFirstProblemOfALevelIsKept(t *testing.T) {
	first := message.OutageNodeRunsOut("a")
	found := findings{}
	for _, problem := range []message.Message{{}, first, message.OutageNodeRunsOut("b"), {}} {
		found.add(OnRisk, problem)
	}
	if found[OnRisk] != first {
		t.Errorf("got %q", found[OnRisk])
	}
}
