package monitor

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/cause"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// horizon is the longest forecast that a watch shows.
	horizon = 24 * time.Hour
	// imminent is the time left below which a node needs immediate attention. It is also the longest forecast from a rough rate.
	imminent = 10 * time.Minute
	// lastMoment is the time left below which even a start-up, or the first rise of a cycle, needs attention.
	lastMoment = 2 * time.Minute
)

func (h *history) trends(views *nodeview.Views, usage *growth.History) map[string]*report.Trend {
	snap := views.Snapshot()
	trends := make(map[string]*report.Trend, len(snap.Nodes))
	warnings := map[string]warning{}
	for _, node := range snap.Nodes {
		view := views.Node(node.Name)
		var trend report.Trend
		switch last, repeats := h.warningToRepeat(view, snap.TakenAt); {
		case repeats:
			trend, warnings[node.Name] = last.countedDown(snap.TakenAt), last
		case !h.lacksFreshMetrics(view):
			if trend = firstToRunOut(view, usage); trend.Imminent {
				warnings[node.Name] = warning{at: snap.TakenAt, trend: trend}
			}
		}
		trend.Headroom = make([]int64, len(h.headroom[node.Name]))
		for i, sample := range h.headroom[node.Name] {
			trend.Headroom[i] = sample.Bytes
		}
		trends[node.Name] = &trend
	}
	h.warnings = warnings
	return trends
}

// watchedResources returns the resource that the user asked about. A watch of memory covers the disk too.
func watchedResources(view *nodeview.View) []eviction.Resource {
	if view.Resource == eviction.Memory {
		return []eviction.Resource{eviction.Memory, eviction.Disk}
	}
	return []eviction.Resource{view.Resource}
}

// firstToRunOut returns the trend of the resource that the user asked about, unless another is about to run out sooner.
func firstToRunOut(view *nodeview.View, usage *growth.History) report.Trend {
	first := trendOf(view, usage, view.Resource)
	for _, resource := range watchedResources(view)[1:] {
		if other := trendOf(view, usage, resource); other.Imminent && (!first.Imminent || *other.SecondsLeft < *first.SecondsLeft) {
			first = other
		}
	}
	return first
}

// trendOf returns how fast one resource's headroom falls, and the pod that probably causes that.
func trendOf(view *nodeview.View, usage *growth.History, resource eviction.Resource) (trend report.Trend) {
	gauge := view.Gauge(resource)
	if !gauge.Known() {
		return trend
	}
	forecast := cause.ForecastOf(usage, view, resource)
	left, lastingLeft := cause.TimeLeft(forecast, gauge, false), cause.TimeLeft(forecast, gauge, true)
	if forecast.Fastest != (snapshot.Ref{}) {
		trend.Fastest = new(report.Ref(forecast.Fastest))
	}
	if forecast.PerSecond == 0 {
		return trend
	}
	trend.Resource, trend.PerMinute, trend.Rough = string(resource), new(-int64(forecast.PerSecond*60)), forecast.Rough
	if left <= imminent || left < horizon && !forecast.Rough {
		age := view.Usage.Sample.Age
		trend.SecondsLeft = new(int64(max(left-age, 0).Seconds()))
		trend.Imminent = lastingLeft-age <= imminent || left-age <= lastMoment
	}
	return trend
}

// growthRates returns the recent change in usage per minute of each pod that has at least two samples.
func (h *history) growthRates(views *nodeview.Views) map[snapshot.Ref]int64 {
	rates := make(map[snapshot.Ref]int64, len(h.pods))
	for _, node := range views.Snapshot().Nodes {
		view := views.Node(node.Name)
		for i := range view.Pods {
			pod, resource := &view.Pods[i], snapshot.Resource(view.Resource)
			perSecond, isKnown := growth.RecentRate(h.usage.spansOf(podConsumer(pod.Pod, resource)), resource)
			if isKnown && pod.Charge != nil && !pod.Usage.Sample.Stale {
				rates[pod.Pod.Ref()] = int64(perSecond * 60)
			}
		}
	}
	return rates
}
