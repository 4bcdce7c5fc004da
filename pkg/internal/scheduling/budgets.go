package scheduling

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// budget is a PodDisruptionBudget, whose Allowed falls as a what-if disrupts pods.
type budget struct {
	pdb      snapshot.Budget
	selector labels.Selector
}

func newBudgets(pdbs []snapshot.Budget) []budget {
	var budgets []budget
	for _, pdb := range pdbs {
		budgets = append(budgets, budget{pdb: pdb, selector: selectorOf(pdb.Selector)})
	}
	return budgets
}

func (b *budget) covers(pod *snapshot.Pod) bool {
	return b.pdb.Namespace == pod.Namespace && b.selector.Matches(pod.Labels)
}

// BudgetsOf returns the budgets that cover a pod, with the disruptions that they still allow.
func (c *Cluster) BudgetsOf(pod *snapshot.Pod) []snapshot.Budget {
	var covering []snapshot.Budget
	for i := range c.budgets {
		if c.budgets[i].covers(pod) {
			covering = append(covering, c.budgets[i].pdb)
		}
	}
	return covering
}

// SpendBudgets takes one disruption from each budget that covers the pod.
func (c *Cluster) SpendBudgets(pod *snapshot.Pod) {
	for i := range c.budgets {
		b := &c.budgets[i]
		if b.covers(pod) {
			b.pdb.Allowed = max(b.pdb.Allowed-1, 0)
		}
	}
}

// splitByBudgetViolation mirrors filterPodsWithPDBViolation: if the pods went in this order, which would break a budget?
func (c *Cluster) splitByBudgetViolation(pods []*PodInfo) (violating, nonViolating []*PodInfo) {
	spent := map[*budget]int32{}
	for _, p := range pods {
		violates := false
		for i := range c.budgets {
			b := &c.budgets[i]
			if !b.covers(p.Pod) || !b.chargesPreemptionOf(p.Pod) {
				continue
			}
			spent[b]++
			if spent[b] > b.pdb.Allowed {
				violates = true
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

// chargesPreemptionOf holds the scheduler's exceptions for a pod that the budget covers. Unlike the
// Eviction API, it takes an empty selector to match nothing, and nothing to match a pod without labels.
func (b *budget) chargesPreemptionOf(pod *snapshot.Pod) bool {
	if b.selector.Empty() || len(pod.Labels) == 0 {
		return false
	}
	_, alreadyCounted := b.pdb.Disrupted[pod.Name]
	return !alreadyCounted
}
