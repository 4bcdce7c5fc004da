package admission

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// EvictionRefusal says why the Eviction API would refuse to evict a pod that these budgets cover, or
// returns "". It mirrors pod/storage.EvictionREST.
func EvictionRefusal(pod *snapshot.Pod, budgets []snapshot.Budget) string {
	if len(budgets) == 0 || pod.Phase == corev1.PodPending || pod.Terminating() {
		return ""
	}
	if len(budgets) > 1 {
		return "two budgets cover it, " + budgets[0].Name + " and " + budgets[1].Name
	}
	budget := budgets[0]
	evictsUnready := !pod.Ready && budget.SparesUnready
	if budget.Allowed > 0 || evictsUnready {
		return ""
	}
	return "budget " + budget.Name + " allows no more disruptions"
}
