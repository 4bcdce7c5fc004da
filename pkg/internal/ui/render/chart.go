package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	chartRows = 6
	// lowChartRows is the height of a chart that shares a short screen with other parts of an answer.
	lowChartRows = 4
	chartWidth   = 60
	axisWidth    = 8
)

// chartMark is a letter under a chart's axis.
type chartMark struct {
	time   time.Time
	letter rune
}

// chart draws headroom over time, on an axis that starts at zero. It is plain text, so it can be pasted into a ticket.
func (p *page) chart(line *report.Timeline, marks []chartMark) {
	maxWidth := min(p.proseWidth()-axisWidth-2, chartWidth)
	values := downsample(line.Steps, maxWidth)
	// A short period has few steps, so each step gets several columns.
	stretch := max(maxWidth/len(values), 1)
	top := max(highest(values), units.Mi)
	for row := chartRows - 1; row >= 0; row-- {
		var label string
		switch row {
		case chartRows - 1:
			label = units.Bytes(top)
		case chartRows/2 - 1:
			label = units.Bytes(top / 2)
		}
		var bars strings.Builder
		for _, value := range values {
			bars.WriteString(strings.Repeat(string(barAt(value, top, row, chartRows)), stretch))
		}
		fmt.Fprintf(p, "%*s │%s\n", axisWidth, label, p.paint(cyan, strings.TrimRight(bars.String(), " ")))
	}
	width := len(values) * stretch
	fmt.Fprintf(p, "%*s └%s\n", axisWidth, "0", strings.Repeat("─", width))
	if under := marksUnder(line, marks, width); under != "" {
		fmt.Fprintf(p, "%*s  %s\n", axisWidth, "", p.paint(red, under))
	}
	from, to := line.From.Format(time.RFC3339), line.To.Format(time.RFC3339)
	fmt.Fprintf(p, "%*s  %s%*s\n", axisWidth, "", from, max(width-len(from), len(to)+1), to)
}

// barAt returns the character of a bar in one row of the chart. Row 0 is the bottom.
func barAt(value *int64, top int64, row, rows int) rune {
	parts := []rune(" ▁▂▃▄▅▆▇█")
	eighths := len(parts) - 1
	switch {
	case value == nil && row == 0:
		return noSample
	case value == nil:
		return ' '
	}
	height := max(int(float64(*value)/float64(top)*float64(rows*eighths)+0.5), 1)
	return parts[min(max(height-row*eighths, 0), eighths)]
}

// marksUnder returns the line of letters under the chart. A star stands for several marks in one column.
func marksUnder(line *report.Timeline, marks []chartMark, width int) string {
	under := []rune(strings.Repeat(" ", width))
	for _, each := range marks {
		if each.time.Before(line.From) || each.time.After(line.To) {
			continue
		}
		column := min(int(float64(each.time.Sub(line.From))/float64(line.To.Sub(line.From))*float64(width)), width-1)
		if under[column] == ' ' {
			under[column] = each.letter
		} else {
			under[column] = '*'
		}
	}
	return strings.TrimRight(string(under), " ")
}
