package monitor

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// horizon is the longest forecast that is made from a few minutes of samples.
	horizon = 24 * time.Hour
	// imminent is the time left below which a node needs immediate attention. It is also the longest forecast from a rough rate.
	imminent = 10 * time.Minute
	// minCount is the smallest change in inodes or PIDs that counts as a trend, like growth.MinBytes for sizes.
	minCount = 20
)

func (h *history) trends(views *nodeview.Views) map[string]*report.Trend {
	snap := views.Snapshot()
	trends := make(map[string]*report.Trend, len(snap.Nodes))
	growers := map[string]grower{}
	warnings := map[string]warning{}
	for _, node := range snap.Nodes {
		view := views.Node(node.Name)
		var trend *report.Trend
		var cause *grower
		if last, repeats := h.warningToRepeat(view, snap.TakenAt); repeats {
			trend, cause = h.countDown(node.Name, last, snap.TakenAt)
			warnings[node.Name] = last
		} else if trend, cause = h.trendOf(view); trend.Imminent {
			warnings[node.Name] = newWarning(trend, snap.TakenAt)
		}
		if cause != nil {
			trend.Fastest = new(report.Ref(cause.pod))
			growers[node.Name] = *cause
		}
		trends[node.Name] = trend
	}
	h.growers, h.warnings = growers, warnings
	return trends
}

func samplesOf(series growth.Series) *report.Trend {
	result := &report.Trend{Headroom: make([]int64, len(series))}
	for i, sample := range series {
		result.Headroom[i] = sample.Value
	}
	return result
}

// trendOf returns the trend of a node's headroom, and the pod that probably causes a decrease.
func (h *history) trendOf(view *nodeview.View) (*report.Trend, *grower) {
	series := h.headroom[view.Node.Name]
	result := samplesOf(series)
	if len(series) == 0 || h.lacksFreshMetrics(view) {
		return result, nil
	}

	cause := h.stillGrowing(view)
	rate, steady := series.Rate(noiseFloor(view))
	fall, isRough := series.RoughFall(noiseFloor(view))
	// A slow leak that has become fast still fits its old line for a while, so prefer the recent rate.
	if isRough && fall > -2*rate && timeLeft(view, fall, 0) <= imminent {
		rate, result.Rough = -fall, true
	}
	if !steady && !result.Rough {
		fallback := h.fallbackGrower(view, cause)
		if fallback == nil {
			return result, cause
		}
		cause, rate, result.Rough = fallback, -fallback.pace, true
	}
	result.PerMinute = new(int64(rate * 60))
	if rate >= 0 {
		return result, cause
	}

	left := h.timeLeftWithLimits(view, -rate)
	if left <= imminent || left < horizon && !result.Rough {
		sinceSample := view.NodeNow.Sub(series[len(series)-1].Time)
		result.SecondsLeft = new(int64(max(left-sinceSample, 0).Seconds()))
		result.Imminent = left-sinceSample <= imminent
	}
	return result, cmp.Or(h.fastest(view, -rate), cause)
}

// noiseFloor returns the smallest change in the selected resource that counts as a trend.
func noiseFloor(view *nodeview.View) int64 {
	if view.Resource.Counted() {
		return minCount
	}
	return growth.MinBytes
}

// timeLeft returns the time until the first threshold triggers an eviction, if the headroom decreases by fall per second. A soft threshold
// adds its grace period. gain is added to the headroom first.
func timeLeft(view *nodeview.View, fall float64, gain int64) time.Duration {
	gauge := view.Focus()
	left := horizon.Seconds()
	if gauge.NoThreshold() {
		left = min(left, float64(*gauge.Room()+gain)/fall)
	}
	for i := range gauge.Signals {
		if signal := &gauge.Signals[i]; signal.Headroom != nil && !gauge.NoThreshold() {
			left = min(left, float64(signal.Least()+gain)/fall+signal.Grace.Seconds())
		}
	}
	return time.Duration(max(left, 0) * float64(time.Second))
}
