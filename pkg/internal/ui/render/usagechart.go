package render

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// describePattern says how a pod's usage moves over time.
func describePattern(pod *report.Pod) string {
	var text string
	switch pod.Pattern {
	case "":
		return ""
	case report.UnknownPattern:
		return "Unknown. The samples do not show yet how the usage moves."
	case report.Starting:
		return "Starting. The container is young, and its usage has not settled yet."
	case report.Growing:
		text = "Growing by " + size(pod.GrowthBytesPerHour) + " an hour"
		switch {
		case pod.History == nil:
		case pod.History.GrowingSince.IsZero():
			text = "Growing. The workload has grown by " + size(pod.GrowthBytesPerHour) + " an hour, although this pod does not show that yet"
		default:
			text += " for " + units.Age(pod.ObservedAt.Sub(pod.History.GrowingSince))
		}
		return sentences(text+".", onlyIf(pod.HealthyPeakBytes != nil, "Its highest normal usage was "+size(pod.HealthyPeakBytes)+"."))
	default:
		text = string(pod.Pattern) + "."
	}
	if pod.UsualBytes != nil {
		text += " It usually uses " + size(pod.UsualBytes) + ", and at most " + size(pod.HealthyPeakBytes) + "."
	}
	return text
}

// level is a horizontal line in a chart of usage.
type level struct {
	name  string
	bytes int64
}

// usageChart draws a pod's usage over time against its request and its limit. A solid bar reaches the lowest usage in a step, and a
// shaded bar the highest.
func (p *page) usageChart(pod *report.Pod, isLow bool) {
	const leastSteps, legendWidth = 6, 30
	line := pod.History
	if line == nil || len(line.Steps) < leastSteps {
		return
	}
	var lows, highs []*int64
	maxWidth := max(min(p.proseWidth()-axisWidth-2-legendWidth, chartWidth), leastSteps)
	for steps := range slices.Chunk(line.Steps, (len(line.Steps)+maxWidth-1)/maxWidth) {
		low, high := rangeOf(steps)
		lows, highs = append(lows, low), append(highs, high)
	}
	levels, top := levelsOf(pod, max(highest(highs), units.Mi))
	stretch := max(maxWidth/len(highs), 1)
	rows, hasRange := chartRows, false
	if isLow {
		rows = lowChartRows
	} else {
		p.blank()
	}
	for row := rows - 1; row >= 0; row-- {
		var names []string
		for _, each := range levels {
			if rowOf(each.bytes, top, rows) == row {
				names = append(names, each.name+" "+units.Bytes(each.bytes))
			}
		}
		var bars strings.Builder
		for i := range highs {
			bars.WriteString(strings.Repeat(string(usageBarAt(lows[i], highs[i], top, row, rows, names != nil)), stretch))
		}
		hasRange = hasRange || strings.Contains(bars.String(), "░")
		label := ""
		if row == rows-1 {
			label = units.Bytes(top)
		}
		text := p.paint(cyan, strings.TrimRight(bars.String(), " "))
		if names != nil {
			text = p.paint(cyan, bars.String()) + " " + strings.Join(names, ", ")
		}
		fmt.Fprintf(p, "%*s │%s\n", axisWidth, label, text)
	}
	width := len(highs) * stretch
	from := units.Age(pod.ObservedAt.Sub(line.From)) + " ago"
	fmt.Fprintf(p, "%*s └ %s %s now%s\n", axisWidth, "0", from, strings.Repeat("─", max(width-len(from)-len("   now"), 1)),
		onlyIf(hasRange, " (░ is a short peak)"))
}

func rangeOf(steps []report.UsageStep) (low, high *int64) {
	for _, step := range steps {
		if step.LowBytes != nil && (low == nil || *step.LowBytes < *low) {
			low = step.LowBytes
		}
		if step.HighBytes != nil && (high == nil || *step.HighBytes > *high) {
			high = step.HighBytes
		}
	}
	return low, high
}

// levelsOf returns the lines to draw, and the top of the axis. A line far above the usage would flatten the chart, so it is left out.
func levelsOf(pod *report.Pod, peak int64) (levels []level, top int64) {
	const farAbove = 4
	top = peak
	for _, each := range []level{{"request", ptr.Deref(pod.RequestBytes, 0)}, {"limit", ptr.Deref(pod.History.LimitBytes, 0)}} {
		if each.bytes > 0 && each.bytes <= farAbove*peak {
			levels, top = append(levels, each), max(top, each.bytes)
		}
	}
	return levels, top
}

func rowOf(bytes, top int64, rows int) int {
	return min(int((max(bytes, 1)-1)*int64(rows)/top), rows-1)
}

func usageBarAt(low, high *int64, top int64, row, rows int, hasLine bool) rune {
	bar := barAt(low, top, row, rows)
	switch {
	case high != nil && bar != '█' && rowOf(*high, top, rows) >= row && rowOf(*high, top, rows) > rowOf(*low, top, rows):
		return '░'
	case bar == ' ' && hasLine:
		return '┄'
	}
	return bar
}
