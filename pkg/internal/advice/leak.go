package advice

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// leakLimit returns the limit that the node could hold if the container started afresh, or zero.
func (s spare) leakLimit(w *workload, request int64) int64 {
	limit := roundDown(s.each(s.warn), 0)
	if limit < max(request, leastMargin) || !w.rolls() {
		return 0
	}
	return limit
}

// leakHint gives that limit in words, where a command would lower a limit or undo another command.
func (s spare) leakHint(w *workload, request int64) string {
	limit := s.leakLimit(w, request)
	if limit == 0 {
		return ""
	}
	return ". If that is a leak, a limit of " + units.Exact(limit) + " restarts it and holds it"
}

// proposeIfALeak is for a culprit that has outgrown its node. It returns nil if no limit would do.
func (a *Advisor) proposeIfALeak(p *proposal, c *snapshot.Container, room spare) *proposal {
	limit := room.leakLimit(p.workload, c.Requests.Memory)
	if limit == 0 {
		return nil
	}
	leak := &proposal{workload: p.workload, reason: p.reason, sizing: p.sizing, limited: p.limited}
	a.offerLimits(leak, unchanged(c, 0), limit)
	return leak
}

// orIfALeak returns the proposal that has a culprit's limit.
func (p *proposal) orIfALeak() *proposal { return cmp.Or(p.ifALeak, p) }

// settleLeaks proves the limits for leaks on top of a settlement, which then holds with them and without.
func (a *Advisor) settleLeaks(s *settlement) {
	with := *s
	with.proposals = nil
	var leaks, unseen []*proposal
	for _, p := range s.proposals {
		with.proposals = append(with.proposals, p.orIfALeak())
		switch {
		case p.ifALeak == nil:
		case a.seesAllOf(p.workload):
			a.followFirstStep(s, p.ifALeak)
			leaks = append(leaks, p.ifALeak)
		default:
			unseen = append(unseen, p.ifALeak)
		}
	}
	a.admit(&with, leaks)
	a.settleUnseen(unseen)
	a.refit(&with, leaks)
	a.noteProof(&with, with.limitedAmong(leaks))
}

// followFirstStep keeps the options that restart the pod only if the step that buys time does.
func (a *Advisor) followFirstStep(s *settlement, leak *proposal) {
	pod := a.worthRestarting(leak.workload)
	restarts := pod != nil && !pod.Resizing() && a.canRestart(s.stage, pod)
	leak.options = slices.DeleteFunc(leak.options, func(e edit) bool { return (e.restart != nil) != restarts })
}
