package monitor

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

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
func (h *history) fastest(view *nodeview.View, fall float64) *grower {
	return leader(view, fall/10, func(pod *nodeview.Pod) float64 { return h.pods[pod.Pod.Ref()].usage.Pace() })
}

// fastestSteady names the pod that grows most, of those whose own samples lie on a line.
func (h *history) fastestSteady(view *nodeview.View) *grower {
	return leader(view, 0, func(pod *nodeview.Pod) float64 {
		if pod.Charge == nil {
			return 0
		}
		pace, _ := h.pods[pod.Pod.Ref()].usage.Rate(leastChange(view))
		return pace
	})
}

// leader returns the pod with the highest pace, or nil if none is above the one to beat.
func leader(view *nodeview.View, toBeat float64, paceOf func(*nodeview.Pod) float64) (named *grower) {
	for i := range view.Pods {
		pod := &view.Pods[i]
		if pace := paceOf(pod); pace > toBeat {
			toBeat = pace
			named = &grower{pod: pod.Pod.Ref(), pace: pace}
		}
	}
	return named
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
