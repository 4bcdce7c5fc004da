package advice

import (
	"cmp"
	"math"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// healthyUse returns the highest usage of a container in the replicas other than the probable cause.
func (a *Advisor) healthyUse(w *workload, container string) (most int64) {
	for _, pod := range w.running() {
		if pod.Ref() != snapshot.Ref(w.cause.probableCause.Ref()) {
			most = max(most, a.useOf(pod, container))
		}
	}
	return most
}

// leakLimit returns a limit that fits the node once the container has restarted, and that is above both the healthy peak and the usage of the
// other replicas. It returns zero if there is no such limit.
func (a *Advisor) leakLimit(w *workload, container string, request int64, room spare) int64 {
	if !w.canRollOut() || room.node == "" {
		return 0
	}
	return room.choose(math.MaxInt64, max(minimalRequest(a.healthyUse(w, container)), request, leastMargin, w.growth.leastLimit()))
}

// leakHint mentions leakLimit in a sentence. It is used where a command would lower an existing limit or undo another command.
func (a *Advisor) leakHint(w *workload, container string, request int64, room spare) message.Message {
	limit := a.leakLimit(w, container, request, room)
	if limit == 0 {
		return message.Message{}
	}
	return message.AdviceLeakLimitHint(limit)
}

// proposeIfALeak proposes a limit below the current usage, for a growing workload that no longer fits its node. It returns nil if no limit
// fits.
func (a *Advisor) proposeIfALeak(p *proposal, c *snapshot.Container, room spare) *proposal {
	limit := a.leakLimit(p.workload, c.Name, c.Requests.Memory, room)
	if limit == 0 {
		return nil
	}
	leak := &proposal{workload: p.workload, reason: p.reason, sizing: p.sizing, limited: c.Name}
	a.offerLimits(leak, unchanged(c, a.healthyUse(p.workload, c.Name)), limit)
	return leak
}

// orIfALeak returns the alternative proposal for a leak if there is one, and otherwise p.
func (p *proposal) orIfALeak() *proposal { return cmp.Or(p.ifALeak, p) }

// selectLeakLimits simulates the limit for a leak only for the most urgent workload. The user decides whether to apply each such limit, so
// with several limits every combination would have to be simulated.
func (a *Advisor) selectLeakLimits(s *selection) {
	leaking := slices.DeleteFunc(slices.Clone(s.proposals), func(p *proposal) bool { return p.ifALeak == nil })
	for i, p := range leaking {
		if i == 0 && a.seesAllOf(p.workload) {
			a.selectLeakLimit(*s, p)
			continue
		}
		p.ifALeak.options = nil
		p.ifALeak.held = message.AdviceLeakLimitNotTried(a.planCommand(p.workload))
	}
}

// selectLeakLimit simulates the limit on a copy of the selection, so that the plan is valid both with and without this limit.
func (a *Advisor) selectLeakLimit(s selection, p *proposal) {
	leak := p.ifALeak
	wanted := leak.edit().resizes[0].to.limit
	s.proposals = slices.Clone(s.proposals)
	s.proposals[slices.Index(s.proposals, p)] = leak
	a.followFirstStep(&s, leak)
	a.accept(&s, []*proposal{leak})
	if !leak.accepted() {
		leak.held = message.AdviceLeakLimitRejected(wanted, leak.rejection.reason)
		if len(s.rolling) > 0 || a.snap.Excerpt != nil {
			leak.held = message.Paragraph(leak.held, message.AdviceLeakLimitTryAlone(a.planCommand(p.workload)))
		}
		return
	}
	a.refit(&s, []*proposal{leak})
	a.noteSimulation(&s, []*proposal{leak})
	if node := a.tightestFor(leak, a.placements(&s)); node != p.workload.cause.node {
		leak.cautions = append(leak.cautions, message.AdviceLimitSizedForNode(node))
	}
}

// tightestFor returns the node that has the least memory for a growing workload, in any of the placements.
func (a *Advisor) tightestFor(p *proposal, placements []*placement) string {
	least := a.spareFor(p.workload, p.limited, a.baseline())
	for _, in := range placements {
		if here := a.spareFor(p.workload, p.limited, in); here.node != "" && here.each(0) < least.each(0) {
			least = here
		}
	}
	return least.node
}

// followFirstStep keeps the options that delete the pod if the first step deletes it, and otherwise the options that do not.
func (a *Advisor) followFirstStep(s *selection, leak *proposal) {
	pod := a.podWorthDeleting(leak.workload)
	deletes := pod != nil && s.urgent() == leak && !pod.Resizing() && a.canDelete(s.simulator, pod)
	leak.options = slices.DeleteFunc(leak.options, func(e edit) bool { return (e.podToDelete != nil) != deletes })
}
