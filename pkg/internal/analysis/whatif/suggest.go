package whatif

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// partialFit is a node that has room for a part of a pod's request.
type partialFit struct {
	simulation.PartialFit
	// headroom is nil when it is unknown.
	headroom *int64
	// memory is the largest request that is within both the scheduler's room and the headroom.
	memory int64
}

// suggestRequest returns the largest smaller request that would be scheduled and would cause no eviction, or nil.
func (f *fitter) suggestRequest(p *simulation.Pod) *report.WouldFit {
	fits := f.partialFitsFor(p)
	least := min(p.Request.Memory, units.Mi)
	usable := slices.DeleteFunc(slices.Clone(fits), func(o partialFit) bool { return o.memory < least })
	if len(usable) == 0 {
		return nil
	}
	share := func(o partialFit) float64 { return min(o.Share, float64(o.memory+1)/float64(p.Request.Memory+1)) }
	best := slices.MinFunc(usable, func(a, b partialFit) int {
		return cmp.Or(trueFirst(a.headroom != nil, b.headroom != nil), cmp.Compare(share(b), share(a)))
	})

	// The scheduler ignores headroom, so the request must be safe on every node that has room for it.
	memory, cpu := best.memory, best.Request.CPU
	slices.SortFunc(fits, func(a, b partialFit) int { return cmp.Compare(b.memory, a.memory) })
	for _, other := range fits {
		if other.Request.Memory >= memory && other.Request.CPU >= cpu {
			memory = min(memory, other.memory)
		}
	}
	if memory < least || memory == p.Request.Memory && cpu == p.Request.CPU {
		return nil
	}
	return &report.WouldFit{
		Node:              best.Node,
		RequestBytes:      memory,
		RequestMillicores: cpu,
		HeadroomBytes:     best.headroom,
		HeadroomBasis:     f.current.basis(best.Node),
	}
}

func (f *fitter) partialFitsFor(p *simulation.Pod) (fits []partialFit) {
	growth := f.load.growthBefore(p)
	for _, fit := range p.SchedulingFailure.PartialFits {
		o := partialFit{PartialFit: fit, memory: fit.Request.Memory}
		if current := f.current.peekHeadroom(fit.Node); current != nil {
			o.headroom = new(*current - growth[fit.Node])
			o.memory = min(o.memory, *o.headroom)
		}
		switch {
		case o.headroom != nil && *o.headroom < f.load.leastUsage(p):
			o.memory = -1 // No request is safe here.
		case o.memory < p.Request.Memory:
			o.memory -= o.memory % units.Mi // The suggestion is printed in whole Mi.
		}
		fits = append(fits, o)
	}
	return fits
}
