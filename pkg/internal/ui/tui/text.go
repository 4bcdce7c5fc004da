package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// text is a scrolling text. It is wrapped again only when the answer or the screen's width changes.
type text struct {
	name       string
	fullScreen bool
	printer    render.Printer
	answer     Answer

	// lines were wrapped for width. width is zero when they must be wrapped again.
	lines         []string
	width, widest int
	top, left     int
	height        int
}

func (t *text) title() string        { return t.name }
func (t *text) hidesPanes() bool     { return t.fullScreen }
func (t *text) notes() []report.Note { return nil }
func (t *text) pageSize() int        { return max(t.height-1, 1) }

func (t *text) set(answer Answer) {
	t.answer = answer
	t.width = 0
}

func (t *text) move(down, right int) {
	t.top = max(min(t.top+down, len(t.lines)-t.height), 0)
	t.left = max(min(t.left+right, t.widest-t.width), 0)
}

func (t *text) position() string {
	var parts []string
	if t.widest > t.width {
		parts = append(parts, "← → for more")
	}
	if len(t.lines) > t.height {
		parts = append(parts, fmt.Sprintf("lines %d-%d of %d", t.top+1, t.top+t.height, len(t.lines)))
	}
	return strings.Join(parts, "  ")
}

func (t *text) draw(c render.Canvas, height int) (lines []string) {
	if t.width != c.Width {
		t.layOut(c)
	}
	t.height = height
	t.move(0, 0)
	for _, line := range t.lines[t.top:min(t.top+height, len(t.lines))] {
		lines = append(lines, ansi.TruncateLeft(line, t.left, ""))
	}
	return lines
}

func (t *text) layOut(c render.Canvas) {
	if t.answer.Err != nil {
		t.lines = c.Paragraph(t.answer.Err.Error())
	} else {
		t.lines = c.Text(t.printer, t.answer.Print)
	}
	t.width = c.Width
	t.widest = 0
	for _, line := range t.lines {
		t.widest = max(t.widest, ansi.StringWidth(line))
	}
}

// textPage shows an answer as its command would print it.
type textPage struct {
	text
	answerFrom func(*Frame) Answer
}

func (p *textPage) show(frame *Frame) tea.Cmd {
	p.set(p.answerFrom(frame))
	return nil
}

func newDetailsPage(node string) *textPage {
	ask := func(frame *Frame) Answer { return frame.Answers.Node(node) }
	return &textPage{answerFrom: ask, text: text{name: "Details of " + node, fullScreen: true}}
}

func newFullScreenPage(name string, write func(*render.Printer) error) *textPage {
	ask := func(*Frame) Answer { return Answer{Print: write} }
	return &textPage{answerFrom: ask, text: text{name: name, fullScreen: true}}
}

func newHelpPage() *textPage {
	return newFullScreenPage("Keys", func(p *render.Printer) error {
		_, err := fmt.Fprintln(p.Out, help)
		return err
	})
}

func newNotesPage(notes []report.Note) *textPage {
	return newFullScreenPage("Notes", func(p *render.Printer) error {
		if len(notes) == 0 {
			p.Tell("There are no notes.")
		}
		p.Notes(notes)
		return nil
	})
}
