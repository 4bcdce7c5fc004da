package monitor

import (
	"math"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/trend"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// horizon is as far ahead as a few minutes of samples can speak for.
	horizon = 24 * time.Hour
	// minCount is for inodes and PIDs what trend.MinBytes is for sizes.
	minCount = 20
)

func (h *history) trends(views *nodeview.Views) map[string]*report.Trend {
	snap := views.Snapshot()
	trends := make(map[string]*report.Trend, len(snap.Nodes))
	for _, node := range snap.Nodes {
		trends[node.Name] = h.trendOf(views.Node(node.Name))
	}
	return trends
}

// trendOf says where the node is heading.
func (h *history) trendOf(view *nodeview.View) *report.Trend {
	series := h.headroom[view.Node.Name]
	result := &report.Trend{Headroom: make([]int64, len(series))}
	for i, sample := range series {
		result.Headroom[i] = sample.Value
	}
	least := trend.MinBytes
	if view.Resource.Counted() {
		least = minCount
	}
	rate, steady := series.Rate(least)
	if !steady || !view.Focus().Known() || view.Usage.Sample.Stale {
		return result
	}
	result.PerMinute = new(int64(rate * 60))
	if rate >= 0 {
		return result
	}

	result.Fastest = h.fastest(view, -rate)
	last := series[len(series)-1]
	if left := secondsLeft(view.Focus(), last.Value, -rate); left < horizon.Seconds() {
		result.SecondsLeft = new(int64(max(left-view.NodeNow.Sub(last.Time).Seconds(), 0)))
	}
	return result
}

// fastest names the pod that grows most, if it accounts for a fair part of the fall.
func (h *history) fastest(view *nodeview.View, fall float64) (pod *report.Ref) {
	best := fall / 10
	for i := range view.Pods {
		ref := view.Pods[i].Pod.Ref()
		usage := h.pods[ref].usage
		if len(usage) < 2 {
			continue
		}
		first, last := usage[0], usage[len(usage)-1]
		rate := float64(last.Value-first.Value) / last.Time.Sub(first.Time).Seconds()
		if rate > best {
			best, pod = rate, new(report.Ref(ref))
		}
	}
	return pod
}

// secondsLeft lets each threshold be reached in its own time, and a soft one then wait out its grace.
func secondsLeft(gauge *nodeview.Gauge, room int64, fall float64) float64 {
	if gauge.NoThreshold() {
		return float64(room) / fall
	}
	left := math.Inf(1)
	for i := range gauge.Signals {
		if signal := &gauge.Signals[i]; signal.Headroom != nil {
			left = min(left, float64(signal.Least())/fall+signal.Grace.Seconds())
		}
	}
	return left
}
