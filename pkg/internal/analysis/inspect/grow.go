package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// nodeGrowth says who goes if the node's pods grow between them.
// It is nil when nothing was asked, or when the headroom or the queue is unknown.
func nodeGrowth(view *nodeview.View, by int64) *report.NodeGrowth {
	focus := view.Focus()
	if by == 0 || !focus.Known() || !view.Order.Ranked {
		return nil
	}
	victims, growerGoes := view.Victims(by)
	if growerGoes {
		return &report.NodeGrowth{By: by, Evicted: refs(victims), GrowerGoes: true}
	}
	kept := by - eviction.Freed(victims)
	growth := &report.NodeGrowth{By: by, Evicted: refs(victims), Exhausted: kept > *focus.Left}
	growth.ReclaimMaySave = growth.Exhausted && reclaimMayCover(view, kept)
	if focus.Headroom != nil {
		growth.HeadroomAfter = new(*focus.LeastHeadroom() - kept)
	}
	return growth
}

// podGrowth says what follows if one pod grows at once, as far as its own ceiling lets it.
func podGrowth(view *nodeview.View, pod *nodeview.Pod, by int64, own *ceiling) *report.PodGrowth {
	growth := &report.PodGrowth{By: by, Reached: by, Evicted: []report.Ref{}}
	exhausted := report.NodeOutOfMemory
	if view.Resource != eviction.Memory {
		exhausted = report.NodeExhausted
	}
	rise := by
	if own != nil {
		rise = min(by, own.rise)
		own.stop(growth)
	}
	if !view.Order.Ranked || !pod.Rankable {
		return growth
	}

	grown := pod.Candidate
	grown.NoStats = false
	grown.Usage += rise
	queue := view.Order.With(grown)
	growth.Rank = queue.Rank(pod.Pod)
	focus := view.Focus()
	if !focus.Known() {
		return growth
	}

	victims := queue.Victims(rise)
	growth.Evicted = refs(victims)
	kept := rise - eviction.Freed(victims)
	switch {
	case slices.Contains(growth.Evicted, ref(pod.Pod)):
		growth.Outcome = report.Evicted
		growth.ReclaimMaySave = false
	case kept > *focus.Left:
		growth.Outcome = exhausted
		growth.ReclaimMaySave = reclaimMayCover(view, kept)
	case pod.ChargeIsPartial && len(victims) > 0:
		// Some pod is evicted, and the memory that was not measured may put this one first.
	case growth.Outcome == "" && !growth.ReclaimMaySave:
		growth.Outcome = report.Survives
	}
	growth.KernelMayWin = view.Resource == eviction.Memory && growth.Outcome != exhausted && rise > *focus.Left
	return growth
}

// stop gives the growth its outcome if it meets the ceiling.
func (c *ceiling) stop(growth *report.PodGrowth) {
	if growth.By <= c.low {
		return
	}
	growth.Outcome = c.outcome
	if growth.By <= c.high {
		growth.Outcome = c.between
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
