package monitor

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
)

// isHeld is true of a pod whose own limit comes before the node's threshold, or has killed it before.
func (h *history) isHeld(view *nodeview.View, pod *nodeview.Pod) bool {
	if view.Resource != eviction.Memory || pod.Charge == nil || eviction.PodLimit(pod.Pod) == 0 {
		return false
	}
	return toLimit(pod) < *view.Focus().Room() || h.pods[pod.Pod.Ref()].wasKilled
}

// freePods returns those that no limit holds.
func (h *history) freePods(view *nodeview.View) []nodeview.Pod {
	return slices.DeleteFunc(slices.Clone(view.Pods), func(pod nodeview.Pod) bool { return h.isHeld(view, &pod) })
}

func toLimit(pod *nodeview.Pod) int64 { return eviction.PodLimit(pod.Pod) - *pod.Charge }

// timeLeftWithLimits lets the held pods grow up to their limits, and the rest of the fall go on.
func (h *history) timeLeftWithLimits(view *nodeview.View, fall float64) time.Duration {
	rest := fall
	var toLimits int64
	for i := range view.Pods {
		pod := &view.Pods[i]
		usage := h.usageOf(pod)
		// One that has just restarted grows faster than its samples do together.
		if pace := max(usage.Pace(), usage.Last(2).Pace()); pace > fall/10 && h.isHeld(view, pod) {
			rest -= pace
			toLimits += toLimit(pod)
		}
	}
	soonest := timeLeft(view, fall, 0)
	if toLimits >= *view.Focus().Room() {
		return soonest
	}

	// A node and its pods are not sampled together, so a small rest means nothing by itself.
	if rest < fall/3 {
		free := h.fastestFree(view, fall)
		if free == nil {
			return horizon
		}
		rest = free.pace
	}
	return max(soonest, timeLeft(view, rest, -toLimits))
}
