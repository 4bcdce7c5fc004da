package advice

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
)

// refit lowers the limits of the growing workloads to fit the final placement, which the plan's other changes may have made tighter.
// It restores the earlier limits if the lower ones fail in the simulation, which can happen when the request defaults to the limit.
func (a *Advisor) refit(s *selection) {
	limited, placements := limitedAmong(s.decisions), a.placements(s)
	before := map[*decision][]edit{}
	for _, p := range limited {
		if options := p.remaining; a.lowerLimitToFit(p, placements) {
			before[p] = options
		}
		p.countAtLimit(placements)
	}
	if len(before) == 0 || a.try(s).succeeded() {
		return
	}
	for p, options := range before {
		p.remaining = options
		p.cautions = append(p.cautions, message.AdviceEvictedBeforeLimitAnywhere())
	}
}

// lowerLimitToFit lowers a growing workload's limit to what its nodes can hold in every placement, and reports whether it did.
// The limit goes under the present usage only if the healthy peak is known, or if it is under that usage already.
func (a *Advisor) lowerLimitToFit(p *decision, placements []*placement) (lowered bool) {
	chosen := p.edit()
	r := chosen.resizes[0]
	least := max(a.leastLimit(p.workload, p.limited), r.to.request-1)
	var tightest spare
	for _, in := range placements {
		spare := a.spareFor(p.workload, p.limited, in)
		if spare.node == "" || r.to.limit <= spare.each(leastMargin) {
			continue
		}
		limit := spare.choose(r.to.limit, max(least, r.used))
		if limit == 0 && p.workload.canRollOut() && p.inPlace == nil && (p.workload.growth.HealthyPeak > 0 || p.isOptional) {
			limit = spare.choose(r.to.limit, least)
		}
		if limit > 0 {
			r.to.limit, lowered = limit, true
		} else if tightest.node == "" || spare.each(0) < tightest.each(0) {
			tightest = spare
		}
	}
	if tightest.node != "" {
		p.cautions = append(p.cautions, message.AdviceEvictedBeforeLimit(tightest.node))
	}
	chosen.resizes = slices.Concat([]resize{r}, chosen.resizes[1:])
	p.remaining = slices.Concat([]edit{chosen}, p.remaining[1:])
	return lowered
}

// withinFullPlanUnless is withinFullPlan, unless the scope is the whole cluster.
func (a *Advisor) withinFullPlanUnless(scope Scope, candidates []candidate) []candidate {
	if scope.HasPools() && scope.Node == "" {
		return candidates
	}
	return a.withinFullPlan(candidates)
}

// withinFullPlan returns the candidates with no higher limit than the plan for the whole cluster gives them. The other workloads will
// follow their advice too, and their new pods may be scheduled to the same node.
func (a *Advisor) withinFullPlan(candidates []candidate) (capped []candidate) {
	for _, c := range candidates {
		if c.limited != "" && c.options != nil && a.snap.Excerpt == nil {
			c = c.cappedAt(a.limitsOfFullPlan()[c.workload])
		}
		capped = append(capped, c)
	}
	return capped
}

func (a *Advisor) limitsOfFullPlan() map[*workload]int64 {
	if a.limits != nil {
		return a.limits
	}
	a.limits = map[*workload]int64{}
	for _, d := range a.validate(a.candidatesIn(Scope{}), a.tightestOf(a.snap.NodeNames())).decisions {
		if d.limited != "" && d.accepted() {
			a.limits[d.workload] = d.edit().resizes[0].to.limit
		}
	}
	return a.limits
}

// cappedAt returns the candidate with no limit above the given one. Zero means that there is no cap.
func (c *candidate) cappedAt(limit int64) candidate {
	capped := *c
	capped.options = nil
	for _, option := range c.options {
		option.resizes = slices.Clone(option.resizes)
		if to := &option.resizes[0].to; limit > 0 && to.request <= limit {
			to.limit = min(to.limit, limit)
		}
		capped.offer(option)
	}
	return capped
}
