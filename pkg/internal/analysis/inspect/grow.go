package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// nodeGrowth returns which pods are evicted if the node's pods together grow by an amount. It returns nil if the amount is zero, or if the
// headroom or the eviction order is unknown.
func nodeGrowth(view *nodeview.View, by int64) *report.NodeGrowth {
	focus := view.Focus()
	if by == 0 || !focus.Known() || !view.Order.Ranked {
		return nil
	}
	evicted, growerIsEvicted := view.Victims(by)
	if growerIsEvicted {
		return &report.NodeGrowth{By: by, Evicted: refs(evicted), GrowerGoes: true}
	}
	netGrowth := by - eviction.Freed(evicted)
	growth := &report.NodeGrowth{By: by, Evicted: refs(evicted), Exhausted: netGrowth > *focus.Left}
	growth.ReclaimMaySave = growth.Exhausted && reclaimMayCover(view, netGrowth)
	if focus.Headroom != nil {
		growth.HeadroomAfter = new(*focus.LeastHeadroom() - netGrowth)
	}
	return growth
}

// podGrowth returns what happens if one pod grows suddenly by an amount. own is the bound from the pod's own limits, or nil.
func podGrowth(view *nodeview.View, pod *nodeview.Pod, by int64, own *growthBound) *report.PodGrowth {
	growth := &report.PodGrowth{By: by, Reached: by, Evicted: []report.Ref{}}
	exhausted := report.NodeOutOfMemory
	if view.Resource != eviction.Memory {
		exhausted = report.NodeExhausted
	}
	increase := by
	if own != nil {
		increase = min(by, own.maxIncrease)
		own.applyTo(growth)
	}
	if !view.Order.Ranked || !pod.Rankable {
		return growth
	}

	grown := pod.Candidate
	grown.NoStats = false
	grown.Usage += increase
	order := view.Order.With(grown)
	growth.Rank = order.Rank(pod.Pod)
	focus := view.Focus()
	if !focus.Known() {
		return growth
	}

	evicted := order.Victims(increase)
	growth.Evicted = refs(evicted)
	netGrowth := increase - eviction.Freed(evicted)
	switch {
	case slices.Contains(growth.Evicted, ref(pod.Pod)):
		growth.Outcome = report.Evicted
		growth.ReclaimMaySave = false
	case netGrowth > *focus.Left:
		growth.Outcome = exhausted
		growth.ReclaimMaySave = reclaimMayCover(view, netGrowth)
	case pod.ChargeIsPartial && len(evicted) > 0:
		// The outcome is unknown. Some pod is evicted, and this pod's unmeasured memory may put it first in the eviction order.
	case growth.Outcome == "" && !growth.ReclaimMaySave:
		growth.Outcome = report.Survives
	}
	growth.KernelMayWin = view.Resource == eviction.Memory && growth.Outcome != exhausted && increase > *focus.Left
	return growth
}

// applyTo sets the outcome of the growth if the growth reaches the bound.
func (c *growthBound) applyTo(growth *report.PodGrowth) {
	if growth.By <= c.low {
		return
	}
	growth.Outcome = c.outcome
	if growth.By <= c.high {
		growth.Outcome = c.outcomeInRange
		growth.ReclaimMaySave = true
	}
	if growth.Outcome != "" {
		growth.Reached = c.low
	}
}

// reclaimMayCover reports whether the node's page cache and swap may make room for growth that its memory cannot hold.
func reclaimMayCover(view *nodeview.View, growth int64) bool {
	high := view.OOMHeadroomHigh()
	return view.Resource == eviction.Memory && high != nil && growth <= *high
}

func refs(candidates []eviction.Candidate) []report.Ref {
	all := make([]report.Ref, len(candidates))
	for i, c := range candidates {
		all[i] = ref(c.Pod)
	}
	return all
}
