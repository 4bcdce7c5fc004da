package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// maxUnavailableSince is the first minor version in which a StatefulSet's maxUnavailable is enabled by default.
const maxUnavailableSince = 37

// syncStatefulSet mirrors statefulset.updateStatefulSet.
func (r *run) syncStatefulSet(w *workload) {
	if w.current == nil || w.spec.Stateful == nil {
		return
	}
	replicas, condemned := w.byOrdinal()
	if r.createStatefulPods(w, replicas) && r.deleteCondemned(w, condemned) && !w.inferred {
		r.rollStatefulSet(w, replicas)
	}
}

// byOrdinal returns the pod of each replica, with nil for a missing pod, and the surplus pods with the highest ordinal first.
func (w *workload) byOrdinal() (replicas, condemned []*pod) {
	replicas = make([]*pod, w.replicas())
	for _, p := range w.pods {
		index := p.ordinal - w.firstOrdinal()
		switch {
		case p.state == Gone:
		case index >= 0 && index < len(replicas):
			replicas[index] = p
		default:
			condemned = append(condemned, p)
		}
	}
	slices.SortFunc(condemned, func(a, b *pod) int { return cmp.Compare(b.ordinal, a.ordinal) })
	return replicas, condemned
}

// ordinalOf returns the number that ends a pod's name, or -1.
func ordinalOf(name string) int {
	ordinal, err := strconv.Atoi(name[strings.LastIndex(name, "-")+1:])
	if err != nil {
		return -1
	}
	return ordinal
}

func (w *workload) nameAt(index int) string {
	return fmt.Sprintf("%s-%d", w.spec.Name, index+w.firstOrdinal())
}

// firstOrdinal returns spec.ordinals.start, but at least 0. ordinalOf cannot read a negative ordinal from a name, so such a pod would be
// created again endlessly.
func (w *workload) firstOrdinal() int { return max(int(w.spec.Stateful.FirstOrdinal), 0) }

// createStatefulPods mirrors processReplica. It reports whether the sync continues.
func (r *run) createStatefulPods(w *workload, replicas []*pod) bool {
	ordered := !w.spec.Stateful.Parallel
	w.record.Blocked = Reason{}
	w.record.WaitsForPod = false
	for index, p := range replicas {
		switch {
		case p == nil:
			if !r.create(w, w.revisionAt(index), w.nameAt(index)) {
				return false
			}
			replicas[index] = w.pods[len(w.pods)-1]
			if ordered {
				return false
			}
		case ordered && p.state != Ready:
			w.record.Blocked = Reason{Kind: WaitsForEarlierPod, Name: p.slot}
			w.record.WaitsForPod = true
			return false
		}
	}
	return true
}

// revisionAt mirrors newVersionedStatefulSetPod.
func (w *workload) revisionAt(index int) *revision {
	if deleted := w.record.unreplacedAt(w.nameAt(index)); w.inferred && deleted != nil {
		return deleted.revision
	}
	if index < int(w.spec.Strategy.Partition) {
		return w.stable
	}
	return w.current
}

// deleteCondemned mirrors processCondemned. It reports whether the sync continues.
func (r *run) deleteCondemned(w *workload, condemned []*pod) bool {
	if len(condemned) == 0 {
		return true
	}
	if w.spec.Stateful.Parallel {
		for _, p := range condemned {
			r.delete(p, ByController)
		}
		return true
	}
	unready := func(p *pod) bool { return p.state != Ready }
	if highest := condemned[0]; highest.state == Ready || !slices.ContainsFunc(condemned[1:], unready) {
		r.delete(highest, ByController)
	}
	return false
}

// rollStatefulSet replaces pods from the highest ordinal down to the partition.
func (r *run) rollStatefulSet(w *workload, replicas []*pod) {
	if w.spec.Strategy.Type == string(appsv1.OnDeleteStatefulSetStrategyType) {
		return
	}
	mayDelete := 1
	if w.spec.Strategy.MaxUnavailable != nil {
		// updateStatefulSetAfterInvariantEstablished
		mayDelete = max(scaled(w.spec.Strategy.MaxUnavailable, intstr.FromInt32(1), len(replicas), roundDown), 1)
		for _, p := range replicas {
			mayDelete -= oneIf(p.state != Ready)
		}
	}
	for index := len(replicas) - 1; index >= max(int(w.spec.Strategy.Partition), 0) && mayDelete > 0; index-- {
		p := replicas[index]
		switch {
		case p.revision != w.current && p.active():
			r.delete(p, ByController)
			mayDelete--
		case p.state != Ready && w.spec.Strategy.MaxUnavailable == nil:
			return
		}
	}
}

// missingOrdinals names the pods that are absent, or have yet to be replaced.
func (w *workload) missingOrdinals() (names []string) {
	if w.spec.Stateful == nil {
		return nil
	}
	rolls := w.spec.Strategy.Type != string(appsv1.OnDeleteStatefulSetStrategyType)
	replicas, _ := w.byOrdinal()
	for index, p := range replicas {
		if p == nil || !p.active() || rolls && p.revision != w.current && index >= int(w.spec.Strategy.Partition) {
			names = append(names, w.nameAt(index))
		}
	}
	return names
}

// setIdentity mirrors statefulset.initIdentity and updateStorage.
func (w *workload) setIdentity(pod *snapshot.Pod) {
	pod.Labels = labels.Merge(pod.Labels, labels.Set{
		appsv1.StatefulSetPodNameLabel: pod.Name,
		appsv1.PodIndexLabel:           strconv.Itoa(ordinalOf(pod.Name)),
	})
	for _, claim := range w.spec.Stateful.Claims {
		pod.Volumes = slices.DeleteFunc(pod.Volumes, func(volume snapshot.Volume) bool { return volume.Name == claim.Name })
		pod.Volumes = append(pod.Volumes, snapshot.Volume{Name: claim.Name, Source: snapshot.FromClaim, Claim: claim.Name + "-" + pod.Name})
	}
}

// inferStateful derives a StatefulSet's ordinals and volumeClaimTemplates from its pods.
func inferStateful(spec *snapshot.Workload, pods []*pod) {
	spec.Stateful = &snapshot.Stateful{}
	if len(pods) == 0 {
		return
	}
	byOrdinal := func(a, b *pod) int { return cmp.Compare(a.ordinal, b.ordinal) }
	lowest := slices.MinFunc(pods, byOrdinal)
	spec.Stateful.FirstOrdinal = int32(max(lowest.ordinal, 0))
	spec.Replicas = int32(slices.MaxFunc(pods, byOrdinal).ordinal+1) - spec.Stateful.FirstOrdinal
	for _, volume := range lowest.info.Pod.Volumes {
		if volume.Claim == volume.Name+"-"+lowest.slot {
			spec.Stateful.Claims = append(spec.Stateful.Claims, snapshot.Claim{Name: volume.Name})
		}
	}
}
