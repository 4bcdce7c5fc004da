package advice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// This file handles a probable cause whose growth has not been measured. The workload may be large and healthy, so it gets no limit. It may
// also have a leak, and then a larger request would get the other pods evicted first. So its request is raised last, and only if every other
// pod on its nodes is within its request.

func (w *workload) mayBeALeak() bool { return w.cause != nil && w.growth == nil }

// proposeForPossibleLeak returns the ordinary proposal for the workload, or a proposal that says why it is left unchanged.
func (a *Advisor) proposeForPossibleLeak(w *workload) *proposal {
	p := a.proposeWithoutGrowth(w)
	wasSeenGrowing := !w.cause.probableCause.Weak && !a.isAtHealthyLevel(w)
	switch {
	case p == nil, p.options != nil && wasSeenGrowing:
		return &proposal{workload: w, held: a.explainPossibleLeak(w)}
	case p.options != nil:
		p.reason = message.AdviceRaisedLast(w.cause.node)
	}
	return p
}

// isAtHealthyLevel reports whether the workload's curves have a healthy peak that covers what it uses now.
func (a *Advisor) isAtHealthyLevel(w *workload) bool {
	main := w.mainContainer(a.templatePod(w), a.highestUsage(w))
	return main != nil && w.healthyPeaks[main.Name] > 0 && !growth.IsHigher(a.presentUse(w, main.Name), w.healthyPeaks[main.Name])
}

// explainPossibleLeak gives the evidence against the workload, and says why that evidence does not justify a limit.
func (a *Advisor) explainPossibleLeak(w *workload) message.Message {
	cause := w.describeCause()
	container := w.mainContainer(a.templatePod(w), a.highestUsage(w))
	switch {
	case w.healthyPeaks == nil && a.history.Window == 0:
		return message.AdviceNeedsHistory(cause)
	case !a.isAtHealthyLevel(w):
		return message.AdviceNeedsMoreHistory(cause)
	}
	peak := w.healthyPeaks[container.Name]
	noGrowth := message.AdviceNoLastingGrowth(cause, peak)
	if room := a.spareFor(w, container.Name, a.baseline()); room.node != "" && room.each(leastMargin) < peak {
		return message.Paragraph(noGrowth, message.AdvicePeakDoesNotFit(room.node))
	}
	return noGrowth
}

// acceptPossibleLeaks accepts the larger requests that leave no other pod over its request. It repeats until nothing changes, because a
// workload whose request is withdrawn stays over its request, which can rule out another candidate.
func (a *Advisor) acceptPossibleLeaks(s *selection, candidates []*proposal) {
	for len(candidates) > 0 {
		attempt := *s
		for _, p := range candidates {
			p.chosen = 0
		}
		a.accept(&attempt, candidates)
		placements, changed := a.placements(&attempt), attempt.changed()
		kept := slices.DeleteFunc(slices.Clone(candidates), func(p *proposal) bool {
			if !p.accepted() {
				a.leaveAlone(p, message.AdviceLargerRequestRejected(p.rejection.reason))
				return true
			}
			return a.withdrawIfUncovered(p, placements, changed)
		})
		if len(kept) == len(candidates) {
			*s = attempt
			return
		}
		candidates = kept
	}
}

// withdrawIfUncovered withdraws a larger request if another pod would then be evicted first, and reports whether it did.
func (a *Advisor) withdrawIfUncovered(p *proposal, placements []*placement, changed map[*workload]*proposal) bool {
	for _, in := range placements {
		for _, node := range in.nodesOf(p.workload) {
			if !a.view(node).PodsKnown {
				a.leaveAlone(p, message.AdviceNeighboursUnknown(node))
				return true
			}
			for _, r := range in.podsOn(node) {
				if r.workload != p.workload && r.workload.growth == nil && !a.isCovered(r, node, changed[r.workload]) {
					a.leaveAlone(p, message.AdviceNeighbourEvictedFirst(r.workload.subject))
					return true
				}
			}
		}
	}
	return false
}

// isCovered reports whether a pod is never evicted, or is known to stay within its request. p is the proposal for the pod's workload, or nil.
func (a *Advisor) isCovered(r placedPod, node string, p *proposal) bool {
	pod := r.pod
	if p != nil && p.inPlace == pod {
		pod = p.edit().onPod(pod)
	}
	if eviction.Critical(pod) {
		return true
	}
	isPartial := func(replica *snapshot.Pod) bool { return a.sampleOf(replica).ChargeIsPartial }
	if p == nil && !r.arrived && a.sampleOf(pod).Exposure != report.Shielded || slices.ContainsFunc(r.workload.running(), isPartial) {
		return false
	}
	used := max(r.usage, a.highestUsage(r.workload).pod)
	return used <= eviction.PodRequest(pod, corev1.ResourceMemory, a.view(node).Rules).Total
}

func (a *Advisor) leaveAlone(p *proposal, why message.Message) {
	*p = proposal{workload: p.workload, held: message.Paragraph(a.explainPossibleLeak(p.workload), why)}
}
