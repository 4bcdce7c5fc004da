package simulation

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
)

// release is what a deleted object gives back to the quotas of its namespace.
type release struct {
	namespace string
	usage     admission.Usage
}

// charge asks the quotas. A controller that is refused tries again whenever something is released.
func (r *run) charge(w *workload, usage admission.Usage) (refusal string) {
	namespace := w.spec.Namespace
	refusal = r.quotas.Charge(namespace, usage)
	if refusal != "" && !slices.Contains(r.awaitQuota[namespace], w) {
		r.awaitQuota[namespace] = append(r.awaitQuota[namespace], w)
	}
	return refusal
}

func (r *run) release(namespace string, usage admission.Usage) {
	r.unreleased = append(r.unreleased, release{namespace: namespace, usage: usage})
}

// replenish is the quota controller's turn. A charge counts at once, but a release only now, so a
// controller that replaces its own pod has no head start on the others that are waiting.
func (r *run) replenish() (released bool) {
	for _, each := range r.unreleased {
		if !r.quotas.Release(each.namespace, each.usage) {
			continue
		}
		released = true
		for _, w := range mixed(r, r.awaitQuota[each.namespace]) {
			r.wake(w)
		}
		delete(r.awaitQuota, each.namespace)
	}
	r.unreleased = nil
	return released
}
