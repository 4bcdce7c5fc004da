package simulation

import (
	"cmp"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// syncDeployment mirrors deployment.syncDeployment, and lets the ReplicaSets act after each of its steps.
func (r *run) syncDeployment(w *workload) {
	before := w.sizes()
	switch {
	case w.current == nil: // The new ReplicaSet is unknown, so every ReplicaSet keeps its size.
	case w.spec.Paused || w.isScalingEvent():
		r.scaleDeployment(w)
	case w.spec.Strategy.Type == string(appsv1.RecreateDeploymentStrategyType):
		r.rolloutRecreate(w)
	default:
		r.rolloutRolling(w)
	}
	if w.sizedFor != w.spec || !slices.Equal(before, w.sizes()) {
		r.enqueue(w)
	}
	undo.Set(r.log, &w.sizedFor, w.spec)
	for _, rev := range w.revisions {
		r.syncReplicaSet(w, rev, rev.replicas)
	}
}

func (w *workload) sizes() (sizes []int) {
	for _, rev := range w.revisions {
		sizes = append(sizes, rev.replicas)
	}
	return sizes
}

func (w *workload) sumReplicas() (sum int) {
	for _, rev := range w.revisions {
		sum += rev.replicas
	}
	return sum
}

// activeSets mirrors FilterActiveReplicaSets. The oldest comes first.
func (w *workload) activeSets() []*revision {
	return slices.DeleteFunc(slices.Clone(w.revisions), func(rev *revision) bool { return rev.replicas == 0 })
}

func (w *workload) oldSets() []*revision {
	return slices.DeleteFunc(w.activeSets(), func(rev *revision) bool { return rev == w.current })
}

func (w *workload) isScalingEvent() bool {
	return w.sizedFor.Replicas != w.spec.Replicas && w.sumReplicas() > 0
}

func (r *run) resize(rev *revision, replicas int) { undo.Set(r.log, &rev.replicas, max(replicas, 0)) }

// fenceposts mirrors deployment/util.ResolveFenceposts.
func fenceposts(spec *snapshot.Workload) (maxSurge, maxUnavailable int) {
	if spec.Strategy.Type == string(appsv1.RecreateDeploymentStrategyType) {
		return 0, 0
	}
	quarter := intstr.FromString("25%")
	replicas := replicasOf(spec)
	maxSurge = scaled(spec.Strategy.MaxSurge, quarter, replicas, roundUp)
	maxUnavailable = scaled(spec.Strategy.MaxUnavailable, quarter, replicas, roundDown)
	if maxSurge == 0 && maxUnavailable == 0 {
		maxUnavailable = 1
	}
	return maxSurge, min(maxUnavailable, replicas)
}

// createReplicaSet creates the ReplicaSet of the current template if it is missing. It returns false if a ResourceQuota refuses it.
func (r *run) createReplicaSet(w *workload) bool {
	if w.current.exists {
		return true
	}
	if refusal := r.charge(w, admission.WorkloadUsage(snapshot.KindReplicaSet)); refusal != "" {
		w.record.Blocked = refusedAs(ReplicaSetRefused, refusal)
		return false
	}
	undo.Set(r.log, &w.current.exists, true)
	return true
}

// rolloutRecreate mirrors deployment.rolloutRecreate.
func (r *run) rolloutRecreate(w *workload) {
	for _, old := range w.oldSets() {
		r.resize(old, 0)
	}
	if !w.hasOldPods() && r.createReplicaSet(w) {
		r.resize(w.current, w.replicas())
	}
}

// rolloutRolling mirrors deployment.rolloutRolling. It scales the new ReplicaSet up if it can, and otherwise scales the old ones down.
func (r *run) rolloutRolling(w *workload) {
	if !r.createReplicaSet(w) {
		return
	}
	maxSurge, maxUnavailable := fenceposts(w.spec)
	current := w.current
	roomToSurge := max(w.replicas()+maxSurge-w.sumReplicas(), 0)
	if size := min(current.replicas+roomToSurge, w.replicas()); size != current.replicas {
		r.resize(current, size)
		return
	}

	// reconcileOldReplicaSets
	minAvailable := w.replicas() - maxUnavailable
	maxScaledDown := w.sumReplicas() - minAvailable - (current.replicas - current.ready)
	if maxScaledDown <= 0 {
		return
	}
	// cleanupUnhealthyReplicas
	for _, old := range w.oldSets() {
		unhealthy := min(max(old.replicas-old.ready, 0), maxScaledDown)
		r.resize(old, old.replicas-unhealthy)
		maxScaledDown -= unhealthy
	}
	// scaleDownOldReplicaSetsForRollingUpdate
	spare := max(w.ready-minAvailable, 0)
	for _, old := range w.oldSets() {
		fewer := min(old.replicas, spare)
		r.resize(old, old.replicas-fewer)
		spare -= fewer
	}
}

// scaleDeployment mirrors deployment.scale. Scaling happens before a rollout, so the added pods have the old template.
func (r *run) scaleDeployment(w *workload) {
	active := w.activeSets()
	switch {
	case len(active) == 0:
		for _, rev := range slices.Backward(w.revisions) {
			if rev.exists {
				r.resize(rev, w.replicas())
				return
			}
		}
	case len(active) == 1:
		r.resize(active[0], w.replicas())
	case w.current.replicas == w.replicas() && w.current.ready == w.replicas():
		for _, old := range w.oldSets() {
			r.resize(old, 0)
		}
	case w.spec.Strategy.Type != string(appsv1.RecreateDeploymentStrategyType):
		r.scaleInProportion(w, active)
	}
}

// scaleInProportion mirrors deployment/util.GetReplicaSetProportion.
func (r *run) scaleInProportion(w *workload, active []*revision) {
	toAdd := maxReplicas(w.spec) - w.sumReplicas()
	if toAdd > 0 {
		slices.Reverse(active) // At equal size, the newer ReplicaSet grows first and the older one shrinks first.
	}
	slices.SortStableFunc(active, func(a, b *revision) int { return cmp.Compare(b.replicas, a.replicas) })
	growth := float64(maxReplicas(w.spec)) / float64(max(maxReplicas(w.sizedFor), 1))
	left := toAdd
	for _, rev := range active {
		share := int(math.Round(float64(rev.replicas)*growth)) - rev.replicas
		switch {
		case left == 0:
			share = 0
		case toAdd > 0:
			share = min(share, left)
		default:
			share = max(share, left)
		}
		r.resize(rev, rev.replicas+share)
		left -= share
	}
	r.resize(active[0], active[0].replicas+left)
}

func maxReplicas(spec *snapshot.Workload) int {
	if spec.Replicas == 0 {
		return 0
	}
	maxSurge, _ := fenceposts(spec)
	return replicasOf(spec) + maxSurge
}
