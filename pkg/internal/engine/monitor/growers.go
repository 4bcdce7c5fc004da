package monitor

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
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
	lately := h.pods[named.pod].usage.Last(3)
	if !found || lately.Pace() < named.pace/4 {
		return nil
	}
	return &named
}

// fairShare is the least part of a node's fall for which a pod is named.
const fairShare = 0.2

// fastest names the pod to blame for a fall. One that a limit holds comes second, and one that grows by jumps last.
func (h *history) fastest(view *nodeview.View, fall float64) *grower {
	return cmp.Or(
		h.fastestFree(view, fall),
		h.leader(view.Pods, fall*fairShare, growth.Series.KeptPace),
		h.leader(view.Pods, fall*fairShare, growth.Series.Pace),
	)
}

func (h *history) fastestFree(view *nodeview.View, fall float64) *grower {
	return h.leader(h.freePods(view), fall*fairShare, growth.Series.KeptPace)
}

// standIn returns the pod whose pace speaks for a node whose own samples a death or a jump has broken, if time is short.
func (h *history) standIn(view *nodeview.View, named *grower) *grower {
	var candidate *grower
	if named != nil {
		alone := slices.DeleteFunc(h.freePods(view), func(pod nodeview.Pod) bool { return pod.Pod.Ref() != named.pod })
		candidate = h.leader(alone, 0, growth.Series.Pace)
	}
	// A crash loop can keep the node's own series short for as long as a leak lasts.
	if candidate == nil && len(h.headroom[view.Node.Name]) < growth.MinSamples {
		candidate = h.leader(h.freePods(view), 0, func(usage growth.Series) float64 {
			pace, _ := usage.Rate(leastChange(view))
			return pace
		})
	}
	// The headroom can predate a death, and then any pace would seem to use it up.
	if candidate == nil || timeLeft(view, candidate.pace, h.freed[view.Node.Name]) > imminent {
		return nil
	}
	return candidate
}

// leader returns the pod with the highest pace, or nil if none is above the one to beat.
func (h *history) leader(pods []nodeview.Pod, toBeat float64, paceOf func(growth.Series) float64) (named *grower) {
	for i := range pods {
		if pace := paceOf(h.usageOf(&pods[i])); pace > toBeat {
			toBeat = pace
			named = &grower{pod: pods[i].Pod.Ref(), pace: pace}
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
