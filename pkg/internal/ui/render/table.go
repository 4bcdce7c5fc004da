package render

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// column is one column of a table of Rows.
type column[Row any] struct {
	header string
	text   func(*Row) string
	// tint may be nil.
	tint func(*Row) tint
	// spare is above zero for a column that a narrow terminal can do without. The highest goes first.
	spare int
}

func col[Row any](header string, text func(*Row) string) column[Row] {
	return column[Row]{header: header, text: text}
}

func (c column[Row]) tinted(t func(*Row) tint) column[Row] {
	c.tint = t
	return c
}

func (c column[Row]) spared(order int) column[Row] {
	c.spare = order
	return c
}

// labelColumns are the columns of -L, headed as kubectl heads them.
func labelColumns[Row any](p *page, metadata func(*Row) report.Metadata) []column[Row] {
	var columns []column[Row]
	for _, label := range p.labels {
		columns = append(columns, col(strings.ToUpper(path.Base(label)), func(row *Row) string { return metadata(row).Labels[label] }))
	}
	return columns
}

// timed puts the time before rows that are appended round after round.
func timed[Row any](p *page, at time.Time, columns []column[Row]) []column[Row] {
	if !p.appending {
		return columns
	}
	return append([]column[Row]{col("TIME", func(*Row) string { return at.Format("15:04:05Z") })}, columns...)
}

// newGrid returns the header's cells and then each row's.
func newGrid[Row any](p *page, columns []column[Row], rows []*Row) *grid {
	g := &grid{rows: make([][]cell, 1, len(rows)+1)}
	for _, c := range columns {
		g.spare = append(g.spare, c.spare)
		g.rows[0] = append(g.rows[0], cell{text: Plain(c.header), tint: bold})
	}
	for _, row := range rows {
		line := make([]cell, len(columns))
		for i, c := range columns {
			line[i].text = Plain(c.text(row))
			if c.tint != nil {
				line[i].tint = c.tint(row)
			}
			if p.narrows() {
				line[i].mentions = p.names.mentions(line[i].text)
			}
		}
		g.rows = append(g.rows, line)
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

// narrows reports whether tables are to be fitted to the terminal.
func (p *page) narrows() bool { return p.Width > 0 && !p.wide }

// isTooWide reports whether a grid would not fit as it stands.
func (p *page) isTooWide(g *grid) bool {
	whole := layout{room: wholeName, gap: len(gap), prose: wholeName}
	for i := range g.spare {
		whole.shown = append(whole.shown, i)
	}
	return p.narrows() && g.total(whole) > p.Width
}

// table writes rows in kubectl's style: no borders, and three spaces between columns.
func table[Row any](p *page, columns []column[Row], rows []Row) {
	g := newGrid(p, columns, pointers(rows))
	if p.isTooWide(g) {
		p.fitted(g, nil)
		return
	}
	// Appended rows are still laid out under the header, so that they line up with it where they can.
	if p.noHeaders && !p.appending {
		g.rows = g.rows[1:]
	}
	cells := make([][]string, len(g.rows))
	for r, row := range g.rows {
		for _, c := range row {
			cells[r] = append(cells[r], p.paint(c.tint, c.text))
		}
	}
	start := p.Len()
	p.align(cells)
	if p.noHeaders && p.appending {
		_, rows, _ := strings.Cut(p.String()[start:], "\n")
		p.Truncate(start)
		p.WriteString(rows)
	}
}

// fitted writes a grid that is too wide as it stands. headings go above the rows at their places, counted from 0.
func (p *page) fitted(g *grid, headings map[int]string) {
	for r, lines := range p.fittedRows(g, len(g.rows)) {
		if r == 0 && p.noHeaders {
			continue
		}
		if heading, found := headings[r-1]; found {
			p.blank()
			p.say(bold, heading)
		}
		for _, line := range lines {
			p.endLine(line)
		}
	}
}

// fittedRows returns the lines of the grid's first rows, the header included. The others only help to choose the layout.
func (p *page) fittedRows(g *grid, count int) [][]string {
	l := g.fit(p.Width)
	rows := g.cut(l, p.names)
	widths := shares(rows, p.Width-l.gap*(len(l.shown)-1))
	lines := make([][]string, count)
	for r, row := range rows[:count] {
		folded := make([][]string, len(row))
		height := 0
		for i := range row {
			folded[i] = fold(row[i].text, widths[i])
			height = max(height, len(folded[i]))
		}
		for line := range height {
			for i := range row {
				row[i].text = ""
				if line < len(folded[i]) {
					row[i].text = folded[i][line]
				}
			}
			lines[r] = append(lines[r], p.join(row, widths, l.gap))
		}
	}
	return lines
}

// join pads each cell to its column.
func (p *page) join(row []cell, widths []int, gap int) string {
	var line strings.Builder
	for i, c := range row {
		line.WriteString(p.paint(c.tint, c.text))
		if i < len(row)-1 {
			line.WriteString(strings.Repeat(" ", max(widths[i]-displayWidth(c.text), 0)+gap))
		}
	}
	return line.String()
}

// someNames lists as many names as fit a last column and counts the rest; -o wide lists them all.
func (p *page) someNames(names []string) string {
	const room = 44
	shown := len(names)
	for !p.wide && shown > 1 && len(strings.Join(names[:shown], ",")) > room {
		shown--
	}
	if shown < len(names) {
		return fmt.Sprintf("%s +%d", strings.Join(names[:shown], ","), len(names)-shown)
	}
	return strings.Join(names, ",")
}
