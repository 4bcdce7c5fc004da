package analysis

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// NodeQuery picks and arranges the rows of `nodes`.
type NodeQuery struct {
	Selector labels.Selector
	States   []report.State
	GroupBy  string
	// FailBelow asks which nodes are not known to have this much room.
	FailBelow *units.Level
	// SortBy is a key of NodeOrders, or empty for worst first.
	SortBy string
}

// NodeOrders returns the orders of --sort-by. Each puts the nodes of most concern first.
func NodeOrders() map[string]func(a, b *report.Node) int {
	return map[string]func(a, b *report.Node) int{
		"state":     worstFirst,
		"name":      func(a, b *report.Node) int { return cmp.Compare(a.Metadata.Name, b.Metadata.Name) },
		"headroom":  func(a, b *report.Node) int { return compareKnown(room(a), room(b)) },
		"available": func(a, b *report.Node) int { return compareKnown(a.Memory.AvailableBytes, b.Memory.AvailableBytes) },
		"usage":     func(a, b *report.Node) int { return compareKnown(b.Memory.UsageBytes, a.Memory.UsageBytes) },
		"requests":  func(a, b *report.Node) int { return compareKnown(b.Memory.RequestsBytes, a.Memory.RequestsBytes) },
	}
}

// Nodes answers for every node that the query picks.
func Nodes(snap *snapshot.Snapshot, query NodeQuery, options Options) (*report.NodeList, error) {
	a := newAnalyzer(snap, options)
	var nodes []*report.Node
	for _, node := range snap.Nodes {
		if query.Selector == nil || query.Selector.Matches(node.Labels) {
			v := a.view(node.Name)
			row := v.report()
			row.Growth = v.growth(&row)
			nodes = append(nodes, &row)
		}
	}
	if refused := snap.Failure(snapshot.ReadNodes); refused != nil && len(nodes) == 0 {
		return nil, errNoNodeAccess
	}
	slices.SortFunc(nodes, worstFirst)
	list := &report.NodeList{TypeMeta: report.Type("NodeHeadroomList"), Context: a.context(), Tally: tally(nodes), GroupBy: query.GroupBy}

	for _, node := range nodes {
		if Below(node, query.FailBelow) {
			list.Below = append(list.Below, node.Metadata.Name)
		}
	}
	if len(query.States) > 0 {
		nodes = slices.DeleteFunc(nodes, func(n *report.Node) bool { return !inStates(n, query.States) })
	}
	if query.GroupBy != "" {
		list.Groups = groups(nodes, query.GroupBy)
	}
	if order := NodeOrders()[query.SortBy]; order != nil {
		slices.SortStableFunc(nodes, order)
	}
	list.Items = make([]report.Node, len(nodes))
	for i, node := range nodes {
		list.Items[i] = *node
	}
	return list, nil
}

// Below reports whether a node is not known to have the room that a gate asks for, if there is a gate.
func Below(node *report.Node, gate *units.Level) bool {
	g := node.Focus()
	return gate != nil && node.NotApplicable == "" && (g.Room() == nil || *g.Room() < gate.Of(g.Capacity))
}

// inStates lets a silent kubelet through to whoever looks for trouble, whatever its last sample said.
func inStates(node *report.Node, states []report.State) bool {
	if node.KubeletError != "" {
		return slices.ContainsFunc(states, func(s report.State) bool { return s != report.OK && s != report.NoEviction })
	}
	return node.NotApplicable == "" && slices.Contains(states, node.State)
}

// tally counts nodes that are sorted worst first.
func tally(nodes []*report.Node) report.Tally {
	t := report.Tally{Nodes: len(nodes)}
	counts := map[report.State]*int{
		report.Unknown: &t.Unknown, report.Evicting: &t.Evicting, report.Tight: &t.Tight, report.NoEviction: &t.NoEviction, report.OK: &t.OK,
	}
	for _, node := range nodes {
		if node.NotApplicable != "" {
			t.NotApplicable++
			continue
		}
		*counts[node.State]++
		t.Worst = cmp.Or(t.Worst, node.Metadata.Name)
		if node.KubeletError != "" {
			t.Silent++
		}
	}
	return t
}

// groups splits nodes that are sorted worst first by a label, which leaves the groups worst first too.
func groups(nodes []*report.Node, label string) []report.Group {
	var values []string
	members := map[string][]*report.Node{}
	for _, node := range nodes {
		value := node.Metadata.Labels[label]
		if members[value] == nil {
			values = append(values, value)
		}
		members[value] = append(members[value], node)
	}
	all := make([]report.Group, len(values))
	for i, value := range values {
		group := report.Group{Value: value, State: members[value][0].State, Tally: tally(members[value])}
		for _, node := range members[value] {
			if node.NotApplicable == "" && slices.Index(report.States(), node.State) < slices.Index(report.States(), group.State) {
				group.State = node.State
			}
			if least := room(node); least != nil && (group.LeastHeadroom == nil || *least < *group.LeastHeadroom) {
				group.LeastHeadroom, group.Basis = least, node.Basis
				if node.Focus().Headroom == nil {
					group.Basis = report.Estimated
				}
			}
		}
		all[i] = group
	}
	return all
}
