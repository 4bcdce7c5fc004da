package render

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// column is one column of a table of Rows.
type column[Row any] struct {
	header string
	text   func(*Row) string
	// tint is nil for a column without colour.
	tint func(*Row) tint
	// dropOrder is above zero for a column that a narrow terminal may leave out. The highest is dropped first, and equal
	// ones are dropped together.
	dropOrder int
	isNumber  bool
}

func col[Row any](header string, text func(*Row) string) column[Row] {
	return column[Row]{header: header, text: text}
}

// number returns a column that is aligned on the right.
func number[Row any](header string, text func(*Row) string) column[Row] {
	return column[Row]{header: header, text: text, isNumber: true}
}

func (c column[Row]) tinted(t func(*Row) tint) column[Row] {
	c.tint = t
	return c
}

// optional makes the column optional on a narrow terminal.
func (c column[Row]) optional(order int) column[Row] {
	c.dropOrder = order
	return c
}

// labelColumns returns the columns of -L, with the headers that kubectl gives them.
func labelColumns[Row any](p *page, metadata func(*Row) report.Metadata) []column[Row] {
	var columns []column[Row]
	for _, label := range p.labels {
		columns = append(columns, col(strings.ToUpper(path.Base(label)), func(row *Row) string { return metadata(row).Labels[label] }))
	}
	return columns
}

// withTimeColumn adds a first column with the time, in a watch that appends rows in each round.
func withTimeColumn[Row any](p *page, at time.Time, columns []column[Row]) []column[Row] {
	if !p.appending {
		return columns
	}
	return append([]column[Row]{col("TIME", func(*Row) string { return at.Format("15:04:05Z") })}, columns...)
}

// newGrid computes the cells of the header and of each row.
func newGrid[Row any](p *page, columns []column[Row], rows []*Row) *grid {
	g := &grid{rows: make([][]cell, 1, len(rows)+1)}
	for _, c := range columns {
		g.dropOrder, g.right = append(g.dropOrder, c.dropOrder), append(g.right, c.isNumber)
		g.rows[0] = append(g.rows[0], newCell(Plain(c.header), bold))
	}
	for _, row := range rows {
		cells := make([]cell, len(columns))
		for i, c := range columns {
			cells[i] = newCell(Plain(c.text(row)), plain)
			if c.tint != nil {
				cells[i].tint = c.tint(row)
			}
			if p.limitsWidth() {
				cells[i].mentions = p.names.mentions(cells[i].text)
			}
		}
		g.rows = append(g.rows, cells)
	}
	return g
}

func pointers[Row any](rows []Row) []*Row {
	all := make([]*Row, len(rows))
	for i := range rows {
		all[i] = &rows[i]
	}
	return all
}

// limitsWidth reports whether tables must fit the terminal.
func (p *page) limitsWidth() bool { return p.Width > 0 && !p.wide }

// isTooWide reports whether a grid must be made narrower to fit the terminal.
func (p *page) isTooWide(g *grid) bool { return p.limitsWidth() && g.width(g.fullLayout()) > p.Width }

// table writes rows in kubectl's style: no borders, and three spaces between columns.
func table[Row any](p *page, columns []column[Row], rows []Row) {
	p.writeTable(tableOf(p, columns, rows))
}

func (p *page) writeTable(t Table) {
	p.writeLines(t.Header)
	for _, lines := range t.Rows {
		p.writeLines(lines)
	}
}

// tableOf lays rows out. On a terminal, it makes them fit the width.
func tableOf[Row any](p *page, columns []column[Row], rows []Row) (t Table) {
	g := newGrid(p, columns, pointers(rows))
	if p.isTooWide(g) {
		if t = p.fitToWidth(g, len(rows)); p.noHeaders {
			t.Header = nil
		}
		return t
	}
	// A watch prints the header only once. Later rounds still measure it, so that their rows line up under it.
	measured := g.rows
	if p.noHeaders && !p.appending && len(rows) > 0 {
		measured = g.rows[1:]
	}
	format := columnFormat{widths: widestCells(measured), gap: gap, right: g.right}
	if !p.noHeaders {
		t.Header = p.align(g.rows[:1], format)
	}
	if len(rows) > 0 {
		t.Rows = slices.Collect(slices.Chunk(p.align(g.rows[1:], format), 1))
	}
	return t
}

// fitToWidth returns the lines of the header and of the first count rows. The remaining rows only affect the column widths.
func (p *page) fitToWidth(g *grid, count int) Table {
	l := g.layoutFor(p.Width)
	rows := g.shownCells(l, p.names)
	format := columnFormat{widths: columnWidths(rows, p.Width-len(l.gap)*(len(l.columns)-1)), gap: l.gap}
	for _, column := range l.columns {
		format.right = append(format.right, g.right[column])
	}
	var wrapped [][]cell
	starts := []int{0} // The index of each row's first line.
	for _, row := range rows[:1+count] {
		wrapped = append(wrapped, wrapRow(row, format.widths)...)
		starts = append(starts, len(wrapped))
	}
	lines := p.align(wrapped, format)
	byRow := make([][]string, 1+count)
	for i := range byRow {
		byRow[i] = slices.Clip(lines[starts[i]:starts[i+1]])
	}
	return Table{Header: byRow[0], Rows: byRow[1:]}
}

// mayFit returns the first rows of a list, leaving out those that cannot be on the screen.
func mayFit[Row any](p *page, rows []Row) []Row {
	if p.maxLines > 0 {
		return rows[:min(len(rows), p.maxLines)]
	}
	return rows
}

// list writes as many of a table's first rows as fit on the screen above a footer, and counts the rest. total is the length of the
// whole list. The footer gets the number of rows that are shown.
func (p *page) list(t Table, total int, noun string, footer func(p *page, shown int)) {
	ending := func(shown int) []string {
		return p.draft(func(d *page) {
			if shown < total {
				d.say(faint, "… and "+units.Count(total-shown, "more "+noun)+". Add --all to see them.")
			}
			if footer != nil && !p.noHeaders && !p.appending {
				footer(d, shown)
			}
		})
	}
	shown, height := len(t.Rows), len(t.Header)
	for _, lines := range t.Rows {
		height += len(lines)
	}
	height += bytes.Count(p.Bytes(), []byte("\n"))
	for p.maxLines > 0 && shown > 1 && (height > p.maxLines || height+len(ending(shown)) > p.maxLines) {
		shown--
		height -= len(t.Rows[shown])
	}
	if shown+1 == total && len(t.Rows) == total && len(t.Rows[shown]) == 1 {
		shown++ // The last row is no longer than the line that would count it.
	}
	p.writeTable(Table{Header: t.Header, Rows: t.Rows[:shown]})
	p.writeLines(ending(shown))
}

// someNames joins as many names as fit in a table cell, and counts the rest. With -o wide it joins all of them.
func (p *page) someNames(names []string) string {
	const maxWidth = 44
	shown := len(names)
	for !p.wide && shown > 1 && len(strings.Join(names[:shown], ",")) > maxWidth {
		shown--
	}
	if shown < len(names) {
		return fmt.Sprintf("%s +%d", strings.Join(names[:shown], ","), len(names)-shown)
	}
	return strings.Join(names, ",")
}
