package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// text is lines to scroll through. They are laid out again only for a new answer or a new width.
type text struct {
	name    string
	aside   bool
	printer render.Printer
	answer  Answer

	// lines are laid out for a width, which is zero until they have been.
	lines         []string
	width, widest int
	top, left     int
	height        int
}

func (t *text) title() string        { return t.name }
func (t *text) isAside() bool        { return t.aside }
func (t *text) notes() []report.Note { return nil }
func (t *text) screenful() int       { return max(t.height-1, 1) }

func (t *text) set(answer Answer) {
	t.answer = answer
	t.width = 0
}

func (t *text) move(down, right int) {
	t.top = max(min(t.top+down, len(t.lines)-t.height), 0)
	t.left = max(min(t.left+right, t.widest-t.width), 0)
}

func (t *text) place() string {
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

// textPage is an answer as its command prints it.
type textPage struct {
	text
	ask func(*Frame) Answer
}

func (p *textPage) show(frame *Frame) tea.Cmd {
	p.set(p.ask(frame))
	return nil
}

func newDetailsPage(node string) *textPage {
	ask := func(frame *Frame) Answer { return frame.Answers.Node(node) }
	return &textPage{ask: ask, text: text{name: "All about " + node, aside: true}}
}

func newAside(name string, write func(*render.Printer) error) *textPage {
	ask := func(*Frame) Answer { return Answer{Print: write} }
	return &textPage{ask: ask, text: text{name: name, aside: true}}
}

func newHelpPage() *textPage {
	return newAside("Keys", func(p *render.Printer) error {
		_, err := fmt.Fprintln(p.Out, help)
		return err
	})
}

func newNotesPage(notes []report.Note) *textPage {
	return newAside("Notes", func(p *render.Printer) error {
		if len(notes) == 0 {
			p.Tell("There are none beside what that page shows.")
		}
		p.Notes(notes)
		return nil
	})
}
