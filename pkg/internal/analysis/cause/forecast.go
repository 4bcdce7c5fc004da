package cause

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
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

// TimeToFill returns the time until lasting growth uses up a node's memory headroom, or growth.Horizon if that is not in sight.
func TimeToFill(history *growth.History, view *nodeview.View) time.Duration {
	if history == nil || !view.Focus().Known() {
		return growth.Horizon
	}
	return TimeLeft(ForecastOf(history, view, eviction.Memory), view.Focus(), true)
}

// Outlook says when a growing pod reaches its memory limit or fills its node, whichever comes first.
type Outlook struct {
	// Left is growth.Horizon, and Message is zero, if neither is in sight.
	Left    time.Duration
	Message message.Message
	// FillsNode is true if the node evicts before the pod reaches its limit.
	FillsNode bool
}

// OutlookOf returns the outlook of one pod of a growing workload.
func OutlookOf(history *growth.History, view *nodeview.View, pod *snapshot.Pod, grower *growth.Profile) Outlook {
	outlook := Outlook{Left: growth.Horizon}
	i := slices.IndexFunc(grower.Growths, func(g growth.Growth) bool { return g.Ongoing && g.Ref() == pod.Ref() })
	if i < 0 {
		return outlook
	}
	if left := TimeToFill(history, view); left < growth.Horizon {
		outlook = Outlook{Left: left, Message: message.FillsNode(view.Node.Name, left), FillsNode: true}
	}
	own := grower.Growths[i]
	if limit := eviction.LimitOn(pod, own.Container); limit > 0 {
		if hours := float64(max(limit-own.Top, 0)) / float64(own.PerHour); hours <= outlook.Left.Hours() {
			left := time.Duration(hours * float64(time.Hour))
			outlook = Outlook{Left: left, Message: message.ReachesLimit(limit, left)}
		}
	}
	return outlook
}
