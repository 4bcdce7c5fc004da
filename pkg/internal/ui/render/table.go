package render

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// column is one column of a table of Rows.
type column[Row any] struct {
	header string
	text   func(*Row) string
	// tint is nil for a column without colour.
	tint func(*Row) tint
	// dropOrder is above zero for a column that a narrow terminal may leave out. The highest is dropped first.
	dropOrder int
}

func col[Row any](header string, text func(*Row) string) column[Row] {
	return column[Row]{header: header, text: text}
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
		g.dropOrder = append(g.dropOrder, c.dropOrder)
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
	g := newGrid(p, columns, pointers(rows))
	if p.isTooWide(g) {
		p.narrowTable(g, nil)
		return
	}
	shown := g.rows
	if p.noHeaders {
		shown = g.rows[1:]
	}
	if len(shown) == 0 {
		return
	}
	// A watch prints the header only once. Later rounds still measure it, so that their rows line up under it.
	measured := shown
	if p.appending {
		measured = g.rows
	}
	p.writeLines(p.align(shown, columnFormat{widths: widestCells(measured), gap: gap}))
}

// narrowTable writes a grid so that it fits the terminal. headings maps the index of a row to a heading to print above it.
func (p *page) narrowTable(g *grid, headings map[int]string) {
	t := p.fitToWidth(g, len(g.rows)-1)
	if !p.noHeaders {
		p.writeLines(t.Header)
	}
	for i, lines := range t.Rows {
		if heading, found := headings[i]; found {
			p.blank()
			p.say(bold, heading)
		}
		p.writeLines(lines)
	}
}

// fitToWidth returns the lines of the header and of the first count rows. The remaining rows only affect the column widths.
func (p *page) fitToWidth(g *grid, count int) Table {
	l := g.layoutFor(p.Width)
	rows := g.shownCells(l, p.names)
	widths := columnWidths(rows, p.Width-len(l.gap)*(len(l.columns)-1))
	var wrapped [][]cell
	starts := []int{0} // The index of each row's first line.
	for _, row := range rows[:1+count] {
		wrapped = append(wrapped, wrapRow(row, widths)...)
		starts = append(starts, len(wrapped))
	}
	lines := p.align(wrapped, columnFormat{widths: widths, gap: l.gap})
	byRow := make([][]string, 1+count)
	for i := range byRow {
		byRow[i] = slices.Clip(lines[starts[i]:starts[i+1]])
	}
	return Table{Header: byRow[0], Rows: byRow[1:]}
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
