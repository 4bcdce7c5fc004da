package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Drain simulates kubectl drain, with every flag that it needs to proceed and with no timeout.
func (c *ControlPlane) Drain(nodes []*snapshot.Node, explain bool) *Result {
	return c.simulate(explain, func(r *run) {
		for _, node := range nodes {
			r.cordon(c.cluster.Node(node.Name))
		}
	})
}

// cordon marks a node unschedulable, and queues its pods for eviction. It returns these pods.
func (r *run) cordon(node *scheduling.NodeInfo) (listed []*pod) {
	r.lost.Insert(node.Name())
	r.taint(node, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)
	cordoned := *node.Node
	cordoned.Unschedulable = true
	r.cluster.UpdateNode(node, &cordoned)
	for _, info := range node.Pods {
		p := r.pods[info]
		if !p.active() {
			continue
		}
		r.podRecord(p).Displaced = true
		if !p.tiedToNode() {
			p.record.Workload.Disrupted = true
			listed = append(listed, p)
		}
	}
	// kubectl requests all evictions at once.
	// Unready pods go first here: while a PodDisruptionBudget is met, evicting them does not use up a disruption.
	slices.SortStableFunc(maybeShuffled(r, listed), func(a, b *pod) int { return cmp.Compare(a.state, b.state) })
	r.evicting = append(r.evicting, listed...)
	return listed
}

// evict calls the Eviction API for every queued pod, and keeps the refused pods for a retry. It reports whether any was evicted.
func (r *run) evict() (evicted bool) {
	asked := r.evicting
	r.evicting = nil
	for _, p := range asked {
		p.record.EvictionRefusal = r.evictionRefusal(p)
		if p.record.EvictionRefusal != "" {
			r.evicting = append(r.evicting, p)
			continue
		}
		r.delete(p, ByEviction)
		evicted = true
	}
	return evicted
}

// Upgrade simulates a node pool upgrade. Each node in turn is drained and comes back empty. With surge above 0, that many copies of the
// pool's first nodes are added at the start, and are drained and removed at the end. The upgrade stops at a blocked drain.
func (c *ControlPlane) Upgrade(pool []*snapshot.Node, surge int) *Result {
	return c.simulate(true, func(r *run) {
		var spares []*scheduling.NodeInfo
		for i := range surge {
			spares = append(spares, r.addSpare(c.cluster.Node(pool[i%len(pool)].Name), i+1))
		}
		r.result.Spares = r.spares
		r.runUntilStable()
		for _, member := range pool {
			node := c.cluster.Node(member.Name)
			if !r.drainStep(node) {
				return
			}
			r.removePodsOn(node, false)
			c.cluster.UpdateNode(node, uncordoned(member))
			r.lost.Delete(member.Name)
			r.queue.capacityFreed()
			r.runUntilStable()
		}
		for _, spare := range spares {
			if !r.drainStep(spare) {
				return
			}
			r.removePodsOn(spare, true)
			c.cluster.RemoveNodes(spare)
			r.queue.capacityFreed()
			r.runUntilStable()
		}
	})
}

func uncordoned(node *snapshot.Node) *snapshot.Node {
	open := *node
	open.Unschedulable = false
	open.Taints = slices.DeleteFunc(slices.Clone(node.Taints), func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
	return &open
}

func (r *run) addSpare(like *scheduling.NodeInfo, number int) *scheduling.NodeInfo {
	name := fmt.Sprintf("(spare)-%d", number)
	ofCondition := func(taint corev1.Taint) bool { return strings.HasPrefix(taint.Key, "node.kubernetes.io/") }
	spare := &snapshot.Node{
		Name:        name,
		Labels:      labels.Merge(like.Node.Labels, labels.Set{corev1.LabelHostname: name}),
		Taints:      slices.DeleteFunc(slices.Clone(like.Node.Taints), ofCondition),
		Allocatable: like.Node.Allocatable,
	}
	r.spares[name] = like.Name()
	r.queue.capacityFreed()
	for _, w := range r.daemonSets {
		r.enqueue(w)
	}
	return r.cluster.AddNode(spare, like)
}

// drainStep drains one node, and reports whether all of its pods were evicted.
func (r *run) drainStep(node *scheduling.NodeInfo) (drained bool) {
	listed := r.cordon(node)
	r.runUntilStable()
	step := Step{Node: node.Name(), Spare: r.spares[node.Name()] != ""}
	for _, p := range listed {
		if p.state != Gone {
			step.Blockers = append(step.Blockers, p.record)
			continue
		}
		step.Evicted++
		last := p.record.Last()
		needsReplacement := !p.workload.foreign && p.info.Pod.Controller() != nil && !p.workload.ended
		step.Pending += oneIf(needsReplacement && !last.source.state.Started())
		if record := p.record.Workload; needsReplacement && p.workload.ready == 0 {
			record.DownWithout = cmp.Or(record.DownWithout, node.Name())
		}
	}
	r.result.Steps = append(r.result.Steps, step)
	return step.Blockers == nil
}

// removePodsOn removes the pods that were scheduled back onto a drained node.
// If the node is being deleted, its DaemonSet pods and static pods are removed too.
func (r *run) removePodsOn(node *scheduling.NodeInfo, nodeDeleted bool) {
	for _, info := range node.Pods {
		p := r.pods[info]
		cause := ByEviction
		if p.tiedToNode() {
			cause = ByController
		}
		if nodeDeleted || !p.tiedToNode() {
			r.delete(p, cause)
			r.remove(p)
		}
	}
}
