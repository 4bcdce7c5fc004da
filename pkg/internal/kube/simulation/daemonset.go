package simulation

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
)

// daemonNode is one node as a DaemonSet sees it.
type daemonNode struct {
	name                  string
	shouldRun, shouldStay bool
	// old and updated are the DaemonSet's pods on the node, unless they are terminating. occupied also counts terminating pods.
	old, updated *pod
	occupied     bool
}

// syncDaemonSet mirrors daemon.syncDaemonSet: manage, and then rollingUpdate.
func (r *run) syncDaemonSet(w *workload) {
	if w.current == nil {
		return
	}
	nodes := r.daemonNodes(w)
	desired := 0
	for i := range nodes {
		desired += oneIf(nodes[i].shouldRun)
	}
	maxSurge := scaled(w.spec.Strategy.MaxSurge, intstr.FromInt32(0), desired, roundUp)
	maxUnavailable := scaled(w.spec.Strategy.MaxUnavailable, intstr.FromInt32(1), desired, roundUp)
	switch {
	case r.manageDaemons(w, nodes, maxSurge > 0): // Each change enqueues the DaemonSet again.
	case w.inferred, w.spec.Strategy.Type == string(appsv1.OnDeleteDaemonSetStrategyType):
	case maxSurge > 0:
		r.surgeDaemons(w, nodes, maxSurge)
	default:
		r.replaceDaemons(nodes, max(maxUnavailable, 1))
	}
}

func (r *run) daemonNodes(w *workload) []daemonNode {
	placement := scheduling.NewDaemonPlacement(r.admit(w, w.current).Pod)
	nodes := make([]daemonNode, len(r.cluster.Nodes))
	byName := make(map[string]*daemonNode, len(nodes))
	for i, node := range r.cluster.Nodes {
		nodes[i].name = node.Name()
		if !w.inferred && !w.sameNodes {
			nodes[i].shouldRun, nodes[i].shouldStay = placement.RunsOn(node)
		}
		byName[node.Name()] = &nodes[i]
	}
	for _, p := range w.pods {
		if node := byName[p.slot]; node != nil {
			node.add(p)
		}
	}
	if w.inferred {
		// The DaemonSet's node affinity cannot be read from its pods, so it runs on a surge node if it runs on the node that was copied.
		for spare, like := range r.spares {
			if node := byName[spare]; node != nil && byName[like].shouldRun {
				node.shouldRun, node.shouldStay = true, true
			}
		}
	}
	return nodes
}

func (n *daemonNode) add(p *pod) {
	if p.workload.inferred || p.workload.sameNodes {
		n.shouldRun, n.shouldStay = true, true
	}
	n.occupied = n.occupied || p.state != Gone
	switch {
	case !p.active():
	case p.revision == p.workload.current:
		n.updated = p
	default:
		n.old = p
	}
}

// manageDaemons mirrors podsShouldBeOnNode. It reports whether it changed anything.
func (r *run) manageDaemons(w *workload, nodes []daemonNode, surges bool) (changed bool) {
	refused := false
	for i := range nodes {
		node := &nodes[i]
		empty := !node.occupied || surges && node.old == nil && node.updated == nil
		var surplus []*pod
		switch {
		case node.shouldRun && empty && !refused:
			refused = !r.create(w, w.current, node.name)
			changed = changed || !refused
		case !node.shouldStay:
			surplus = []*pod{node.old, node.updated}
		case node.old != nil && node.updated != nil && (node.old.state != Ready || node.updated.state == Ready):
			surplus = []*pod{node.old}
		}
		for _, p := range surplus {
			if p != nil {
				r.delete(p, ByController)
				changed = true
			}
		}
	}
	return changed
}

// replaceDaemons mirrors rollingUpdate when maxSurge is 0. The real controller visits the nodes in no fixed order.
func (r *run) replaceDaemons(nodes []daemonNode, maxUnavailable int) {
	var candidates []*pod
	for i := range nodes {
		node := &nodes[i]
		p := cmp.Or(node.updated, node.old)
		switch {
		case !node.shouldRun && !node.occupied:
		case p == nil || p == node.updated:
			maxUnavailable -= oneIf(p == nil || p.state != Ready)
		case p.state == Ready:
			candidates = append(candidates, p)
		default:
			r.delete(p, ByController)
			maxUnavailable--
		}
	}
	for _, p := range maybeShuffled(r, candidates)[:min(max(maxUnavailable, 0), len(candidates))] {
		r.delete(p, ByController)
	}
}

// surgeDaemons mirrors rollingUpdate when maxSurge is above 0.
func (r *run) surgeDaemons(w *workload, nodes []daemonNode, maxSurge int) {
	var due, candidates []string
	for i := range nodes {
		node := &nodes[i]
		switch {
		case node.old == nil:
		case node.updated != nil:
			maxSurge--
		case !node.shouldRun:
			r.delete(node.old, ByController)
		case node.old.state == Ready:
			candidates = append(candidates, node.name)
		default:
			due = append(due, node.name)
		}
	}
	for _, node := range append(due, maybeShuffled(r, candidates)[:min(max(maxSurge, 0), len(candidates))]...) {
		if !r.create(w, w.current, node) {
			return
		}
	}
}

// missingDaemons returns the nodes that lack an updated pod, and the number of nodes that should run a pod.
func (r *run) missingDaemons(w *workload) (missing []string, desired int) {
	rolls := w.spec.Strategy.Type != string(appsv1.OnDeleteDaemonSetStrategyType)
	for _, node := range r.daemonNodes(w) {
		desired += oneIf(node.shouldRun)
		if node.shouldRun && node.updated == nil && (rolls || node.old == nil) {
			missing = append(missing, node.name)
		}
	}
	return missing, desired
}

// daemonTolerations mirrors daemon/util.AddOrUpdateDaemonPodTolerations.
func daemonTolerations(hostNetwork bool) []corev1.Toleration {
	const exists = corev1.TolerationOpExists
	tolerations := []corev1.Toleration{
		{Key: corev1.TaintNodeNotReady, Operator: exists, Effect: corev1.TaintEffectNoExecute},
		{Key: corev1.TaintNodeUnreachable, Operator: exists, Effect: corev1.TaintEffectNoExecute},
		{Key: corev1.TaintNodeDiskPressure, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeMemoryPressure, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodePIDPressure, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeUnschedulable, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
	}
	if hostNetwork {
		unrouted := corev1.Toleration{Key: corev1.TaintNodeNetworkUnavailable, Operator: exists, Effect: corev1.TaintEffectNoSchedule}
		tolerations = append(tolerations, unrouted)
	}
	return tolerations
}
