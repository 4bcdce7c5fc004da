package simulation

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
)

// quotaRelease is the usage that a deleted object returns to the ResourceQuotas of its namespace.
type quotaRelease struct {
	namespace string
	usage     admission.Usage
}

// charge adds usage to the ResourceQuotas, or returns their refusal. After a refusal, the controller retries when quota is released.
func (r *run) charge(w *workload, usage admission.Usage) (refusal string) {
	namespace := w.spec.Namespace
	refusal = r.quotas.Charge(namespace, usage)
	if refusal != "" && !slices.Contains(r.awaitQuota[namespace], w) {
		r.awaitQuota[namespace] = append(r.awaitQuota[namespace], w)
	}
	return refusal
}

func (r *run) releaseQuota(namespace string, usage admission.Usage) {
	r.unreleased = append(r.unreleased, quotaRelease{namespace: namespace, usage: usage})
}

// replenish acts as the quota controller. New usage counts at once, but released usage only here.
// A controller that replaces its own pod therefore has no advantage over other controllers that wait for quota.
func (r *run) replenish() (released bool) {
	for _, each := range r.unreleased {
		if !r.quotas.Release(each.namespace, each.usage) {
			continue
		}
		released = true
		for _, w := range maybeShuffled(r, r.awaitQuota[each.namespace]) {
			r.enqueue(w)
		}
		delete(r.awaitQuota, each.namespace)
	}
	r.unreleased = nil
	return released
}
