package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// terminationsPage lists every known termination, latest first.
type terminationsPage struct {
	list[report.Death]
	now time.Time
}

func newTerminationsPage() *terminationsPage {
	p := &terminationsPage{}
	p.rowType = rowType[report.Death]{
		key: func(d *report.Death) string { return d.Metadata.Ref().String() + " " + string(d.Cause) },
		matches: func(d *report.Death, filter string) bool {
			return refMatches(d.Metadata.Ref(), filter) || strings.Contains(d.Node, filter) || strings.Contains(strings.ToLower(string(d.Cause)), filter)
		},
		orders: []sortOrder[report.Death]{{}, {"times", func(a, b *report.Death) int { return int(b.Times - a.Times) }}},
	}
	return p
}

func (p *terminationsPage) title() string    { return "Terminations" }
func (p *terminationsPage) hidesPanes() bool { return true }

func (p *terminationsPage) show(frame *Frame) tea.Cmd {
	p.now = frame.At
	p.set(frame.Terminations, nil, "No termination was seen. 'kubectl headroom why -A' also searches the events.")
	return nil
}

func (p *terminationsPage) draw(c render.Canvas, height int) []string {
	return p.drawRows(c, height, func(c render.Canvas, rows render.Rows[report.Death]) render.Table { return c.Terminations(rows, p.now) })
}

func (p *terminationsPage) selectedPage() page {
	if p.current() == nil {
		return nil
	}
	return newPodPage(p.current().Metadata.Ref())
}

func (p *terminationsPage) details() page {
	if p.current() == nil || p.current().Node == "" {
		return nil
	}
	return newDetailsPage(p.current().Node)
}
