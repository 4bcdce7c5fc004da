package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	cursor = "> "
	// measured is how many rows from the top help to set the columns' widths.
	measured = 100
)

// order is one way to sort. The first of a list's has no compare, and leaves the rows as they come.
type order[Row any] struct {
	name    string
	compare func(a, b *Row) int
}

// kind is what a list has to know of its rows.
type kind[Row any] struct {
	// key tells one object from another, from round to round.
	key func(*Row) string
	// matches is given a filter in lower case.
	matches func(row *Row, filter string) bool
	orders  []order[Row]
}

// list is rows of which one is selected. It lays out only those near the screen, so its length costs a key press nothing.
type list[Row any] struct {
	kind[Row]
	// all are as they came, and rows are filtered and sorted.
	all  []Row
	rows []*Row
	// empty is shown in place of no rows.
	empty string
	noted []report.Note

	filter string
	order  int
	// top is the first row on the screen, and shown their number.
	selected, top, shown int
	// picked is the key of the last row that was selected.
	picked string
	// moved is true once the user has picked a row.
	moved bool
}

func (l *list[Row]) notes() []report.Note { return l.noted }
func (l *list[Row]) isAside() bool        { return false }
func (l *list[Row]) screenful() int       { return max(l.shown, 1) }
func (l *list[Row]) filterText() string   { return l.filter }

// current is nil when there are no rows.
func (l *list[Row]) current() *Row {
	if len(l.rows) == 0 {
		return nil
	}
	return l.rows[l.selected]
}

func (l *list[Row]) set(all []Row, notes []report.Note, empty string) {
	l.all, l.noted, l.empty = all, notes, empty
	l.arrange()
	// A screen that is only left open must go on showing the worst rows.
	if !l.moved && l.selected >= l.screenful() {
		l.selected = 0
	}
}

func (l *list[Row]) fail(err error) { l.set(nil, nil, err.Error()) }

func (l *list[Row]) setFilter(filter string) {
	l.filter = filter
	l.arrange()
	l.top = 0
}

func (l *list[Row]) nextOrder() {
	l.order = (l.order + 1) % len(l.orders)
	l.arrange()
	if !l.moved {
		l.selected = 0
	}
	l.top = 0
}

// arrange keeps the selection on its object or, if that has gone, in its place.
func (l *list[Row]) arrange() {
	if row := l.current(); row != nil {
		l.picked = l.key(row)
	}
	// A shortened name matches by its parts.
	parts := strings.Split(strings.ReplaceAll(strings.ToLower(l.filter), "..", "…"), "…")
	l.rows = make([]*Row, 0, len(l.all))
	for i := range l.all {
		row := &l.all[i]
		misses := func(part string) bool { return !l.matches(row, strings.TrimPrefix(part, ".")) }
		if l.filter == "" || !slices.ContainsFunc(parts, misses) {
			l.rows = append(l.rows, row)
		}
	}
	if compare := l.orders[l.order].compare; compare != nil {
		slices.SortStableFunc(l.rows, compare)
	}
	l.selected = max(min(l.selected, len(l.rows)-1), 0)
	if place := slices.IndexFunc(l.rows, func(row *Row) bool { return l.key(row) == l.picked }); place >= 0 {
		l.selected = place
	}
}

func (l *list[Row]) move(down, _ int) {
	l.selected = max(min(l.selected+down, len(l.rows)-1), 0)
	l.moved = l.moved || down != 0
}

func (l *list[Row]) place() string {
	var parts []string
	if l.filter != "" {
		parts = append(parts, "/"+l.filter)
	}
	if l.order > 0 {
		parts = append(parts, "by "+l.orders[l.order].name)
	}
	return strings.Join(append(parts, fmt.Sprintf("%d of %d", min(l.selected+1, len(l.rows)), len(l.rows))), "  ")
}

// drawRows scrolls as little as keeps the selected row whole on the screen.
func (l *list[Row]) drawRows(c render.Canvas, height int, layOut func(render.Canvas, render.Rows[Row]) render.Table) []string {
	switch {
	case len(l.all) == 0:
		return c.Paragraph(l.empty)
	case len(l.rows) == 0:
		return c.Paragraph("Nothing matches " + l.filter + "; Esc clears the filter.")
	}
	from := max(l.selected-height, 0)
	near := l.rows[from:min(l.selected+height+1, len(l.rows))]
	c.Width = max(c.Width-len(cursor), 1)
	table := layOut(c, render.Rows[Row]{Shown: near, Others: l.rows[:min(from, measured)], Selected: l.current()})
	room := height - len(table.Header)
	linesOf := func(first, last int) int { return len(slices.Concat(table.Rows[first-from : last-from+1]...)) }

	l.top = max(min(l.top, l.selected), from)
	for l.top < l.selected && linesOf(l.top, l.selected) > room {
		l.top++
	}
	for end := len(l.rows) - 1; end < from+len(near) && l.top > from && linesOf(l.top-1, end) <= room; {
		l.top-- // No space is left under the last row while there are rows above.
	}

	lines := indented(table.Header, false)
	l.shown = 0
	for i := l.top; i < from+len(near) && (i == l.top || linesOf(l.top, i) <= room); i++ {
		lines = append(lines, indented(table.Rows[i-from], i == l.selected)...)
		l.shown++
	}
	return lines
}

func indented(lines []string, selected bool) (all []string) {
	for i, line := range lines {
		margin := strings.Repeat(" ", len(cursor))
		if selected && i == 0 {
			margin = cursor
		}
		all = append(all, margin+strings.TrimRight(line, " "))
	}
	return all
}
