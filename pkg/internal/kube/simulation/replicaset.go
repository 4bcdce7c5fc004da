package simulation

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// syncReplicaSet mirrors replicaset.manageReplicas.
func (r *run) syncReplicaSet(w *workload, rev *revision, replicas int) {
	if rev == nil {
		return
	}
	for rev.active < replicas {
		if !r.create(w, rev, "") {
			return
		}
	}
	if rev.active > replicas {
		for _, p := range r.podsToDelete(w, rev, rev.active-replicas) {
			r.delete(p, ByController)
		}
	}
}

// podsToDelete mirrors replicaset.getPodsToDelete.
func (r *run) podsToDelete(w *workload, rev *revision, count int) []*pod {
	var own []*pod
	onNode := map[string]int{}
	for _, p := range w.pods {
		if !p.active() {
			continue
		}
		onNode[p.node]++
		if p.revision == rev {
			own = append(own, p)
		}
	}
	now := r.clock()
	// The user may apply a plan much later, when the pods' ages give a different order. So some random runs ignore age.
	anyAge := r.sampled && r.withProbability(60)
	if anyAge {
		own = maybeShuffled(r, own)
	}
	// ActivePodsWithRanks.Less
	goesFirst := func(a, b *pod) int {
		specA, specB := a.info.Pod, b.info.Pod
		order := cmp.Or(
			cmp.Compare(a.state, b.state),
			cmp.Compare(specA.DeletionCost, specB.DeletionCost),
			cmp.Compare(onNode[b.node], onNode[a.node]),
		)
		if order != 0 || anyAge {
			return order
		}
		if a.state == Ready && !a.readySince.Equal(b.readySince) {
			return newerFirst(now.Sub(a.readySince), now.Sub(b.readySince), specA, specB)
		}
		if order := cmp.Compare(mostRestarts(specB), mostRestarts(specA)); order != 0 || specA.Created.Equal(specB.Created) {
			return order
		}
		return newerFirst(now.Sub(specA.Created), now.Sub(specB.Created), specA, specB)
	}
	if count == 1 {
		return []*pod{slices.MinFunc(own, goesFirst)}
	}
	slices.SortStableFunc(own, goesFirst)
	return own[:count]
}

// newerFirst mirrors logarithmicRankDiff: between ages of the same order of magnitude, the UID decides.
func newerFirst(ageA, ageB time.Duration, a, b *snapshot.Pod) int {
	magnitude := func(age time.Duration) int { return bits.Len64(uint64(max(age, 0))) }
	return cmp.Or(cmp.Compare(magnitude(ageA), magnitude(ageB)), cmp.Compare(a.UID, b.UID))
}

func mostRestarts(pod *snapshot.Pod) (most int32) {
	for i := range pod.Containers {
		most = max(most, pod.Containers[i].Restarts)
	}
	return most
}
