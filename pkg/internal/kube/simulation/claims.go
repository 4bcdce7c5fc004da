package simulation

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// createClaim creates a PersistentVolumeClaim unless it exists. It returns a reason if the API server refuses the claim.
func (r *run) createClaim(claim snapshot.Claim, charge func(admission.Usage) string) Reason {
	storage := r.cluster.Storage
	if storage.Claim(claim.Namespace, claim.Name) != nil {
		return Reason{}
	}
	claim = storage.WithDefaultClass(claim)
	refusal := admission.ClaimRefusal(&claim, r.snap.Policies.LimitRanges)
	if refusal == "" {
		refusal = charge(admission.ClaimUsage(&claim))
	}
	if refusal != "" {
		return Reason{Kind: ClaimRefused, Name: claim.Name, Refusal: refusal}
	}
	storage.AddClaim(claim)
	r.queue.capacityFreed()
	return Reason{}
}

// createStatefulClaims mirrors statefulset.createPersistentVolumeClaims.
func (r *run) createStatefulClaims(w *workload, pod *snapshot.Pod) (refusal Reason) {
	if w.spec.Stateful == nil || w.inferred || !r.cluster.Storage.ClaimsKnown() {
		return Reason{}
	}
	for _, claim := range w.spec.Stateful.Claims {
		claim.Namespace = pod.Namespace
		claim.Name += "-" + pod.Name
		refusal = cmp.Or(refusal, r.createClaim(claim, func(usage admission.Usage) string { return r.charge(w, usage) }))
	}
	return refusal
}

// createEphemeralClaims mirrors volume/ephemeral.handleVolume. A claim that is refused leaves its pod Pending.
func (r *run) createEphemeralClaims(w *workload, pod *snapshot.Pod) {
	for _, volume := range pod.Volumes {
		if volume.Source != snapshot.Ephemeral {
			continue
		}
		claim := ptr.Deref(volume.ClaimTemplate, snapshot.Claim{})
		claim.Namespace = pod.Namespace
		claim.Name = volume.Claim
		refusal := r.createClaim(claim, func(usage admission.Usage) string { return r.quotas.Charge(pod.Namespace, usage) })
		w.record.Blocked = cmp.Or(w.record.Blocked, refusal)
	}
}

func (r *run) releaseEphemeralClaims(pod *snapshot.Pod) {
	for _, volume := range pod.Volumes {
		if volume.Source != snapshot.Ephemeral {
			continue
		}
		if info := r.cluster.Storage.Claim(pod.Namespace, volume.Claim); info != nil {
			r.cluster.Storage.RemoveClaim(info)
			r.releaseQuota(pod.Namespace, admission.ClaimUsage(&info.Claim))
		}
	}
}
