package inspect

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// failBelow returns the CI check of --fail-below, and the nodes that do not pass it. It returns nothing without a level.
func (q *inquiry) failBelow(nodes []*report.Node, level *units.Level) (failing []string, _ []coverage.Check) {
	if level == nil {
		return nil, nil
	}
	check := coverage.Check{
		Flag:  "--fail-below",
		Needs: []coverage.Input{coverage.WholeCluster, coverage.KubeletConfig, coverage.NodeUsage, coverage.History},
	}
	if failure := q.snap.Partial(); failure != nil {
		whole := coverage.Gap{Input: coverage.WholeCluster, Coverage: failure.Coverage(), Reason: message.IncompleteDump(failure)}
		q.gaps = slices.Insert(q.gaps, 0, whole)
	}
	undecided := map[string]bool{}
	for _, gap := range q.gaps.Blocking(check.Needs...) {
		undecided[gap.Node] = true
	}
	var below []string
	for _, node := range nodes {
		name := node.Metadata.Name
		isJudged := node.NotApplicable == "" && !node.Gone
		isLow := isJudged && isBelow(node, *level)
		if isLow {
			below = append(below, name)
		}
		if isLow || isJudged && undecided[name] {
			failing = append(failing, name)
		}
	}
	switch {
	case len(nodes) == 0:
		check.Found = message.NoNodesToCheck() // A mistyped selector must not pass.
	case below != nil:
		check.Found = message.NodesBelow(level.String(), below)
	}
	return failing, []coverage.Check{check}
}

// isBelow reports whether a node's headroom is under a level or is unknown, now or in its history.
func isBelow(node *report.Node, level units.Level) bool {
	gauge := node.Focus()
	if gauge.Room() == nil || gauge.UnderPressure || node.Stale {
		return true
	}
	least := level.Of(gauge.Capacity)
	// An eviction shows that the headroom ran out, whatever the samples say.
	wasBelow := node.History != nil && (node.Lowest == nil || *lowestRoom(node) < least || ptr.Deref(node.Evictions, 0) > 0)
	return *gauge.Room() < least || wasBelow
}
