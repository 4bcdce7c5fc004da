package advice

import (
	"slices"
)

func (a *Advisor) selectForScope(scope Scope, proposals []*proposal, tightest string) *selection {
	if scope.HasPools() && scope.Node == "" {
		return a.selectOptions(proposals, tightest)
	}
	return a.selectForSubset(proposals, tightest)
}

// selectForSubset is selectOptions for only some of the workloads. A growing workload gets no higher limit than the plan for the whole cluster
// gives it, because the other workloads will follow their advice too, and their new pods may be scheduled to its node.
func (a *Advisor) selectForSubset(proposals []*proposal, tightest string) *selection {
	for _, p := range proposals {
		if p := p.orIfALeak(); p.limited != "" && p.accepted() && a.snap.Excerpt == nil {
			p.lowerTo(a.limitsOfFullPlan()[p.workload])
		}
	}
	return a.selectOptions(proposals, tightest)
}

func (a *Advisor) limitsOfFullPlan() map[*workload]int64 {
	if a.limits != nil {
		return a.limits
	}
	a.limits = map[*workload]int64{}
	s := a.selectOptions(a.proposeAll(Scope{}), a.tightestOf(a.snap.NodeNames()))
	for _, p := range s.proposals {
		if p := p.orIfALeak(); p.limited != "" && s.carriesOut(p) {
			a.limits[p.workload] = p.edit().resizes[0].to.limit
		}
	}
	return a.limits
}

// lowerTo lowers the limit of each option to at most limit. It does nothing if limit is zero.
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
