package render

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Canvas gives the parts of the live view as lines that fit a screen.
type Canvas struct {
	Screen
	Names Names
}

// Table is a header, and the lines of each row.
type Table struct {
	Header []string
	Rows   [][]string
}

// Rows are those of a long list that may be on the screen.
type Rows[Row any] struct {
	Shown []*Row
	// Others are only measured, which keeps the columns still while the list scrolls.
	Others []*Row
	// Selected is one of Shown, or nil.
	Selected *Row
}

func (c Canvas) page() *page { return &page{Screen: c.Screen, names: c.Names, live: true} }

func (p *page) lines() []string {
	if p.Len() == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(p.String(), "\n"), "\n")
}

func liveTable[Row any](p *page, columns []column[Row], rows Rows[Row]) Table {
	return p.fitToWidth(newGrid(p, columns, slices.Concat(rows.Shown, rows.Others)), len(rows.Shown))
}

func (r Rows[Row]) highlight(row *Row) tint {
	if row == r.Selected {
		return inverse
	}
	return plain
}

// Text returns what a printer writes of an answer, with its notes after it.
func (c Canvas) Text(printer Printer, answer func(*Printer) error) []string {
	out := c.page()
	notes := c.page()
	printer.Out, printer.OutScreen = out, c.Screen
	printer.Err, printer.ErrScreen = notes, c.Screen
	printer.Names = c.Names
	printer.Origin = ""
	if err := answer(&printer); err != nil {
		return c.Paragraph(err.Error())
	}
	if out.Len() > 0 && notes.Len() > 0 {
		out.blank()
	}
	return append(out.lines(), notes.lines()...)
}

// Paragraph wraps a text.
func (c Canvas) Paragraph(text string) []string {
	p := c.page()
	p.say(plain, text)
	return p.lines()
}

// Notes returns each on one line, however long.
func (c Canvas) Notes(notes []report.Note) []string { return c.Names.noteTexts(notes) }

// Strong makes a text safe to show, and paints it. So do Faint and Alarm.
func (c Canvas) Strong(text string) string { return c.page().paint(bold, text) }

// Faint is for what may be passed over.
func (c Canvas) Faint(text string) string { return c.page().paint(faint, text) }

// Alarm is for what must not be.
func (c Canvas) Alarm(text string) string { return c.page().paint(red, text) }

// Clip ends a painted line at the screen's edge.
func (c Canvas) Clip(line string) string { return ansi.Truncate(line, c.Width, "…") }

// Shorten cuts the names in a text until it fits a width, or they can be cut no more.
func (c Canvas) Shorten(text string, width int) string {
	whole := newCell(text, plain)
	whole.mentions = c.Names.mentions(text)
	nameWidth := fullNameWidth
	for nameWidth > minNameWidth && whole.shortenedWidth(nameWidth) > width {
		nameWidth--
	}
	return c.Names.shorten(text, whole.mentions, nameWidth)
}
