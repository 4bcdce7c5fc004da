package monitor

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
)

// isCappedByLimit reports whether a pod reaches its own memory limit before the node reaches its threshold. A pod with a limit that was
// killed earlier in the watch also counts.
func (h *history) isCappedByLimit(view *nodeview.View, pod *nodeview.Pod) bool {
	if view.Resource != eviction.Memory || pod.Charge == nil || eviction.PodLimit(pod.Pod) == 0 {
		return false
	}
	return bytesToLimit(pod) < *view.Focus().Room() || h.pods[pod.Pod.Ref()].wasKilled
}

func (h *history) uncappedPods(view *nodeview.View) []nodeview.Pod {
	return slices.DeleteFunc(slices.Clone(view.Pods), func(pod nodeview.Pod) bool { return h.isCappedByLimit(view, &pod) })
}

func bytesToLimit(pod *nodeview.Pod) int64 { return eviction.PodLimit(pod.Pod) - *pod.Charge }

// timeLeftWithLimits is like timeLeft, but each capped pod grows only up to its limit. The rest of the decrease in headroom continues.
func (h *history) timeLeftWithLimits(view *nodeview.View, fall float64) time.Duration {
	rest := fall
	var toLimits int64
	for i := range view.Pods {
		pod := &view.Pods[i]
		usage := h.usageOf(pod)
		// For a pod that has just restarted, the last step shows the growth better than the whole series does.
		if pace := max(usage.Pace(), usage.Last(2).Pace()); pace > fall/10 && h.isCappedByLimit(view, pod) {
			rest -= pace
			toLimits += bytesToLimit(pod)
		}
	}
	soonest := timeLeft(view, fall, 0)
	if toLimits >= *view.Focus().Room() {
		return soonest
	}

	// A node and its pods are sampled at different times, so a small remainder may be noise. Use the pace of the fastest uncapped pod
	// instead.
	if rest < fall/3 {
		uncapped := h.fastestUncapped(view, fall)
		if uncapped == nil {
			return horizon
		}
		rest = uncapped.pace
	}
	return max(soonest, timeLeft(view, rest, -toLimits))
}
