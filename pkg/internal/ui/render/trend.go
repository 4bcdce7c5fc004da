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
		col("RATE", rate).optional(1),
		col("TIME-LEFT", timeLeft).tinted(timeLeftTint),
		col("GROWING", fastestGrowingPod),
		col("FIRST-TO-GO", evictedFirst).optional(3),
	}
}

func describeTrend(n *report.Node) string {
	if n.Trend == nil {
		return ""
	}
	text := sparkline(n) + " no steady trend"
	if len(n.Trend.Headroom) < 3 {
		text = sparkline(n) + " too early to tell"
	}
	if n.State == report.Unknown || n.Stale {
		text = sparkline(n) + " no fresh figures"
	}
	if n.Trend.PerMinute != nil {
		text = sparkline(n) + " headroom " + rate(n)
	}
	if n.Trend.SecondsLeft != nil {
		text += ", " + timeLeft(n) + " left"
	}
	if n.Trend.Rough {
		text += " at a rough guess"
	}
	if n.Trend.Fastest != nil {
		text += "; " + fastestGrowingPod(n) + " grows fastest"
	}
	return text
}
