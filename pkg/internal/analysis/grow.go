package analysis

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// growth says who goes if the node's pods grow by Options.Grow, each keeping its place in the queue.
// It is nil when nothing was asked, or when the headroom or the queue is unknown.
func (v *view) growth(node *report.Node) *report.NodeGrowth {
	if v.Grow == 0 || node.State == report.Unknown || node.QueueLength == nil {
		return nil
	}
	queue, _ := v.queue()
	count := eviction.Victims(queue, v.margins(), v.Grow)
	focus := node.Focus()
	net := v.Grow - freedBy(queue[:count])
	growth := &report.NodeGrowth{By: v.Grow, Evicted: refs(queue[:count]), Exhausted: net > *focus.Left}
	if focus.Headroom != nil {
		growth.HeadroomAfter = new(*focus.Room() - net)
	}
	return growth
}

// podGrowth says what follows if one pod grows at once, as far as its limit lets it.
func (v *view) podGrowth(t *tenant, node *report.Node, by int64, ownRoom *int64) *report.PodGrowth {
	growth := &report.PodGrowth{By: by, Reached: by, Evicted: []report.Ref{}}
	atLimit, exhausted := report.OOMKilled, report.NodeOutOfMemory
	if v.Resource != eviction.Memory {
		atLimit, exhausted = report.OverStorageLimit, report.NodeExhausted
	}
	if ownRoom != nil && *ownRoom < by {
		growth.Reached, growth.Outcome = *ownRoom, atLimit
	}
	queue, ranked := v.queue()
	grown, known := v.candidate(t)
	if !ranked || !known {
		return growth
	}
	grown.NoStats, grown.Usage = false, grown.Usage+growth.Reached
	queue = v.requeue(queue, grown)
	growth.Rank = placeOf(t.pod, queue) + 1
	if node.State == report.Unknown {
		return growth
	}

	count := eviction.Victims(queue, v.margins(), growth.Reached)
	growth.Evicted = refs(queue[:count])
	switch {
	case slices.Contains(growth.Evicted, ref(t.pod)):
		growth.Outcome = report.Evicted
	case growth.Reached-freedBy(queue[:count]) > *node.Focus().Left:
		growth.Outcome = exhausted
	case growth.Outcome == "":
		growth.Outcome = report.Survives
	}
	growth.KernelMayWin = v.Resource == eviction.Memory && growth.Outcome != exhausted && growth.Reached > *node.OOMHeadroomBytes
	return growth
}

func freedBy(victims []eviction.Candidate) (total int64) {
	for _, c := range victims {
		total += c.Usage
	}
	return total
}

func refs(candidates []eviction.Candidate) []report.Ref {
	all := make([]report.Ref, len(candidates))
	for i, c := range candidates {
		all[i] = ref(c.Pod)
	}
	return all
}
