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

// This file is about a probable cause whose growth has not been measured. It may be large and healthy, so it gets no limit.
// It may also be a leak, and then a larger request would have its neighbours evicted before it. So its request
// is raised last, and only if every neighbour is within its own.

func (w *workload) mayBeALeak() bool { return w.blame != nil && w.growth == nil }

// proposeForUnproven returns the ordinary proposal for the workload, or one that says why it is left alone.
func (a *Advisor) proposeForUnproven(w *workload) *proposal {
	p := a.proposeForVictim(w)
	wasSeenGrowing := !w.blame.culprit.Weak && !a.isAtHealthyLevel(w)
	switch {
	case p == nil, p.options != nil && wasSeenGrowing:
		return &proposal{workload: w, held: a.whyUnproven(w)}
	case p.options != nil:
		p.reason = message.AdviceRaisedLast(w.blame.node)
	}
	return p
}

// isAtHealthyLevel reports whether the workload's curves have a healthy peak that covers what it uses now.
func (a *Advisor) isAtHealthyLevel(w *workload) bool {
	main := w.mainContainer(a.modelOf(w), a.wholeUsage(w))
	return main != nil && w.healthyPeaks[main.Name] > 0 && !growth.IsHigher(a.presentUse(w, main.Name), w.healthyPeaks[main.Name])
}

// whyUnproven says what the evidence shows, and what it cannot show.
func (a *Advisor) whyUnproven(w *workload) message.Message {
	cause := w.probableCause()
	container := w.mainContainer(a.modelOf(w), a.wholeUsage(w))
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

// admitUnproven adds the requests that leave no neighbour over its own. Each one that is withdrawn can uncover another.
func (a *Advisor) admitUnproven(s *settlement, candidates []*proposal) {
	for len(candidates) > 0 {
		trial := *s
		for _, p := range candidates {
			p.chosen = 0
		}
		a.admit(&trial, candidates)
		worlds, changed := a.worlds(&trial), trial.changed()
		kept := slices.DeleteFunc(slices.Clone(candidates), func(p *proposal) bool {
			if !p.accepted() {
				a.leaveAlone(p, message.AdviceLargerRequestRejected(p.setback.reason))
				return true
			}
			return a.withdrawIfUncovered(p, worlds, changed)
		})
		if len(kept) == len(candidates) {
			*s = trial
			return
		}
		candidates = kept
	}
}

// withdrawIfUncovered reports whether it withdrew a request because some neighbour would then be evicted first.
func (a *Advisor) withdrawIfUncovered(p *proposal, worlds []*world, changed map[*workload]*proposal) bool {
	for _, in := range worlds {
		for _, node := range in.nodesOf(p.workload) {
			if !a.view(node).PodsKnown {
				a.leaveAlone(p, message.AdviceNeighboursUnknown(node))
				return true
			}
			for _, r := range in.residents(node) {
				if r.workload != p.workload && r.workload.growth == nil && !a.isCovered(r, node, changed[r.workload]) {
					a.leaveAlone(p, message.AdviceNeighbourEvictedFirst(r.workload.subject))
					return true
				}
			}
		}
	}
	return false
}

// isCovered reports whether a pod is never evicted, or is known to stay within its request. The proposal for it may be nil.
func (a *Advisor) isCovered(r resident, node string, p *proposal) bool {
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
	used := max(r.usage, a.wholeUsage(r.workload).pod)
	return used <= eviction.PodRequest(pod, corev1.ResourceMemory, a.view(node).Rules).Total
}

func (a *Advisor) leaveAlone(p *proposal, why message.Message) {
	*p = proposal{workload: p.workload, held: message.Paragraph(a.whyUnproven(p.workload), why)}
}
