package inspect

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// NodeQuery selects and sorts the rows of `nodes`.
type NodeQuery struct {
	Selector labels.Selector
	States   []report.State
	GroupBy  string
	// Grow is the value of --grow: the amount by which the pods on each node are assumed to grow. It is zero if not given.
	Grow int64
	// FailBelow is the value of --fail-below, or nil.
	FailBelow *units.Level
	// SortBy is a key of NodeOrders, or empty for worst first.
	SortBy string
	// SoonestFirst puts first the nodes that will evict within minutes. It is ignored if SortBy is set.
	SoonestFirst bool
}

// Nodes returns the report for all nodes that the query selects.
func Nodes(input Input, query NodeQuery) (coverage.Answer[*report.NodeList], error) {
	b := newBuilder(input)
	var nodes []*report.Node
	for _, node := range b.snap.Nodes {
		if query.Selector == nil || query.Selector.Matches(node.Labels) {
			view := b.view(node.Name)
			nodes = append(nodes, b.nodeRow(view, query.Grow))
		}
	}
	if err := lookup.NodesUnread(b.snap); err != nil && len(nodes) == 0 {
		return coverage.Answer[*report.NodeList]{}, err
	}
	slices.SortFunc(nodes, worstFirst)
	b.noteSelector(query.Selector)
	var deleted []*report.Node
	if query.Selector == nil || query.Selector.Empty() {
		deleted = b.deletedNodes()
	}
	list := &report.NodeList{
		TypeMeta: report.Type("NodeHeadroomList"),
		Context:  b.context(),
		Tally:    tally(nodes),
		GroupBy:  query.GroupBy,
	}
	list.Next = b.afterNodes(nodes)
	var checks []coverage.Check
	list.Below, checks = b.failBelow(nodes, query.FailBelow)
	if len(query.States) > 0 {
		deleted = nil
		nodes = slices.DeleteFunc(nodes, func(n *report.Node) bool { return !inStates(n, query.States) })
	}
	if query.GroupBy != "" {
		list.Groups = groups(nodes, query.GroupBy)
	}
	if input.Past != nil {
		nodes = append(nodes, deleted...)
		slices.SortFunc(nodes, lowestFirst)
	}
	if order := NodeOrders()[query.SortBy]; order != nil {
		slices.SortStableFunc(nodes, order)
	} else if query.SoonestFirst {
		slices.SortStableFunc(nodes, soonestFirst)
	}
	list.Items = make([]report.Node, len(nodes))
	for i, node := range nodes {
		list.Items[i] = *node
	}
	return coverage.Answer[*report.NodeList]{Report: list, Coverage: b.gaps, Checks: checks}, nil
}

// nodeRow describes one node, and records which inputs of its headroom could not be read.
func (b *builder) nodeRow(view *nodeview.View, growth int64) *report.Node {
	row := b.describeNode(view)
	row.Growth = nodeGrowth(view, growth)
	b.gaps = append(b.gaps, view.HeadroomGaps()...)
	b.addHistory(row)
	addForecast(row, view, b.usage)
	return row
}

// inStates reports whether a node matches --state. A node whose kubelet cannot be read matches unknown, evicting and tight, and nothing
// else. A node with a pressure condition also matches tight and evicting. So a search for problems does not miss these nodes.
func inStates(node *report.Node, states []report.State) bool {
	if node.KubeletError != "" {
		return slices.ContainsFunc(states, func(s report.State) bool { return s != report.OK && s != report.NoEviction })
	}
	underPressure := slices.ContainsFunc(node.Resources, func(g report.Gauge) bool { return g.UnderPressure })
	if underPressure && (slices.Contains(states, report.Tight) || slices.Contains(states, report.Evicting)) {
		return true
	}
	return node.NotApplicable == "" && slices.Contains(states, node.State)
}
