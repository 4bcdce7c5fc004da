package inspect

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// failBelow returns the nodes that fail --fail-below, and the CI check for that flag. Both are nil if level is nil.
func (b *builder) failBelow(nodes []*report.Node, level *units.Level) (failing []string, _ []coverage.Check) {
	if level == nil {
		return nil, nil
	}
	check := coverage.Check{
		Flag:  "--fail-below",
		Needs: []coverage.Input{coverage.WholeCluster, coverage.KubeletConfig, coverage.NodeUsage, coverage.History},
	}
	if failure := b.snap.Partial(); failure != nil {
		whole := coverage.Gap{Input: coverage.WholeCluster, Coverage: failure.Coverage(), Reason: message.IncompleteDump(failure)}
		b.gaps = slices.Insert(b.gaps, 0, whole)
	}
	hasGap := map[string]bool{}
	for _, gap := range b.gaps.Blocking(check.Needs...) {
		hasGap[gap.Node] = true
	}
	var below []string
	for _, node := range nodes {
		name := node.Metadata.Name
		isChecked := node.NotApplicable == "" && !node.Gone
		isLow := isChecked && isBelow(node, *level)
		if isLow {
			below = append(below, name)
		}
		if isLow || isChecked && hasGap[name] {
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

// isBelow reports whether a node's headroom is under a level or is unknown, now or in its history. Stale metrics count as unknown. A node
// that reports pressure is always below.
func isBelow(node *report.Node, level units.Level) bool {
	gauge := node.Focus()
	if gauge.Room() == nil || gauge.UnderPressure || node.Stale {
		return true
	}
	minimum := level.Of(gauge.Capacity)
	// An eviction shows that the headroom ran out, even if no sample does.
	wasBelow := node.History != nil && (node.Lowest == nil || *lowestHeadroom(node) < minimum || ptr.Deref(node.Evictions, 0) > 0)
	return *gauge.Room() < minimum || wasBelow
}
