package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// NodeQuery picks and arranges the rows of `nodes`.
type NodeQuery struct {
	Selector labels.Selector
	States   []report.State
	GroupBy  string
	// Grow asks who goes if each node's pods grow by this much. Zero asks nothing.
	Grow int64
	// FailBelow asks which nodes are not known to have this much room.
	FailBelow *units.Level
	// SortBy is a key of NodeOrders, or empty for worst first.
	SortBy string
	// SoonestFirst moves up the nodes that will evict within minutes, where no other order is asked for.
	SoonestFirst bool
}

// Nodes answers for every node that the query picks.
func Nodes(input Input, query NodeQuery) (coverage.Answer[*report.NodeList], error) {
	q := newInquiry(input)
	var nodes []*report.Node
	for _, node := range q.snap.Nodes {
		if query.Selector == nil || query.Selector.Matches(node.Labels) {
			view := q.view(node.Name)
			nodes = append(nodes, q.nodeRow(view, query.Grow))
		}
	}
	if err := lookup.NodesUnread(q.snap); err != nil && len(nodes) == 0 {
		return coverage.Answer[*report.NodeList]{}, err
	}
	slices.SortFunc(nodes, worstFirst)
	q.noteSelector(query.Selector)
	var gone []*report.Node
	if query.Selector == nil || query.Selector.Empty() {
		gone = q.goneNodes()
	}
	list := &report.NodeList{
		TypeMeta: report.Type("NodeHeadroomList"),
		Context:  q.context(),
		Tally:    tally(nodes),
		GroupBy:  query.GroupBy,
	}
	var checks []coverage.Check
	list.Below, checks = q.failBelow(nodes, query.FailBelow)
	if len(query.States) > 0 {
		gone = nil
		nodes = slices.DeleteFunc(nodes, func(n *report.Node) bool { return !inStates(n, query.States) })
	}
	if query.GroupBy != "" {
		list.Groups = groups(nodes, query.GroupBy)
	}
	if input.Past != nil {
		nodes = append(nodes, gone...)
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
	return coverage.Answer[*report.NodeList]{Report: list, Coverage: q.gaps, Checks: checks}, nil
}

// nodeRow describes one node, and records what its headroom lacks.
func (q *inquiry) nodeRow(view *nodeview.View, growth int64) *report.Node {
	row := q.describeNode(view)
	row.Growth = nodeGrowth(view, growth)
	q.gaps = append(q.gaps, view.HeadroomGaps()...)
	q.addHistory(row)
	return row
}

// inStates lets a silent kubelet, or one that reports pressure, through to whoever looks for trouble, whatever its figures say.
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
