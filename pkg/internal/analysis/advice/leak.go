package advice

import (
	"cmp"
	"math"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// healthyUse returns the most that a container uses in the replicas that are not blamed.
func (a *Advisor) healthyUse(w *workload, container string) (most int64) {
	for _, pod := range w.running() {
		if pod.Ref() != snapshot.Ref(w.blame.culprit.Ref()) {
			most = max(most, a.useOf(pod, container))
		}
	}
	return most
}

// leakLimit returns the limit that a node could hold if the container started afresh, and that is above
// its healthy peak and its other replicas' usage. It returns zero if there is none.
func (a *Advisor) leakLimit(w *workload, container string, request int64, room spare) int64 {
	if !w.rolls() || room.node == "" {
		return 0
	}
	return room.choose(math.MaxInt64, max(snug(a.healthyUse(w, container)), request, leastMargin, w.growth.leastLimit()))
}

// leakHint gives that limit in words, where a command would lower a limit or undo another command.
func (a *Advisor) leakHint(w *workload, container string, request int64, room spare) message.Message {
	limit := a.leakLimit(w, container, request, room)
	if limit == 0 {
		return message.Message{}
	}
	return message.AdviceLeakLimitHint(limit)
}

// proposeIfALeak is for a culprit that has outgrown its node. It returns nil if no limit would do.
func (a *Advisor) proposeIfALeak(p *proposal, c *snapshot.Container, room spare) *proposal {
	limit := a.leakLimit(p.workload, c.Name, c.Requests.Memory, room)
	if limit == 0 {
		return nil
	}
	leak := &proposal{workload: p.workload, reason: p.reason, sizing: p.sizing, limited: c.Name}
	a.offerLimits(leak, unchanged(c, a.healthyUse(p.workload, c.Name)), limit)
	return leak
}

// orIfALeak returns the proposal that has a culprit's limit.
func (p *proposal) orIfALeak() *proposal { return cmp.Or(p.ifALeak, p) }

// settleLeaks tries only the most urgent. Each is the reader's own choice, and two would have to hold in every mix.
func (a *Advisor) settleLeaks(s *settlement) {
	leaking := slices.DeleteFunc(slices.Clone(s.proposals), func(p *proposal) bool { return p.ifALeak == nil })
	for i, p := range leaking {
		if i == 0 && a.seesAllOf(p.workload) {
			a.settleLeak(*s, p)
			continue
		}
		p.ifALeak.options = nil
		p.ifALeak.held = message.AdviceLeakLimitNotTried(a.planCommand(p.workload))
	}
}

// settleLeak proves the limit on a copy of the settlement, which then holds with it and without.
func (a *Advisor) settleLeak(s settlement, p *proposal) {
	leak := p.ifALeak
	wanted := leak.edit().resizes[0].to.limit
	s.proposals = slices.Clone(s.proposals)
	s.proposals[slices.Index(s.proposals, p)] = leak
	a.followFirstStep(&s, leak)
	a.admit(&s, []*proposal{leak})
	if !leak.accepted() {
		leak.held = message.AdviceLeakLimitRejected(wanted, leak.setback.reason)
		if len(s.rolling) > 0 || a.snap.Excerpt != nil {
			leak.held = message.Paragraph(leak.held, message.AdviceLeakLimitTryAlone(a.planCommand(p.workload)))
		}
		return
	}
	a.refit(&s, []*proposal{leak})
	a.noteProof(&s, []*proposal{leak})
	if node := a.tightestFor(leak, a.worlds(&s)); node != p.workload.blame.node {
		leak.cautions = append(leak.cautions, message.AdviceLimitSizedForNode(node))
	}
}

// tightestFor returns the node that can give a culprit least, in any of the worlds.
func (a *Advisor) tightestFor(p *proposal, worlds []*world) string {
	least := a.spareFor(p.workload, p.limited, a.baseline())
	for _, in := range worlds {
		if here := a.spareFor(p.workload, p.limited, in); here.node != "" && here.each(0) < least.each(0) {
			least = here
		}
	}
	return least.node
}

// followFirstStep keeps the options that restart the pod only if the step that buys time would.
func (a *Advisor) followFirstStep(s *settlement, leak *proposal) {
	pod := a.worthRestarting(leak.workload)
	restarts := pod != nil && s.urgent() == leak && !pod.Resizing() && a.canRestart(s.stage, pod)
	leak.options = slices.DeleteFunc(leak.options, func(e edit) bool { return (e.restart != nil) != restarts })
}
