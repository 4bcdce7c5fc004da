package inspect

import (
	"slices"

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
func Nodes(input Input, query NodeQuery) (*report.NodeList, error) {
	q := newInquiry(input)
	var nodes []*report.Node
	for _, node := range q.snap.Nodes {
		if query.Selector == nil || query.Selector.Matches(node.Labels) {
			view := q.view(node.Name)
			row := q.describeNode(view)
			row.Growth = nodeGrowth(view, query.Grow)
			q.addHistory(row)
			nodes = append(nodes, row)
		}
	}
	if err := lookup.NodesUnread(q.snap); err != nil && len(nodes) == 0 {
		return nil, err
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
	for _, node := range nodes {
		if Below(node, query.FailBelow) {
			list.Below = append(list.Below, node.Metadata.Name)
		}
	}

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
	return list, nil
}

// Below reports whether a node is not known to have the room that a gate asks for, if there is a gate.
func Below(node *report.Node, gate *units.Level) bool {
	if gate == nil || node.NotApplicable != "" || node.Gone {
		return false
	}
	if len(node.Unread) > 0 {
		return true
	}
	gauge := node.Focus()
	if gauge.Room() == nil || gauge.UnderPressure || node.Stale {
		return true
	}
	least := gate.Of(gauge.Capacity)
	return *gauge.Room() < least || node.History != nil && fellBelow(node, least)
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
