package scheduling

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Budget is a PodDisruptionBudget. Allowed starts as status.disruptionsAllowed, and the simulated disruption controller updates it.
type Budget struct {
	Facts   *snapshot.DisruptionBudget
	Allowed int32

	selector labels.Selector
}

func (c *Cluster) addBudget(facts *snapshot.DisruptionBudget) {
	b := &Budget{Facts: facts, Allowed: facts.Allowed, selector: selectorOf(facts.Selector)}
	c.Budgets = append(c.Budgets, b)
	c.budgetIndex.add(anchorsOf(facts.Namespace, b.selector), b)
}

// BudgetsOf returns the PodDisruptionBudgets that select a pod.
func (c *Cluster) BudgetsOf(p *PodInfo) []*Budget {
	if p.budgets != nil || len(c.Budgets) == 0 {
		return p.budgets
	}
	p.budgets = []*Budget{}
	for _, b := range c.budgetIndex.candidates(p.Pod) {
		if b.selector.Matches(p.Pod.Labels) {
			p.budgets = append(p.budgets, b)
		}
	}
	return p.budgets
}

// splitByBudgetViolation mirrors filterPodsWithPDBViolation.
// It finds the pods that would violate a PodDisruptionBudget if all were deleted in this order.
func (c *Cluster) splitByBudgetViolation(pods []*PodInfo) (violating, nonViolating []*PodInfo) {
	if len(c.Budgets) == 0 {
		return nil, pods
	}
	nonViolating = make([]*PodInfo, 0, len(pods))
	charged := make([]*Budget, 0, len(pods)) // A node has few pods, so a slice is faster than a map.
	for _, p := range pods {
		violates := false
		for _, b := range c.BudgetsOf(p) {
			if b.chargesPreemptionOf(p.Pod) {
				violates = violates || occurrences(charged, b) >= b.Allowed
				charged = append(charged, b)
			}
		}
		if violates {
			violating = append(violating, p)
		} else {
			nonViolating = append(nonViolating, p)
		}
	}
	return violating, nonViolating
}

func occurrences(budgets []*Budget, wanted *Budget) (count int32) {
	for _, b := range budgets {
		if b == wanted {
			count++
		}
	}
	return count
}

// chargesPreemptionOf reports whether preempting a selected pod counts against the PodDisruptionBudget.
// Unlike the Eviction API, the scheduler ignores an empty selector, and pods without labels.
func (b *Budget) chargesPreemptionOf(pod *snapshot.Pod) bool {
	if b.selector.Empty() || len(pod.Labels) == 0 {
		return false
	}
	_, alreadyCounted := b.Facts.Disrupted[pod.Name]
	return !alreadyCounted
}
