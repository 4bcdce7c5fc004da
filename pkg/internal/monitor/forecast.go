package monitor

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/trend"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// horizon is as far ahead as a few minutes of samples can speak for.
	horizon = 24 * time.Hour
	// imminent is the time left under which a node needs someone now. A rough rate speaks for no longer.
	imminent = 10 * time.Minute
	// minCount is for inodes and PIDs what trend.MinBytes is for sizes.
	minCount = 20
)

func (h *history) trends(views *nodeview.Views) map[string]*report.Trend {
	snap := views.Snapshot()
	trends := make(map[string]*report.Trend, len(snap.Nodes))
	growers := map[string]grower{}
	warnings := map[string]warning{}
	for _, node := range snap.Nodes {
		view := views.Node(node.Name)
		heading, named := h.trendOf(view)
		if last, stands := h.standing(view, snap.TakenAt); stands {
			heading, named = h.countDown(node.Name, last, snap.TakenAt)
			warnings[node.Name] = last
		} else if heading.Imminent {
			warnings[node.Name] = newWarning(heading, snap.TakenAt)
		}
		trends[node.Name] = heading
		if named != nil {
			growers[node.Name] = *named
		}
	}
	h.growers, h.warnings = growers, warnings
	return trends
}

func samplesOf(series trend.Series) *report.Trend {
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
	if named == nil && len(series) < trend.MinSamples {
		named = h.fastestSteady(view) // A crash loop can keep the node's own series short for as long as a leak lasts.
	}
	rate, steady := series.Rate(leastChange(view))
	fall, isRough := series.RoughFall(leastChange(view))
	if !isRough && named != nil && len(series) < trend.MinSamples {
		fall, isRough = h.pods[named.pod].usage.Pace(), true // A death has cut the node's own series short.
	}
	// A slow leak that has turned fast still fits its old line for a while.
	if isRough && fall > -2*rate && timeLeft(view, fall) <= imminent {
		rate, result.Rough = -fall, true
	}
	if steady || result.Rough {
		result.PerMinute = new(int64(rate * 60))
	}
	if rate < 0 {
		named = cmp.Or(h.fastest(view, -rate), named)
		if left := timeLeft(view, -rate); left < horizon && !h.isStoppedByLimits(view, -rate) {
			sinceSample := view.NodeNow.Sub(series[len(series)-1].Time)
			result.SecondsLeft = new(int64(max(left-sinceSample, 0).Seconds()))
			result.Imminent = left-sinceSample <= imminent
		}
	}
	if named != nil {
		result.Fastest = new(report.Ref(named.pod))
	}
	return result, named
}

// leastChange is the smallest that is not a quiet node's drift.
func leastChange(view *nodeview.View) int64 {
	if view.Resource.Counted() {
		return minCount
	}
	return trend.MinBytes
}

// grower is a pod that has been named for a node's fall, with its growth a second then.
type grower struct {
	pod  snapshot.Ref
	pace float64
}

// stillGrowing returns the pod that was named before, unless it has gone or all but stopped.
func (h *history) stillGrowing(view *nodeview.View) *grower {
	named, found := h.growers[view.Node.Name]
	usage := h.pods[named.pod].usage
	lately := usage[max(len(usage)-3, 0):]
	if !found || lately.Pace() < named.pace/4 {
		return nil
	}
	return &named
}

// fastest names the pod that grows most, if it accounts for a fair part of the fall.
func (h *history) fastest(view *nodeview.View, fall float64) (named *grower) {
	best := fall / 10
	for i := range view.Pods {
		pod := view.Pods[i].Pod.Ref()
		if pace := h.pods[pod].usage.Pace(); pace > best {
			best = pace
			named = &grower{pod: pod, pace: pace}
		}
	}
	return named
}

// fastestSteady names the pod that grows most, of those whose own samples lie on a line.
func (h *history) fastestSteady(view *nodeview.View) (named *grower) {
	best := 0.0
	for i := range view.Pods {
		pod := view.Pods[i].Pod.Ref()
		if pace, steady := h.pods[pod].usage.Rate(leastChange(view)); steady && pace > best && view.Pods[i].Charge != nil {
			best = pace
			named = &grower{pod: pod, pace: pace}
		}
	}
	return named
}

// isStoppedByLimits reports whether nearly all of a fall is from pods whose limits, even together, come before the threshold.
func (h *history) isStoppedByLimits(view *nodeview.View, fall float64) bool {
	var pace float64
	var toLimits int64
	for i := range view.Pods {
		pod := &view.Pods[i]
		limit := eviction.PodLimit(pod.Pod)
		if own := h.pods[pod.Pod.Ref()].usage.Pace(); limit > 0 && pod.Charge != nil && own > fall/10 {
			pace += own
			toLimits += limit - *pod.Charge
		}
	}
	return view.Resource == eviction.Memory && pace > fall*2/3 && toLimits < *view.Focus().Room()
}

// growth returns the change a minute of each pod that has been sampled twice.
func (h *history) growth(views *nodeview.Views) map[snapshot.Ref]int64 {
	growth := make(map[snapshot.Ref]int64, len(h.pods))
	for _, node := range views.Snapshot().Nodes {
		view := views.Node(node.Name)
		drift := leastChange(view) / 8
		for i := range view.Pods {
			pod := &view.Pods[i]
			usage := h.pods[pod.Pod.Ref()].usage
			switch change := usage.Change(); {
			case len(usage) < 2 || pod.Charge == nil || pod.Usage.Sample.Stale:
			case max(change, -change) < drift:
				growth[pod.Pod.Ref()] = 0
			default:
				growth[pod.Pod.Ref()] = int64(usage.Pace() * 60)
			}
		}
	}
	return growth
}

// timeLeft lets each threshold be reached in its own time, and a soft one then wait out its grace.
func timeLeft(view *nodeview.View, fall float64) time.Duration {
	gauge := view.Focus()
	left := horizon.Seconds()
	if gauge.NoThreshold() {
		left = min(left, float64(*gauge.Room())/fall)
	}
	for i := range gauge.Signals {
		if signal := &gauge.Signals[i]; signal.Headroom != nil && !gauge.NoThreshold() {
			left = min(left, float64(signal.Least())/fall+signal.Grace.Seconds())
		}
	}
	return time.Duration(max(left, 0) * float64(time.Second))
}
