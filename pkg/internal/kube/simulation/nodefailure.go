package simulation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// NodeFailure is the sudden failure of some nodes.
type NodeFailure struct {
	Nodes []*snapshot.Node
	// Deleted is true when their Node objects go too, as soon as they are NotReady.
	Deleted bool
	Timings nodelifecycle.Timings
}

// FailNodes simulates a node failure. Times count from the moment of the failure.
// If explain is false, the simulation is faster and the result does not say why pods stay Pending.
func (c *ControlPlane) FailNodes(loss NodeFailure, explain bool) *Result {
	return c.simulate(explain, func(r *run) {
		r.now = loss.Timings.Grace
		r.result.ControlPlaneLoses = c.components.Loses(loss.Nodes)
		if r.result.ControlPlaneLoses == nil {
			r.result.TaintTimes = c.zones.TaintTimes(loss.Nodes, loss.Timings)
		}
		var nodes []*scheduling.NodeInfo
		for _, lost := range loss.Nodes {
			r.lost.Insert(lost.Name)
			r.failed.Insert(lost.Name)
			nodes = append(nodes, c.cluster.Node(lost.Name))
		}
		for _, node := range nodes {
			r.taint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoSchedule)
			r.handleFailedNode(node, loss)
		}
		if loss.Deleted {
			c.cluster.RemoveNodes(nodes...)
			r.queue.capacityFreed()
		}
	})
}

func (r *run) taint(node *scheduling.NodeInfo, key string, effect corev1.TaintEffect) {
	tainted := *node.Node
	tainted.Taints = append(slices.Clip(tainted.Taints), corev1.Taint{Key: key, Effect: effect})
	r.cluster.UpdateNode(node, &tainted)
	r.queue.podsChanged()
}

// handleFailedNode mirrors what the nodelifecycle, tainteviction and podgc controllers do with the pods of a failed node.
func (r *run) handleFailedNode(node *scheduling.NodeInfo, loss NodeFailure) {
	taintedAt, tainted := r.result.TaintTimes[node.Name()]
	collectedAt := loss.Timings.Grace + nodelifecycle.PodGCDelay
	if tainted && !loss.Deleted {
		r.addTimer(taintedAt, func() { r.taint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute) })
	}
	for _, info := range node.Pods {
		p := r.pods[info]
		// On a node that is already unreachable, a deleted pod can still keep its controller from replacing it.
		stuck := p.state == Terminating && node.Node.Unreachable() && p.workload.waitsUntilGone()
		if p.active() || stuck {
			r.podRecord(p).Displaced = true
			p.record.Workload.Disrupted = true
		}
		if p.state == Ready {
			r.setState(p, Unready)
		}
		tolerated, finite := nodelifecycle.TolerationTime(info.Pod)
		// If the controller waits until the Pod object is removed, only the deletion by podgc matters.
		waitsForPodGC := loss.Deleted && p.workload.waitsUntilGone()
		if tainted && finite && !info.Pod.Static && !waitsForPodGC {
			r.addTimer(taintedAt+tolerated, func() { r.delete(p, ByNodeLoss) })
		}
		if loss.Deleted {
			r.addTimer(collectedAt, func() {
				r.delete(p, ByNodeLoss)
				r.remove(p)
			})
		}
	}
}
