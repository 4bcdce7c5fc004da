package cause

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// ForecastOf returns how fast a node's consumers use up one of its resources.
func ForecastOf(history *growth.History, view *nodeview.View, resource eviction.Resource) growth.Forecast {
	return history.Forecast(view.Node.Name, snapshot.Resource(resource), func(ref snapshot.Ref) (room int64, isRunning bool) {
		i := slices.IndexFunc(view.Pods, func(pod nodeview.Pod) bool { return pod.Pod.Ref() == ref })
		if i < 0 {
			return growth.Unlimited, true
		}
		pod := &view.Pods[i]
		limit := eviction.PodLimit(pod.Pod)
		room = max(limit-ptr.Deref(pod.Usage.WorkingSet, 0), 0)
		// A limit that is further away than the eviction stops nothing.
		if limit == 0 || resource != eviction.Memory || room > ptr.Deref(view.Gauge(resource).Room(), room) {
			room = growth.Unlimited
		}
		return room, !pod.Usage.NoStats
	})
}

// TimeLeft returns the time until the first threshold of a gauge triggers an eviction. A soft threshold adds its grace period.
// With no threshold, it returns the time until the resource runs out. lastingOnly is as in Forecast.TimeToUse.
func TimeLeft(forecast growth.Forecast, gauge *nodeview.Gauge, lastingOnly bool) time.Duration {
	if gauge.NoThreshold() {
		return forecast.TimeToUse(*gauge.Room(), lastingOnly)
	}
	left := growth.Horizon
	for i := range gauge.Signals {
		if signal := &gauge.Signals[i]; signal.Headroom != nil {
			left = min(left, forecast.TimeToUse(signal.Least(), lastingOnly)+signal.Grace)
		}
	}
	return left
}
