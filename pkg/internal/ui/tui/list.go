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
	// measuredRows is how many rows at the top of the list still count for the column widths after they have scrolled away.
	measuredRows = 100
)

// sortOrder is one way to sort a list. A list's first sortOrder has a nil compare, and keeps the order of the report.
type sortOrder[Row any] struct {
	name    string
	compare func(a, b *Row) int
}

// rowType says how to identify, filter and sort the rows of a list.
type rowType[Row any] struct {
	// key identifies the same object in different rounds.
	key func(*Row) string
	// matches reports whether a row matches a filter. The filter is in lower case.
	matches func(row *Row, filter string) bool
	orders  []sortOrder[Row]
}

// list is a scrolling table with one selected row. It draws only the rows near the screen, so long lists do not slow down key presses.
type list[Row any] struct {
	rowType[Row]
	// all has every row, in the order of the report. rows is all after filtering and sorting.
	all  []Row
	rows []*Row
	// empty is the text that is shown when there are no rows.
	empty       string
	answerNotes []report.Note

	filter string
	order  int
	// selected and top are indexes into rows: the selected row and the first row on the screen. shown is the number of rows on the screen.
	selected, top, shown int
	// selectedKey is the key of the last row that was selected.
	selectedKey string
	// userMoved is true once the user has moved the selection.
	userMoved bool
}

func (l *list[Row]) notes() []report.Note { return l.answerNotes }
func (l *list[Row]) hidesPanes() bool     { return false }
func (l *list[Row]) pageSize() int        { return max(l.shown, 1) }
func (l *list[Row]) filterText() string   { return l.filter }

// current is nil when there are no rows.
func (l *list[Row]) current() *Row {
	if len(l.rows) == 0 {
		return nil
	}
	return l.rows[l.selected]
}

func (l *list[Row]) set(all []Row, notes []report.Note, empty string) {
	l.all, l.answerNotes, l.empty = all, notes, empty
	l.filterAndSort()
	// If the user never moved the selection, keep the worst rows on the screen instead of following the selected row down.
	if !l.userMoved && l.selected >= l.pageSize() {
		l.selected = 0
	}
}

func (l *list[Row]) fail(err error) { l.set(nil, nil, err.Error()) }

func (l *list[Row]) setFilter(filter string) {
	l.filter = filter
	l.filterAndSort()
	l.top = 0
}

func (l *list[Row]) nextOrder() {
	l.order = (l.order + 1) % len(l.orders)
	l.filterAndSort()
	if !l.userMoved {
		l.selected = 0
	}
	l.top = 0
}

// filterAndSort rebuilds rows. The same object stays selected. If that object is gone, the same position stays selected.
func (l *list[Row]) filterAndSort() {
	if row := l.current(); row != nil {
		l.selectedKey = l.key(row)
	}
	// The filter may be a shortened name such as "product…m9bxw". Each of its parts must then match.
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
	if index := slices.IndexFunc(l.rows, func(row *Row) bool { return l.key(row) == l.selectedKey }); index >= 0 {
		l.selected = index
	}
}

func (l *list[Row]) move(down, _ int) {
	l.selected = max(min(l.selected+down, len(l.rows)-1), 0)
	l.userMoved = l.userMoved || down != 0
}

func (l *list[Row]) position() string {
	var parts []string
	if l.filter != "" {
		parts = append(parts, "/"+l.filter)
	}
	if l.order > 0 {
		parts = append(parts, "by "+l.orders[l.order].name)
	}
	return strings.Join(append(parts, fmt.Sprintf("%d of %d", min(l.selected+1, len(l.rows)), len(l.rows))), "  ")
}

// drawRows draws the visible rows. It scrolls only as far as is needed to show all lines of the selected row.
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
	table := layOut(c, render.Rows[Row]{Shown: near, MeasuredOnly: l.rows[:min(from, measuredRows)], Selected: l.current()})
	rowsHeight := height - len(table.Header)
	linesOf := func(first, last int) int { return len(slices.Concat(table.Rows[first-from : last-from+1]...)) }

	l.top = max(min(l.top, l.selected), from)
	for l.top < l.selected && linesOf(l.top, l.selected) > rowsHeight {
		l.top++
	}
	for end := len(l.rows) - 1; end < from+len(near) && l.top > from && linesOf(l.top-1, end) <= rowsHeight; {
		l.top-- // At the end of the list, scroll up to fill the screen.
	}

	lines := indented(table.Header, false)
	l.shown = 0
	for i := l.top; i < from+len(near) && (i == l.top || linesOf(l.top, i) <= rowsHeight); i++ {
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
