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

// table writes rows in kubectl's style: no borders, and three spaces between columns.
func table[Row any](p *page, columns []column[Row], rows []Row) {
	cells := make([][]string, 0, len(rows)+1)
	// Appended rows are still laid out under the header, so that they line up with it where they can.
	if !p.noHeaders || p.appending {
		header := make([]string, len(columns))
		for i, c := range columns {
			header[i] = p.paint(bold, c.header)
		}
		cells = append(cells, header)
	}
	for r := range rows {
		line := make([]string, len(columns))
		for i, c := range columns {
			t := plain
			if c.tint != nil {
				t = c.tint(&rows[r])
			}
			line[i] = p.paint(t, c.text(&rows[r]))
		}
		cells = append(cells, line)
	}
	if p.Width > 0 && !p.wide && len(cells) > 0 {
		spare := make([]int, len(columns))
		for i, c := range columns {
			spare[i] = c.spare
		}
		narrow(cells, spare, p.Width)
	}
	start := p.Len()
	p.align(cells)
	if p.noHeaders && p.appending {
		_, rows, _ := strings.Cut(p.String()[start:], "\n")
		p.Truncate(start)
		p.WriteString(rows)
	}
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
