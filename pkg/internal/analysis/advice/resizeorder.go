package advice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
)

// resizesAtRisk returns the decisions whose in-place resize may fail, because rollouts that are printed earlier may still be running and take
// the memory. It assumes the worst case: every new pod has been created, and no old pod is gone yet.
func (a *Advisor) resizesAtRisk(s *selection) map[*decision]bool {
	atRisk := map[*decision]bool{}
	busy := a.newResizeLedger()
	full := map[string]bool{}
	rolling := map[*decision]bool{}
	for _, p := range s.rolling {
		rolling[p] = true
	}
	for _, p := range s.decisions {
		namespace := p.workload.subject.Namespace
		if p.inPlace != nil && p.limited == "" && p.accepted() {
			atRisk[p] = full[namespace] || !a.tryResize(p.inPlace, p.edit(), busy) || !rolling[p] && a.mayFill(s, p)
		}
		if !rolling[p] || len(a.policies().Quotas) == 0 {
			continue
		}
		cost := admission.PodComputeUsage(p.edit().onPod(a.templatePod(p.workload)))
		for range p.workload.running() {
			full[namespace] = full[namespace] || busy.quotas.Charge(namespace, cost) != ""
		}
	}
	return atRisk
}

// mayFill reports whether new pods may leave too little memory on a standalone pod's node for its resize.
func (a *Advisor) mayFill(s *selection, p *decision) bool {
	if s.lastSuccess == nil {
		return false
	}
	pod := p.inPlace
	for _, result := range s.lastSuccess.results {
		free := a.freeOn(pod.Node, s.ledger)
		for _, move := range result.Moves {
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

// protectResizes handles the resizes that are at risk. It withdraws an optional resize, and moves a resize that is a pod's only change to the
// start of the plan.
func (a *Advisor) protectResizes(s *selection) {
	atRisk := a.resizesAtRisk(s)
	var first, rest []*decision
	for _, p := range s.decisions {
		if atRisk[p] && p.workload.canRollOut() {
			p.inPlace = nil
		}
		if atRisk[p] && p.inPlace != nil {
			first = append(first, p)
		} else {
			rest = append(rest, p)
		}
	}
	copy(s.decisions, slices.Concat(first, rest))
}
