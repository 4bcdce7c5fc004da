package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// deathsPage lists every death that is known, latest first.
type deathsPage struct {
	list[report.Death]
	now time.Time
}

func newDeathsPage() *deathsPage {
	p := &deathsPage{}
	p.kind = kind[report.Death]{
		key: func(d *report.Death) string { return d.Metadata.Ref().String() + " " + string(d.Cause) },
		matches: func(d *report.Death, filter string) bool {
			return refMatches(d.Metadata.Ref(), filter) || strings.Contains(d.Node, filter) || strings.Contains(strings.ToLower(string(d.Cause)), filter)
		},
		orders: []order[report.Death]{{}, {"times", func(a, b *report.Death) int { return int(b.Times - a.Times) }}},
	}
	return p
}

func (p *deathsPage) title() string { return "Deaths" }
func (p *deathsPage) isAside() bool { return true }

func (p *deathsPage) show(frame *Frame) tea.Cmd {
	p.now = frame.At
	p.set(frame.Deaths, nil, "None of these pods is known to have died. The why command also looks among the events.")
	return nil
}

func (p *deathsPage) draw(c render.Canvas, height int) []string {
	return p.drawRows(c, height, func(c render.Canvas, rows render.Rows[report.Death]) render.Table { return c.Terminations(rows, p.now) })
}

func (p *deathsPage) opened() page {
	if p.current() == nil {
		return nil
	}
	return newPodPage(p.current().Metadata.Ref())
}

func (p *deathsPage) details() page {
	if p.current() == nil || p.current().Node == "" {
		return nil
	}
	return newDetailsPage(p.current().Node)
}
