package nodeview

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// NewPod is a pod that a simulation creates.
type NewPod struct {
	Spec *snapshot.Pod
	// Observed is what the pods that it replaces or joins use now. It is zero if that is unknown.
	Observed int64
	// NewVersion is true if the pod comes from the user's manifests, and so may behave differently from those pods.
	NewVersion bool
}

// ExpectedUsage is the one model of how much memory a new pod uses. The same program uses what it does today.
// A new version may need all that it requests, and cannot use more than its limit.
func (p NewPod) ExpectedUsage() int64 {
	request := p.Spec.Reserves(corev1.ResourceMemory)
	if p.NewVersion {
		return max(request, min(p.Observed, cmp.Or(eviction.PodLimit(p.Spec), units.MaxAmount)))
	}
	return cmp.Or(p.Observed, request)
}
