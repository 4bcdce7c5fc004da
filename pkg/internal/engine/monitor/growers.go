package monitor

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// grower is the pod that probably causes a node's headroom to decrease. pace is its growth per second when it was selected.
type grower struct {
	pod  snapshot.Ref
	pace float64
}

// stillGrowing returns the grower of the previous round, or nil if that pod is gone or has almost stopped growing.
func (h *history) stillGrowing(view *nodeview.View) *grower {
	cause, found := h.growers[view.Node.Name]
	recent := h.pods[cause.pod].usage.Last(3)
	if !found || recent.Pace() < cause.pace/4 {
		return nil
	}
	return &cause
}

// minShareOfFall is the fraction of a node's decrease in headroom that a pod must cause to be reported.
const minShareOfFall = 0.2

// fastest returns the pod that probably causes the headroom to decrease. It prefers a steadily growing pod that no limit stops, then any
// steadily growing pod, and then a pod that grows in jumps.
func (h *history) fastest(view *nodeview.View, fall float64) *grower {
	return cmp.Or(
		h.fastestUncapped(view, fall),
		h.fastestOf(view.Pods, fall*minShareOfFall, growth.Series.KeptPace),
		h.fastestOf(view.Pods, fall*minShareOfFall, growth.Series.Pace),
	)
}

func (h *history) fastestUncapped(view *nodeview.View, fall float64) *grower {
	return h.fastestOf(h.uncappedPods(view), fall*minShareOfFall, growth.Series.KeptPace)
}

// fallbackGrower returns a pod whose growth rate can replace the node's rate, when a termination or a jump has left the node without a
// steady trend. It returns nil unless that rate makes an eviction imminent.
func (h *history) fallbackGrower(view *nodeview.View, cause *grower) *grower {
	var candidate *grower
	if cause != nil {
		alone := slices.DeleteFunc(h.uncappedPods(view), func(pod nodeview.Pod) bool { return pod.Pod.Ref() != cause.pod })
		candidate = h.fastestOf(alone, 0, growth.Series.Pace)
	}
	// A crash loop can keep the node's own series short for as long as a leak lasts.
	if candidate == nil && len(h.headroom[view.Node.Name]) < growth.MinSamples {
		candidate = h.fastestOf(h.uncappedPods(view), 0, func(usage growth.Series) float64 {
			pace, _ := usage.Rate(noiseFloor(view))
			return pace
		})
	}
	// The headroom may have been measured before a termination, so add the freed amount. Otherwise any growth would seem to use it up.
	if candidate == nil || timeLeft(view, candidate.pace, h.freed[view.Node.Name]) > imminent {
		return nil
	}
	return candidate
}

// fastestOf returns the pod with the highest pace, or nil if no pace is above minPace.
func (h *history) fastestOf(pods []nodeview.Pod, minPace float64, paceOf func(growth.Series) float64) (cause *grower) {
	for i := range pods {
		if pace := paceOf(h.usageOf(&pods[i])); pace > minPace {
			minPace = pace
			cause = &grower{pod: pods[i].Pod.Ref(), pace: pace}
		}
	}
	return cause
}

// growth returns the change in usage per minute of each pod that has at least two samples.
func (h *history) growth(views *nodeview.Views) map[snapshot.Ref]int64 {
	growth := make(map[snapshot.Ref]int64, len(h.pods))
	for _, node := range views.Snapshot().Nodes {
		view := views.Node(node.Name)
		drift := noiseFloor(view) / 8
		for i := range view.Pods {
			pod := &view.Pods[i]
			usage := h.usageOf(pod)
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
