package advice

import (
	"slices"
)

func (a *Advisor) settleIn(scope Scope, proposals []*proposal, tightest string) *settlement {
	if scope.HasPools() && scope.Node == "" {
		return a.settle(proposals, tightest)
	}
	return a.settlePart(proposals, tightest)
}

// settlePart is settle for some of the workloads. A culprit gets no higher limit than the plan for all gives it:
// its neighbours will follow their own advice too, and their new pods may land beside it.
func (a *Advisor) settlePart(proposals []*proposal, tightest string) *settlement {
	for _, p := range proposals {
		if p := p.orIfALeak(); p.limited != "" && p.accepted() && a.snap.Excerpt == nil {
			p.lowerTo(a.limitsOfFullPlan()[p.workload])
		}
	}
	return a.settle(proposals, tightest)
}

func (a *Advisor) limitsOfFullPlan() map[*workload]int64 {
	if a.limits != nil {
		return a.limits
	}
	a.limits = map[*workload]int64{}
	s := a.settle(a.proposeAll(Scope{}), a.tightestOf(a.snap.NodeNames()))
	for _, p := range s.proposals {
		if p := p.orIfALeak(); p.limited != "" && s.carriesOut(p) {
			a.limits[p.workload] = p.edit().resizes[0].to.limit
		}
	}
	return a.limits
}

// lowerTo caps the limit of each option, unless the cap is zero.
func (p *proposal) lowerTo(limit int64) {
	if limit == 0 {
		return
	}
	options := p.options
	p.options = nil
	for _, option := range options {
		option.resizes = slices.Clone(option.resizes)
		if to := &option.resizes[0].to; to.request <= limit {
			to.limit = min(to.limit, limit)
		}
		p.offer(option)
	}
}
