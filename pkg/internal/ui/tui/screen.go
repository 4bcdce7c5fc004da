package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// terminationPaneAge is how long a termination stays in the pane under the page. The terminations page also has older ones.
const terminationPaneAge = time.Hour

func (m *model) View() tea.View {
	view := tea.NewView(strings.Join(m.lines(), "\n"))
	view.AltScreen = true
	return view
}

// lines returns every line of the screen. On a short screen, the panes under the page shrink or disappear first.
func (m *model) lines() []string {
	c := render.Canvas{Screen: m.screen, Names: m.frame.Names}
	head := append([]string{m.titleLine(c)}, m.alarms(c)...)
	panes := m.panes(c)
	height := max(c.Height-len(head)-len(panes)-1, 1)
	body := m.page().draw(c, height)
	body = append(body, make([]string, max(height-len(body), 0))...)

	lines := slices.Concat(head, body[:height], panes, []string{m.keysLine(c)})
	for i := range lines {
		lines[i] = c.Clip(lines[i])
	}
	return lines[:min(len(lines), c.Height)]
}

func (m *model) titleLine(c render.Canvas) string {
	clock := m.frame.At.UTC().Format("15:04:05Z")
	status := c.Faint(fmt.Sprintf("every %s, at %s", m.interval, clock))
	switch {
	case m.interval == 0:
		status = c.Faint("not live")
	case m.paused:
		status = c.Alarm("PAUSED at " + clock)
	}
	available := c.Width - ansi.StringWidth(status) - 2
	title := c.Bold(c.Shorten(m.page().title(), available))
	// Cloud providers put the cluster's name at the end of the context name, so cut from the left.
	if left := available - ansi.StringWidth(title) - 2; m.frame.Cluster != "" && left > 8 {
		cluster := render.Plain(m.frame.Cluster)
		if over := ansi.StringWidth(cluster) - left; over > 0 {
			cluster = ansi.TruncateLeft(cluster, over+1, "…")
		}
		title += "  " + c.Faint(cluster)
	}
	return leftAndRight(title, status, c.Width)
}

// leftAndRight puts one text at each end of a line. If they do not fit, the left text is cut.
func leftAndRight(left, right string, width int) string {
	available := max(width-ansi.StringWidth(right)-1, 0)
	left = ansi.Truncate(left, available, "…")
	return left + strings.Repeat(" ", available-ansi.StringWidth(left)+1) + right
}

func (m *model) alarms(c render.Canvas) (lines []string) {
	if m.frame.Progress != nil {
		lines = append(lines, c.Progress(*m.frame.Progress))
	}
	if m.frame.ReadErr != nil {
		lines = append(lines, c.Alarm("Retrying: "+m.frame.ReadErr.Error()))
	}
	if m.frame.CheckErr != nil {
		lines = append(lines, c.Alarm(m.frame.CheckErr.Error()))
	}
	return lines
}

func (m *model) panes(c render.Canvas) (lines []string) {
	if m.page().hidesPanes() || c.Height < 12 {
		return nil
	}
	lines = m.terminationsPane(c)
	notes := c.Notes(m.notes())
	shown := min(len(notes), max(c.Height/20, 1))
	for i, note := range notes[:shown] {
		line := c.Faint("Note: " + note)
		if i == shown-1 && len(notes) > shown {
			line = leftAndRight(line, c.Faint(fmt.Sprintf("(n: %d more)", len(notes)-shown)), c.Width)
		} else if ansi.StringWidth(line) > c.Width {
			line = leftAndRight(line, c.Faint("(n)"), c.Width)
		}
		lines = append(lines, line)
	}
	if m.origin != "" {
		lines = append(lines, c.Faint(m.origin))
	}
	return lines
}

func (m *model) notes() []report.Note { return slices.Concat(m.frame.Notes, m.page().notes()) }

func (m *model) terminationsPane(c render.Canvas) []string {
	var recent []*report.Death
	for i := range m.frame.Terminations {
		if termination := &m.frame.Terminations[i]; m.frame.At.Sub(termination.Earliest()) < terminationPaneAge {
			recent = append(recent, termination)
		}
	}
	if recent == nil {
		return nil
	}
	shown := recent[:min(len(recent), c.Height/8)]
	label := "── Terminations "
	if more := len(m.frame.Terminations) - len(shown); more > 0 {
		label += fmt.Sprintf("(d: %d more) ", more)
	}
	rule := c.Faint(label + strings.Repeat("─", max(c.Width-ansi.StringWidth(label), 0)))
	table := c.Terminations(render.Rows[report.Death]{Shown: shown}, m.frame.At)
	return slices.Concat([]string{rule}, table.Header, slices.Concat(table.Rows...))
}

func (m *model) keysLine(c render.Canvas) string {
	rows, isList := m.page().(listPage)
	if m.typing {
		return leftAndRight("/"+render.Plain(rows.filterText())+"_", c.Faint("enter keep  esc clear"), c.Width)
	}
	var keys []string
	offer := func(applies bool, key string) {
		if applies {
			keys = append(keys, key)
		}
	}
	offer(isList, "enter open")
	offer(len(m.pages) > 1, "esc back")
	offer(isList, "/ filter")
	offer(isList, "s sort")
	offer(m.interval > 0 && !m.paused, "p pause")
	offer(m.paused, "p resume")
	keys = append(keys, "? keys", "q quit")

	position := m.page().position()
	for len(keys) > 2 && ansi.StringWidth(strings.Join(keys, "  ")+"  "+position) > c.Width {
		keys = slices.Delete(keys, len(keys)-3, len(keys)-2)
	}
	return leftAndRight(c.Faint(strings.Join(keys, "  ")), c.Bold(position), c.Width)
}
