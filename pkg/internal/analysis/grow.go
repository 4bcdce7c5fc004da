package analysis

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// nodeGrowth says who goes if the node's pods grow, each keeping its place in the queue.
// It is nil when nothing was asked, or when the headroom or the queue is unknown.
func nodeGrowth(view *nodeview.View, by int64) *report.NodeGrowth {
	focus := view.Focus()
	if by == 0 || !focus.Known() || !view.Queue.Ranked {
		return nil
	}
	victims := view.Queue.Victims(by)
	kept := by - eviction.Freed(victims)
	growth := &report.NodeGrowth{By: by, Evicted: refs(victims), Exhausted: kept > *focus.Left}
	if focus.Headroom != nil {
		growth.HeadroomAfter = new(*focus.LeastHeadroom() - kept)
	}
	return growth
}

// podGrowth says what follows if one pod grows at once, as far as its own room lets it.
func podGrowth(view *nodeview.View, pod *nodeview.Pod, by int64, ownRoom *int64) *report.PodGrowth {
	growth := &report.PodGrowth{By: by, Reached: by, Evicted: []report.Ref{}}
	atLimit, exhausted := report.OOMKilled, report.NodeOutOfMemory
	if view.Resource != eviction.Memory {
		atLimit, exhausted = report.OverStorageLimit, report.NodeExhausted
	}
	if ownRoom != nil && *ownRoom < by {
		growth.Reached = *ownRoom
		growth.Outcome = atLimit
	}
	if !view.Queue.Ranked || !pod.Rankable {
		return growth
	}

	grown := pod.Candidate
	grown.NoStats = false
	grown.Usage += growth.Reached
	queue := view.Queue.With(grown)
	growth.Rank = queue.Rank(pod.Pod)
	focus := view.Focus()
	if !focus.Known() {
		return growth
	}

	victims := queue.Victims(growth.Reached)
	growth.Evicted = refs(victims)
	switch {
	case slices.Contains(growth.Evicted, ref(pod.Pod)):
		growth.Outcome = report.Evicted
	case growth.Reached-eviction.Freed(victims) > *focus.Left:
		growth.Outcome = exhausted
	case growth.Outcome == "":
		growth.Outcome = report.Survives
	}
	growth.KernelMayWin = view.Resource == eviction.Memory && growth.Outcome != exhausted && growth.Reached > *focus.Left
	return growth
}

func refs(candidates []eviction.Candidate) []report.Ref {
	all := make([]report.Ref, len(candidates))
	for i, c := range candidates {
		all[i] = ref(c.Pod)
	}
	return all
}
