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
type budget struct {
	healthy, desired, expected int
	// spareHealthy is the number of pods that may be disrupted. It is negative while too few pods are healthy.
	slack int
}

func (c *ControlPlane) loadBudgets() {
	c.budgets = make(map[*scheduling.Budget]*budget, len(c.cluster.Budgets))
	given := sets.New[snapshot.Ref]()
	for _, facts := range c.given.Budgets {
		given.Insert(snapshot.Ref{Namespace: facts.Namespace, Name: facts.Name})
	}
	fresh := map[*scheduling.Budget]sets.Set[*workload]{}
	for _, b := range c.cluster.Budgets {
		facts := b.Facts
		status := &budget{healthy: int(facts.Healthy), desired: int(facts.DesiredHealthy), expected: int(facts.Expected)}
		status.slack = cmp.Or(int(facts.Allowed), min(status.healthy-status.desired, 0))
		c.budgets[b] = status
		if given.Has(snapshot.Ref{Namespace: facts.Namespace, Name: facts.Name}) {
			*status = budget{}
			fresh[b] = sets.New[*workload]()
		}
	}
	if len(fresh) > 0 {
		c.countForFreshBudgets(fresh)
	}
}

// computeNewPDBStatuses mirrors disruption.trySync, for the PodDisruptionBudgets from the manifests, which have no status yet.
func (c *ControlPlane) countForFreshBudgets(counted map[*scheduling.Budget]sets.Set[*workload]) {
	for _, info := range c.cluster.Pods {
		p := c.pods[info]
		for _, b := range c.cluster.BudgetsOf(info) {
			workloads, isFresh := counted[b]
			if !isFresh {
				continue
			}
			c.budgets[b].healthy += oneIf(p.state == Ready)
			if !workloads.Has(p.workload) {
				workloads.Insert(p.workload)
				c.budgets[b].expected += p.workload.replicas()
			}
		}
	}
	for b := range counted {
		status := c.budgets[b]
		status.desired = desiredHealthy(b.Facts, status.expected)
		status.slack = status.healthy - status.desired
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

func (r *run) countHealthy(p *pod, more int) {
	for _, b := range r.cluster.BudgetsOf(p.info) {
		status := *r.budgets[b]
		status.healthy += more
		status.slack += more
		r.updateBudget(b, status)
	}
}

// adjustExpected updates the PodDisruptionBudgets that select the example pod, after the replicas of its workload changed by delta.
func (r *run) countExpected(like *snapshot.Pod, more int) {
	for _, b := range r.cluster.BudgetsOf(scheduling.NewPodInfo(like)) {
		status := *r.budgets[b]
		moreDesired := desiredHealthy(b.Facts, status.expected+more) - desiredHealthy(b.Facts, status.expected)
		status.expected += more
		status.desired += moreDesired
		status.slack -= moreDesired
		r.updateBudget(b, status)
	}
}

func (r *run) updateBudget(b *scheduling.Budget, status budget) {
	undo.Set(r.log, r.budgets[b], status)
	r.unpublished = append(r.unpublished, b)
}

// publishPDBStatuses makes changed statuses visible to the scheduler, as the disruption controller does. Until then the scheduler uses
// the old status, even after it has preempted a pod. The Eviction API keeps its own count, so it sees changes at once.
func (r *run) publishBudgets() {
	for _, b := range r.unpublished {
		undo.Set(r.log, &b.Allowed, r.budgets[b].allowed())
	}
	r.unpublished = nil
}

func (b *budget) allowed() int32 { return int32(max(b.slack, 0)) }

// evictionRefusal returns why the Eviction API would refuse to evict a pod, or "".
func (r *run) evictionRefusal(p *pod) string {
	if !p.state.Started() {
		return ""
	}
	var covering []admission.BudgetStatus
	for _, b := range r.cluster.BudgetsOf(p.info) {
		status := r.budgets[b]
		covering = append(covering, admission.BudgetStatus{
			Budget:         b.Facts,
			Allowed:        status.allowed(),
			Healthy:        int32(status.healthy),
			DesiredHealthy: int32(status.desired),
		})
	}
	return admission.EvictionRefusal(p.state == Ready, covering)
}
