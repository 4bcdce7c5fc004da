package tui

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// nodesPage lists the nodes, worst first.
type nodesPage struct {
	list[report.Node]
	tally report.Tally
	// showsDraft is true while the rows are from a draft of the first round.
	showsDraft bool
}

func newNodesPage() *nodesPage {
	p := &nodesPage{}
	p.rowType = rowType[report.Node]{
		key:     func(n *report.Node) string { return n.Metadata.Name },
		matches: nodeMatches,
		orders: []sortOrder[report.Node]{
			{},
			{"headroom", func(a, b *report.Node) int { return units.CompareKnown(a.Focus().Room(), b.Focus().Room()) }},
			{"time left", func(a, b *report.Node) int { return compareOrLast(secondsLeft(a), secondsLeft(b)) }},
			{"name", func(a, b *report.Node) int { return cmp.Compare(a.Metadata.Name, b.Metadata.Name) }},
		},
	}
	return p
}

func nodeMatches(n *report.Node, filter string) bool {
	return strings.Contains(n.Metadata.Name, filter) ||
		strings.Contains(strings.ToLower(render.StateOf(n)), filter) ||
		n.FirstToGo != nil && refMatches(*n.FirstToGo, filter) ||
		n.Trend != nil && n.Trend.Fastest != nil && refMatches(*n.Trend.Fastest, filter)
}

func secondsLeft(n *report.Node) *int64 {
	if n.Trend == nil {
		return nil
	}
	return n.Trend.SecondsLeft
}

// compareOrLast sorts in ascending order, with nil last.
func compareOrLast(a, b *int64) int {
	return cmp.Compare(*cmp.Or(a, new(units.MaxAmount)), *cmp.Or(b, new(units.MaxAmount)))
}

func (p *nodesPage) title() string { return "Nodes" }

func (p *nodesPage) show(frame *Frame) tea.Cmd {
	if err := frame.Answer.Err; err != nil {
		p.tally = report.Tally{}
		p.fail(err)
		return nil
	}
	nodes := frame.Answer.Nodes
	p.tally = nodes.Tally
	empty := "No nodes found."
	if nodes.Tally.Nodes > 0 {
		empty = "No node is in that state."
	}
	if frame.Progress != nil {
		p.tally, empty = report.Tally{}, ""
	}
	p.set(nodes.Items, nodes.Notes, empty)
	if p.showsDraft && !p.userMoved {
		p.selected = 0
	}
	p.showsDraft = frame.Progress != nil
	return nil
}

func (p *nodesPage) draw(c render.Canvas, height int) []string {
	if p.tally.Nodes == 0 || height < 6 {
		return p.drawRows(c, height, render.Canvas.Nodes)
	}
	return append([]string{c.Tally(p.tally)}, p.drawRows(c, height-1, render.Canvas.Nodes)...)
}

func (p *nodesPage) selectedPage() page {
	if p.current() == nil {
		return nil
	}
	return newEvictionOrderPage(p.current().Metadata.Name)
}

func (p *nodesPage) details() page {
	if p.current() == nil {
		return nil
	}
	return newDetailsPage(p.current().Metadata.Name)
}
