package simulation

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// pdbStatus is the disruption controller's status of a PodDisruptionBudget. It starts from the status in the snapshot and is not
// recomputed, because that status can depend on data that the snapshot lacks, such as the scale of a custom resource.
type pdbStatus struct {
	healthy, desired, expected int
	// spareHealthy is the number of pods that may be disrupted. It is negative while too few pods are healthy.
	spareHealthy int
}

func (c *ControlPlane) loadPDBs() {
	c.pdbs = make(map[*scheduling.Budget]*pdbStatus, len(c.cluster.Budgets))
	fromManifests := sets.New[snapshot.Ref]()
	for _, facts := range c.manifestPolicies.Budgets {
		fromManifests.Insert(snapshot.Ref{Namespace: facts.Namespace, Name: facts.Name})
	}
	fresh := map[*scheduling.Budget]sets.Set[*workload]{}
	for _, b := range c.cluster.Budgets {
		facts := b.Facts
		status := &pdbStatus{healthy: int(facts.Healthy), desired: int(facts.DesiredHealthy), expected: int(facts.Expected)}
		status.spareHealthy = cmp.Or(int(facts.Allowed), min(status.healthy-status.desired, 0))
		c.pdbs[b] = status
		if fromManifests.Has(snapshot.Ref{Namespace: facts.Namespace, Name: facts.Name}) {
			*status = pdbStatus{}
			fresh[b] = sets.New[*workload]()
		}
	}
	if len(fresh) > 0 {
		c.computeNewPDBStatuses(fresh)
	}
}

// computeNewPDBStatuses mirrors disruption.trySync, for the PodDisruptionBudgets from the manifests, which have no status yet.
func (c *ControlPlane) computeNewPDBStatuses(counted map[*scheduling.Budget]sets.Set[*workload]) {
	for _, info := range c.cluster.Pods {
		p := c.pods[info]
		for _, b := range c.cluster.BudgetsOf(info) {
			workloads, isFresh := counted[b]
			if !isFresh {
				continue
			}
			c.pdbs[b].healthy += oneIf(p.state == Ready)
			if !workloads.Has(p.workload) {
				workloads.Insert(p.workload)
				c.pdbs[b].expected += p.workload.replicas()
			}
		}
	}
	for b := range counted {
		status := c.pdbs[b]
		status.desired = desiredHealthy(b.Facts, status.expected)
		status.spareHealthy = status.healthy - status.desired
		b.Allowed = status.allowed()
	}
}

// desiredHealthy mirrors disruption.getExpectedPodCount.
func desiredHealthy(facts *snapshot.DisruptionBudget, expected int) int {
	none := intstr.FromInt32(0)
	if facts.MaxUnavailable != nil {
		return max(expected-scaled(facts.MaxUnavailable, none, expected, roundUp), 0)
	}
	return scaled(facts.MinAvailable, none, expected, roundUp)
}

func (r *run) adjustHealthy(p *pod, delta int) {
	for _, b := range r.cluster.BudgetsOf(p.info) {
		status := *r.pdbs[b]
		status.healthy += delta
		status.spareHealthy += delta
		r.updatePDB(b, status)
	}
}

// adjustExpected updates the PodDisruptionBudgets that select the example pod, after the replicas of its workload changed by delta.
func (r *run) adjustExpected(example *snapshot.Pod, delta int) {
	for _, b := range r.cluster.BudgetsOf(scheduling.NewPodInfo(example)) {
		status := *r.pdbs[b]
		desiredDelta := desiredHealthy(b.Facts, status.expected+delta) - desiredHealthy(b.Facts, status.expected)
		status.expected += delta
		status.desired += desiredDelta
		status.spareHealthy -= desiredDelta
		r.updatePDB(b, status)
	}
}

func (r *run) updatePDB(b *scheduling.Budget, status pdbStatus) {
	undo.Set(r.log, r.pdbs[b], status)
	r.unpublished = append(r.unpublished, b)
}

// publishPDBStatuses makes changed statuses visible to the scheduler, as the disruption controller does. Until then the scheduler uses
// the old status, even after it has preempted a pod. The Eviction API keeps its own count, so it sees changes at once.
func (r *run) publishPDBStatuses() {
	for _, b := range r.unpublished {
		undo.Set(r.log, &b.Allowed, r.pdbs[b].allowed())
	}
	r.unpublished = nil
}

func (b *pdbStatus) allowed() int32 { return int32(max(b.spareHealthy, 0)) }

// evictionRefusal returns why the Eviction API would refuse to evict a pod, or "".
func (r *run) evictionRefusal(p *pod) string {
	if !p.state.Started() {
		return ""
	}
	var covering []admission.BudgetStatus
	for _, b := range r.cluster.BudgetsOf(p.info) {
		status := r.pdbs[b]
		covering = append(covering, admission.BudgetStatus{
			Budget:         b.Facts,
			Allowed:        status.allowed(),
			Healthy:        int32(status.healthy),
			DesiredHealthy: int32(status.desired),
		})
	}
	return admission.EvictionRefusal(p.state == Ready, covering)
}
