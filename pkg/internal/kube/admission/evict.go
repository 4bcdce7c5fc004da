package admission

import (
	policyv1 "k8s.io/api/policy/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// BudgetStatus is the current status of a PodDisruptionBudget.
type BudgetStatus struct {
	Budget                           *snapshot.DisruptionBudget
	Allowed, Healthy, DesiredHealthy int32
}

// EvictionRefusal returns why the Eviction API would refuse to evict a running pod that these PodDisruptionBudgets select, or "".
// It mirrors pod/storage.EvictionREST. Do not call it for a Pending pod, for which upstream ignores PodDisruptionBudgets.
func EvictionRefusal(ready bool, budgets []BudgetStatus) string {
	if len(budgets) == 0 {
		return ""
	}
	if len(budgets) > 1 {
		return "more than one PodDisruptionBudget selects the pod: " + budgets[0].Budget.Name + " and " + budgets[1].Budget.Name
	}
	status := budgets[0]
	met := status.DesiredHealthy > 0 && status.Healthy >= status.DesiredHealthy
	evictsUnready := met || status.Budget.UnhealthyPolicy == policyv1.AlwaysAllow
	if status.Allowed > 0 || !ready && evictsUnready {
		return ""
	}
	return "PodDisruptionBudget " + status.Budget.Name + " allows no more disruptions"
}
