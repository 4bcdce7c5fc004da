package render

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const sparkWidth = 10

// sparkline draws the latest headroom samples. Its height stands for at least 2% of capacity, so that small changes look small.
func sparkline(n *report.Node) string {
	if n.Trend == nil || len(n.Trend.Headroom) == 0 {
		return none
	}
	values := n.Trend.Headroom[max(len(n.Trend.Headroom)-sparkWidth, 0):]
	top := slices.Max(values)
	span := max(top-slices.Min(values), n.Focus().Capacity/50, 1)
	levels := []rune("▁▂▃▄▅▆▇")
	line := make([]rune, len(values))
	for i, value := range values {
		line[i] = levels[len(levels)-1-int(float64(top-value)/float64(span)*float64(len(levels)-1))]
	}
	return string(line)
}

func rate(n *report.Node) string {
	switch {
	case n.Trend == nil || n.Trend.PerMinute == nil:
		return none
	case n.Trend.Rough:
		return approx(perMinute(n.Trend.Resource, *n.Trend.PerMinute), report.Estimated) + otherResource(n)
	}
	return perMinute(n.Trend.Resource, *n.Trend.PerMinute) + otherResource(n)
}

// otherResource names the resource of a trend, if that is not the resource of the screen.
func otherResource(n *report.Node) string {
	if n.Trend.Resource == n.Resource {
		return ""
	}
	return " " + n.Trend.Resource
}

func perMinute(resource string, change int64) string {
	sign := ""
	if change > 0 {
		sign = "+"
	}
	return sign + units.Amount(resource, change) + "/min"
}

func timeLeft(n *report.Node) string {
	if n.Trend == nil || n.Trend.SecondsLeft == nil {
		return none
	}
	return approx(seconds(*n.Trend.SecondsLeft), report.Estimated)
}

func timeLeftTint(n *report.Node) tint {
	if timeLeft(n) == none {
		return plain
	}
	return red
}

func fastestGrowingPod(n *report.Node) string {
	if n.Trend == nil || n.Trend.Fastest == nil {
		return none
	}
	return n.Trend.Fastest.String()
}

func trendColumns() []column[report.Node] {
	return []column[report.Node]{
		col("TREND", sparkline).optional(2),
		number("RATE", rate).optional(1),
		number("TIME-LEFT", timeLeft).tinted(timeLeftTint),
		col("GROWING", fastestGrowingPod),
		col("EVICTED-FIRST", evictedFirst).optional(3),
	}
}

func describeTrend(n *report.Node) string {
	trend := n.Trend
	switch {
	case trend == nil:
		return ""
	case trend.PerMinute != nil:
	case n.State == report.Unknown || n.Stale:
		return sparkline(n) + " There are no recent metrics."
	case len(trend.Headroom) < 3:
		return sparkline(n) + " There are too few samples for a trend."
	default:
		return sparkline(n) + " No workload is rising beyond its normal usage."
	}
	falls := about(units.Amount(trend.Resource, -*trend.PerMinute), report.Basis(onlyIf(trend.Rough, string(report.Estimated))))
	text := sparkline(n) + " The" + otherResource(n) + " headroom falls by " + falls + " a minute"
	if trend.SecondsLeft != nil {
		text += ", with " + timeLeft(n) + " left"
	}
	return sentences(text+".", onlyIf(trend.Fastest != nil, "Pod "+fastestGrowingPod(n)+" grows fastest."))
}
