package advice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
)

// overtaken returns the proposals whose resize in place may find its room taken, by rollouts that are printed before it and still run.
// It allows for the worst: every new pod has been made, and no old one has gone.
func (a *Advisor) overtaken(s *settlement) map[*proposal]bool {
	late := map[*proposal]bool{}
	busy := a.newRoom()
	full := map[string]bool{}
	rolling := map[*proposal]bool{}
	for _, p := range s.rolling {
		rolling[p] = true
	}
	for _, p := range s.proposals {
		namespace := p.workload.subject.Namespace
		if p.inPlace != nil && p.limited == "" && p.accepted() {
			late[p] = full[namespace] || !a.grants(p.inPlace, p.edit(), busy) || !rolling[p] && a.mayFill(s, p)
		}
		if !rolling[p] || len(a.policies().Quotas) == 0 {
			continue
		}
		cost := admission.PodComputeUsage(p.edit().onPod(a.modelOf(p.workload)))
		for range p.workload.running() {
			full[namespace] = full[namespace] || busy.quotas.Charge(namespace, cost) != ""
		}
	}
	return late
}

// mayFill reports whether new pods may leave a bare pod's node too little for its resize.
func (a *Advisor) mayFill(s *settlement, p *proposal) bool {
	if s.proof == nil {
		return false
	}
	pod := p.inPlace
	for _, story := range s.proof.stories {
		free := a.freeOn(pod.Node, s.room)
		for _, move := range story.Moves {
			if move.Arrives && move.Pod.Node == pod.Node {
				free -= move.Pod.Spec.Reserves(corev1.ResourceMemory)
			}
		}
		if free < 0 {
			return true
		}
	}
	return false
}

// keepResizesSure withdraws a resize that is only on offer if it may be overtaken. One that is a pod's only change goes first.
func (a *Advisor) keepResizesSure(s *settlement) {
	late := a.overtaken(s)
	var first, rest []*proposal
	for _, p := range s.proposals {
		if late[p] && p.workload.rolls() {
			p.inPlace = nil
		}
		if late[p] && p.inPlace != nil {
			first = append(first, p)
		} else {
			rest = append(rest, p)
		}
	}
	copy(s.proposals, slices.Concat(first, rest))
}
