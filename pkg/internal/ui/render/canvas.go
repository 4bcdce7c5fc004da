package render

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Canvas draws the parts of the live view, as lines that fit the screen.
type Canvas struct {
	Screen
	Names Names
}

// Table is a table that is ready to print. The header and each row may take several lines.
type Table struct {
	Header []string
	Rows   [][]string
}

// Rows is the part of a long list that is on or near the screen.
type Rows[Row any] struct {
	Shown []*Row
	// MeasuredOnly rows are not drawn. They count for the column widths, so that the columns do not move while the list scrolls.
	MeasuredOnly []*Row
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
	return p.fitToWidth(newGrid(p, columns, slices.Concat(rows.Shown, rows.MeasuredOnly)), len(rows.Shown))
}

func (r Rows[Row]) highlight(row *Row) tint {
	if row == r.Selected {
		return inverse
	}
	return plain
}

// Text returns the lines that a command would print, followed by its notes.
func (c Canvas) Text(printer Printer, answer func(*Printer) error) []string {
	out := c.page()
	notes := c.page()
	printer.Out, printer.OutScreen = out, c.Screen
	printer.Err, printer.ErrScreen = notes, c.Screen
	printer.Names = c.Names
	printer.Origin, printer.All = "", true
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

// Notes returns the text of the notes, without wrapping.
func (c Canvas) Notes(notes []report.Note) []string { return c.Names.noteTexts(notes) }

// Bold escapes a text and makes it bold.
func (c Canvas) Bold(text string) string { return c.page().paint(bold, text) }

// Faint escapes a text and dims it.
func (c Canvas) Faint(text string) string { return c.page().paint(faint, text) }

// Alarm escapes a text and makes it red.
func (c Canvas) Alarm(text string) string { return c.page().paint(red, text) }

// Clip cuts a line off at the edge of the screen. The line may contain colour codes.
func (c Canvas) Clip(line string) string { return ansi.Truncate(line, c.Width, "…") }

// Shorten shortens the node and pod names in a text until it fits the width, or until they reach their minimum width.
func (c Canvas) Shorten(text string, width int) string { return c.Names.shortenToFit(text, width) }
