package render

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

// The room for a pod's name, with its namespace. A column is dropped before names get less than fairName.
const (
	tightName = 18
	fairName  = 27
	roomyName = 42
	wholeName = 400
)

// leastNodeName holds a private address, as in ip-10-0-123-45.
const leastNodeName = 16

// cell is one entry of a table, before it is fitted and painted.
type cell struct {
	text     string
	tint     tint
	mentions []mention
}

// width is what the cell takes where names have so much room.
func (c *cell) width(room int) int {
	width := displayWidth(c.text)
	for _, m := range c.mentions {
		width -= m.end - m.start - m.width(room)
	}
	return width
}

// grid is a table's cells, row by row.
type grid struct {
	rows [][]cell
	// spare has each column's place in the order of dropping.
	spare []int
}

// layout says how a grid fits a terminal.
type layout struct {
	// shown are the places of the columns that stay.
	shown     []int
	room, gap int
	// prose is the most that a cell's words count for. Those past it go on further lines.
	prose int
}

// fit gives up, in this order: the ends of names, a space between columns, the spare columns, and more of the names.
// Names get back whatever room is then left.
func (g *grid) fit(width int) layout {
	l := layout{room: fairName, gap: len(gap), prose: max(width/3, 24)}
	for i := range g.spare {
		l.shown = append(l.shown, i)
	}
	if g.total(l) > width {
		l.gap--
	}
	for g.total(l) > width {
		sparest := slices.MaxFunc(l.shown, func(i, j int) int { return g.spare[i] - g.spare[j] })
		if g.spare[sparest] == 0 {
			break
		}
		l.shown = slices.DeleteFunc(l.shown, func(i int) bool { return i == sparest })
	}
	l.room = tightName + sort.Search(wholeName-tightName, func(more int) bool {
		l.room = tightName + more + 1
		return g.total(l) > width
	})
	return l
}

func (g *grid) total(l layout) int {
	total := -l.gap
	for _, i := range l.shown {
		widest := 0
		for _, row := range g.rows {
			c := &row[i]
			width := c.width(l.room)
			if c.width(0) > l.prose {
				width = min(width, max(l.prose, min(l.room, roomyName)))
			}
			widest = max(widest, width)
		}
		total += widest + l.gap
	}
	return total
}

// cut returns the cells that the layout shows, with their names shortened.
func (g *grid) cut(l layout, names Names) [][]cell {
	rows := make([][]cell, len(g.rows))
	for r, row := range g.rows {
		for _, i := range l.shown {
			rows[r] = append(rows[r], cell{text: names.shorten(row[i].text, row[i].mentions, l.room), tint: row[i].tint})
		}
	}
	return rows
}

// shares returns each column's width. What does not fit is taken from those that can be folded, the widest first.
func shares(rows [][]cell, room int) []int {
	const least = 10
	widths := make([]int, len(rows[0]))
	floors := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			widths[i] = max(widths[i], displayWidth(row[i].text))
			for _, piece := range pieces(row[i].text) {
				floors[i] = max(floors[i], displayWidth(strings.TrimSpace(piece)), least)
			}
		}
	}
	for _, width := range widths {
		room -= width
	}
	for ; room < 0; room++ {
		widest := slices.Index(widths, slices.Max(widths))
		most := 0
		for i, width := range widths {
			if width > floors[i] && width > most {
				widest, most = i, width
			}
		}
		widths[widest] = max(widths[widest]-1, 1)
	}
	return widths
}

// pieces splits a text after each space and comma.
func pieces(text string) (all []string) {
	for text != "" {
		end := strings.IndexAny(text, " ,") + 1
		if end == 0 {
			end = len(text)
		}
		all = append(all, text[:end])
		text = text[end:]
	}
	return all
}

var partOfName = regexp.MustCompile(`[^-/.]*[-/.]|[^-/.]+`)

// fold breaks a text into lines, within a word only if that is too long for any.
func fold(text string, width int) []string {
	if displayWidth(text) <= width {
		return []string{text}
	}
	lines := []string{""}
	add := func(piece string) {
		last := &lines[len(lines)-1]
		if *last != "" && displayWidth(strings.TrimRight(*last+piece, " ")) > width {
			*last = strings.TrimRight(*last, " ")
			lines = append(lines, piece)
		} else {
			*last += piece
		}
	}
	for _, piece := range pieces(text) {
		if displayWidth(strings.TrimRight(piece, " ")) <= width {
			add(piece)
			continue
		}
		for _, part := range partOfName.FindAllString(piece, -1) {
			if displayWidth(part) <= width {
				add(part)
				continue
			}
			for _, r := range part {
				add(string(r))
			}
		}
	}
	return lines
}
