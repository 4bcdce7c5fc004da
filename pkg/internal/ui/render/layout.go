package render

import (
	"slices"
	"sort"
	"strings"
)

// These are widths for a pod's name, including its namespace.
const (
	minNameWidth = 18
	// Optional columns are dropped before names get less than preferredNameWidth.
	preferredNameWidth = 24
	longNameWidth      = 42
	// fullNameWidth is more than any name needs, so nothing is shortened.
	fullNameWidth = 400
)

// minNodeNameWidth is enough for a name made from a private IP address, such as ip-10-0-123-45.
const minNodeNameWidth = 16

// cell is one entry of a table.
type cell struct {
	text  string
	tint  tint
	width int
	// mentions are the node and pod names in the text, which may be shortened.
	mentions []mention
}

func newCell(text string, t tint) cell { return cell{text: text, tint: t, width: displayWidth(text)} }

// shortenedWidth returns the cell's width after its names are shortened to nameWidth.
func (c *cell) shortenedWidth(nameWidth int) int {
	width := c.width
	for _, m := range c.mentions {
		width -= m.end - m.start - m.width(nameWidth)
	}
	return width
}

// grid holds the cells of a table, row by row. The first row is the header.
type grid struct {
	rows [][]cell
	// dropOrder has the dropOrder of each column.
	dropOrder []int
	// right says which columns are aligned on the right.
	right []bool
}

// layout says what is left out of a grid so that it fits a terminal.
type layout struct {
	// columns are the indexes of the columns that are shown.
	columns   []int
	nameWidth int
	gap       string
	// wrapWidth is the most that a cell with long text adds to the table's width. The rest of its text wraps.
	wrapWidth int
}

// fullLayout shows every column, and shortens nothing.
func (g *grid) fullLayout() layout {
	l := layout{nameWidth: fullNameWidth, gap: gap, wrapWidth: fullNameWidth}
	for i := range g.dropOrder {
		l.columns = append(l.columns, i)
	}
	return l
}

// layoutFor makes a grid narrower until it fits. In this order, it shortens names to preferredNameWidth, removes one space
// between columns, drops optional columns, and shortens names further. Any width that is left over goes back to the names.
func (g *grid) layoutFor(width int) layout {
	l := g.fullLayout()
	l.nameWidth, l.wrapWidth = preferredNameWidth, max(width/3, 24)
	if g.width(l) > width {
		l.gap = gap[1:]
	}
	for g.width(l) > width {
		next := g.dropOrder[slices.MaxFunc(l.columns, func(i, j int) int { return g.dropOrder[i] - g.dropOrder[j] })]
		if next == 0 {
			break
		}
		l.columns = slices.DeleteFunc(l.columns, func(i int) bool { return g.dropOrder[i] == next })
	}
	l.nameWidth = minNameWidth + sort.Search(fullNameWidth-minNameWidth, func(extra int) bool {
		l.nameWidth = minNameWidth + extra + 1
		return g.width(l) > width
	})
	return l
}

// width returns the width of the table in a layout.
func (g *grid) width(l layout) int {
	total := -len(l.gap)
	for _, i := range l.columns {
		widest := 0
		for _, row := range g.rows {
			c := &row[i]
			width := c.shortenedWidth(l.nameWidth)
			if c.width > l.wrapWidth && c.shortenedWidth(0) > l.wrapWidth {
				width = min(width, max(l.wrapWidth, min(l.nameWidth, longNameWidth)))
			}
			widest = max(widest, width)
		}
		total += widest + len(l.gap)
	}
	return total
}

// shownCells returns the cells that the layout shows, with their names shortened.
func (g *grid) shownCells(l layout, names Names) [][]cell {
	rows := make([][]cell, len(g.rows))
	for r, row := range g.rows {
		rows[r] = make([]cell, len(l.columns))
		for to, from := range l.columns {
			c := row[from]
			if c.mentions != nil {
				c = newCell(names.shorten(c.text, c.mentions, l.nameWidth), c.tint)
			}
			rows[r][to] = c
		}
	}
	return rows
}

// columnWidths divides the available width among the columns. If they do not fit, it narrows the widest column that can
// still wrap between words. If there is no such column, it narrows the widest one.
func columnWidths(rows [][]cell, available int) []int {
	const minWrappedWidth = 10
	widths := widestCells(rows)
	excess := -available
	for _, width := range widths {
		excess += width
	}
	if excess <= 0 {
		return widths
	}
	longestWords := make([]int, len(widths))
	for _, row := range rows {
		for i := range row {
			for _, word := range cellWords(row[i].text) {
				longestWords[i] = max(longestWords[i], displayWidth(strings.TrimSpace(word)), minWrappedWidth)
			}
		}
	}
	for range excess {
		chosen, widest := slices.Index(widths, slices.Max(widths)), 0
		for i, width := range widths {
			if width > longestWords[i] && width > widest {
				chosen, widest = i, width
			}
		}
		widths[chosen] = max(widths[chosen]-1, 1)
	}
	return widths
}

// wrapRow returns one row of cells for each line that a row needs.
func wrapRow(row []cell, widths []int) [][]cell {
	lines := [][]cell{row}
	for i, c := range row {
		if c.width <= widths[i] {
			continue
		}
		for n, text := range wrapCell(c.text, widths[i]) {
			if n == len(lines) {
				lines = append(lines, make([]cell, len(row)))
			}
			lines[n][i] = newCell(text, c.tint)
		}
	}
	return lines
}
