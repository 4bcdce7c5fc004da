package monitor

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// horizon is as far ahead as a few minutes of samples can speak for.
	horizon = 24 * time.Hour
	// imminent is the time left under which a node needs someone now. A rough rate speaks for no longer.
	imminent = 10 * time.Minute
	// minCount is for inodes and PIDs what growth.MinBytes is for sizes.
	minCount = 20
)

func (h *history) trends(views *nodeview.Views) map[string]*report.Trend {
	snap := views.Snapshot()
	trends := make(map[string]*report.Trend, len(snap.Nodes))
	growers := map[string]grower{}
	warnings := map[string]warning{}
	for _, node := range snap.Nodes {
		view := views.Node(node.Name)
		var heading *report.Trend
		var named *grower
		if last, stands := h.standing(view, snap.TakenAt); stands {
			heading, named = h.countDown(node.Name, last, snap.TakenAt)
			warnings[node.Name] = last
		} else if heading, named = h.trendOf(view); heading.Imminent {
			warnings[node.Name] = newWarning(heading, snap.TakenAt)
		}
		if named != nil {
			heading.Fastest = new(report.Ref(named.pod))
			growers[node.Name] = *named
		}
		trends[node.Name] = heading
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

// trendOf says where the node is heading, and who takes it there.
func (h *history) trendOf(view *nodeview.View) (*report.Trend, *grower) {
	series := h.headroom[view.Node.Name]
	result := samplesOf(series)
	if len(series) == 0 || h.isBlind(view) {
		return result, nil
	}

	named := h.stillGrowing(view)
	rate, steady := series.Rate(leastChange(view))
	fall, isRough := series.RoughFall(leastChange(view))
	// A slow leak that has turned fast still fits its old line for a while.
	if isRough && fall > -2*rate && timeLeft(view, fall, 0) <= imminent {
		rate, result.Rough = -fall, true
	}
	if !steady && !result.Rough {
		standIn := h.standIn(view, named)
		if standIn == nil {
			return result, named
		}
		named, rate, result.Rough = standIn, -standIn.pace, true
	}
	result.PerMinute = new(int64(rate * 60))
	if rate >= 0 {
		return result, named
	}

	left := h.timeLeftWithLimits(view, -rate)
	if left <= imminent || left < horizon && !result.Rough {
		sinceSample := view.NodeNow.Sub(series[len(series)-1].Time)
		result.SecondsLeft = new(int64(max(left-sinceSample, 0).Seconds()))
		result.Imminent = left-sinceSample <= imminent
	}
	return result, cmp.Or(h.fastest(view, -rate), named)
}

// leastChange is the smallest that is not a quiet node's drift.
func leastChange(view *nodeview.View) int64 {
	if view.Resource.Counted() {
		return minCount
	}
	return growth.MinBytes
}

// timeLeft lets each threshold be reached in its own time, and a soft one then wait out its grace.
// The headroom is first changed by gain.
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
