package simulation

import (
	"cmp"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
)

// smallBatch is the largest batch of starting or stopping pods in which the controllers react after each single pod. Their reactions
// decide which pods they delete, and in which order they create others. In a larger batch this is slow and changes little.
const smallBatch = 32

func (c *ControlPlane) nodeIsUp(name string) bool {
	node := c.cluster.Node(name)
	if node == nil {
		return false
	}
	status := node.Node.Condition(corev1.NodeReady).Status
	return status != corev1.ConditionUnknown && status != corev1.ConditionFalse
}

func (r *run) hasKubelet(node string) bool { return !r.failed.Has(node) && r.nodeIsUp(node) }

// stopPods lets the kubelets stop the pods that have been deleted. It reports whether there were any.
func (r *run) stopPods() bool {
	if len(r.stopping) <= smallBatch {
		slices.SortStableFunc(r.stopping, compareStops)
	}
	stopping := r.takeBatch(&r.stopping)
	for _, p := range stopping {
		if p.node == "" || r.hasKubelet(p.node) {
			r.remove(p)
		}
		if len(stopping) <= smallBatch {
			r.reconcile()
		}
	}
	r.step += oneIf(len(stopping) > 0)
	return len(stopping) > 0
}

// compareStops puts the pods that stop at about the same time in an order that a test on a real cluster can repeat.
func compareStops(a, b *pod) int {
	return cmp.Or(
		cmp.Compare(a.workload.spec.Name, b.workload.spec.Name),
		cmp.Compare(a.node, b.node),
		cmp.Compare(a.ordinal, b.ordinal),
	)
}

// startPods lets the kubelets start the pods that have been bound. It reports whether any started.
func (r *run) startPods() (started bool) {
	var able, held []*pod
	for _, p := range r.starting {
		if p.state != Waiting || !r.hasKubelet(p.node) {
			continue
		}
		if _, holder := r.diskElsewhere(p); holder != nil {
			held = append(held, p)
		} else {
			able = append(able, p)
		}
	}
	starting := r.takeBatch(&able)
	r.starting = slices.Concat(held, able)
	for _, p := range starting {
		if p.state != Waiting { // A controller deleted the pod earlier in this batch.
			continue
		}
		// An earlier pod of this batch may have attached the volume to another node.
		if _, holder := r.diskElsewhere(p); holder != nil {
			r.starting = append(r.starting, p)
			continue
		}
		started = true
		r.podRecord(p).SharedDisk = r.diskInUseHere(p)
		undo.Set(r.log, &p.attached, true)
		if p.revision.neverReady {
			r.setState(p, Unready)
		} else {
			r.setState(p, Ready)
		}
		if len(starting) <= smallBatch {
			r.reconcile()
		}
	}
	r.step += oneIf(started)
	return started
}

// diskHolders yields each other pod that has attached one of this pod's single-node volumes, with the name of the claim.
func (c *ControlPlane) diskHolders(p *pod) iter.Seq2[string, *pod] {
	return func(yield func(string, *pod) bool) {
		storage := c.cluster.Storage
		for _, claim := range storage.ClaimsOf(p.info.Pod) {
			if !claim.SingleNode() {
				continue
			}
			for _, user := range storage.UsersOf(claim) {
				if other := c.pods[user]; other != p && other.attached && !yield(claim.Claim.Name, other) {
					return
				}
			}
		}
	}
}

// diskElsewhere mirrors attachdetach's Multi-Attach error. holder is nil if all of the pod's volumes can be attached.
func (c *ControlPlane) diskElsewhere(p *pod) (claim string, holder *pod) {
	for claim, other := range c.diskHolders(p) {
		if other.node != p.node {
			return claim, other
		}
	}
	return "", nil
}

// diskInUseHere names a claim that another pod on the same node uses, or returns "". On any other node, this pod could not start.
func (c *ControlPlane) diskInUseHere(p *pod) string {
	for claim, other := range c.diskHolders(p) {
		if other.active() {
			return claim
		}
	}
	return ""
}

// sharesDisk reports whether another pod uses one of this pod's single-node volumes.
func (c *ControlPlane) sharesDisk(p *pod) bool {
	storage := c.cluster.Storage
	return slices.ContainsFunc(storage.ClaimsOf(p.info.Pod), func(claim *scheduling.ClaimInfo) bool {
		return claim.SingleNode() && len(storage.UsersOf(claim)) > 1
	})
}
