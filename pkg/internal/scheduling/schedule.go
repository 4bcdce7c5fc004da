package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Decision is what the scheduler would do with one pod. Node is nil when the pod stays Pending.
type Decision struct {
	Preemption
	// Feasible are the nodes that fit as they are.
	Feasible []*Node
	// Sampled is true when more nodes offer a preemption than the scheduler looks at.
	Sampled bool

	attempt *attempt
	options []Preemption
}

// Schedule mirrors schedulePod and, where no node fits, the DefaultPreemption plugin. It changes nothing.
func (c *Cluster) Schedule(p *Pod) *Decision {
	a := c.newAttempt(p)
	d := &Decision{attempt: a, Feasible: make([]*Node, 0, len(c.Nodes))}
	var resolvable []*Node
	mayPreempt := !p.Placement.NeverPreempt && p.Node == "" && p.Priority > c.lowest
	for i := range c.Nodes {
		node := &c.Nodes[i]
		if refusal := a.refusal(node); refusal.Reason == "" {
			d.Feasible = append(d.Feasible, node)
		} else if refusal.Resolvable && mayPreempt {
			resolvable = append(resolvable, node)
		}
	}
	if len(d.Feasible) > 0 {
		d.Node = a.likeliest(d.Feasible)
		return d
	}
	for _, node := range resolvable {
		if option, found := a.selectVictims(node, nil); found {
			d.options = append(d.options, option)
		}
	}
	if len(d.options) > 0 {
		slices.SortStableFunc(d.options, byHarm)
		d.Preemption, d.Sampled = d.options[0], len(d.options) > max(len(resolvable)/10, 100) // calculateNumCandidates
	}
	return d
}

func (a *attempt) refusal(node *Node) Refusal {
	if reason := a.excluded(node); reason != "" {
		return Refusal{Reason: reason}
	}
	t := a.newTrial(node)
	return t.check()
}

// Refusal says why the pod does not fit a node as it is.
func (d *Decision) Refusal(node *Node) Refusal { return d.attempt.refusal(node) }

// Apply carries a decision out: the victims go, spending their budgets, and the pod is bound.
func (c *Cluster) Apply(d *Decision) {
	for _, victim := range d.Victims {
		c.Remove(victim)
		c.Spend(victim)
	}
	if d.Node != nil {
		c.Bind(d.attempt.pod, d.Node.Name)
	}
}

// Spend takes one disruption from each budget that covers the pod.
func (c *Cluster) Spend(p *Pod) {
	for i := range c.budgets {
		if b := &c.budgets[i]; b.covers(p) {
			b.Allowed = max(b.Allowed-1, 0)
		}
	}
}

// Shrunk returns the largest part of the pod's request that would fit as things are, and where.
func (d *Decision) Shrunk() (best snapshot.Resources, on *Node) {
	a, bestShare := *d.attempt, 0.0
	for i := range a.Nodes {
		node := &a.Nodes[i]
		if !d.Refusal(node).Short {
			continue
		}
		smaller, share := *d.attempt.pod, 1.0
		smaller.Request = snapshot.Resources{}
		for _, name := range a.requests {
			wanted := d.attempt.pod.Request.Get(name)
			smaller.Request.Set(name, min(wanted, node.Free(name)))
			share = min(share, float64(node.Free(name))/float64(wanted))
		}
		if a.pod = &smaller; share > bestShare && a.refusal(node).Reason == "" {
			best, on, bestShare = smaller.Request, node, share
		}
	}
	return best, on
}

// DaemonNodes returns the nodes on which a DaemonSet runs this pod (daemon.NodeShouldRunDaemonPod).
func (c *Cluster) DaemonNodes(p *Pod) []string {
	a := c.newAttempt(p)
	var names []string
	for i := range c.Nodes {
		if node := &c.Nodes[i]; a.repelledBy(node) == nil && a.selects(node) {
			names = append(names, node.Name)
		}
	}
	return names
}

// PinnedTo returns the pod with the node affinity that a DaemonSet gives it.
func PinnedTo(pod snapshot.Pod, node string) *snapshot.Pod {
	affinity := &corev1.Affinity{}
	if pod.Placement.Affinity != nil {
		*affinity = *pod.Placement.Affinity
	}
	affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}},
	}}
	pod.Placement.Affinity = affinity
	return &pod
}

// NotModelled names what the pod asks for that these rules do not cover.
func (c *Cluster) NotModelled(p *Pod) []string {
	all := slices.Clone(p.Placement.Other)
	for _, volume := range p.Volumes {
		switch found := c.claims[[2]string{p.Namespace, volume.Claim}]; {
		case volume.Claim == "":
		case found.disk == nil:
			all = append(all, "binding claim "+volume.Claim)
		case found.disk.Attached && !slices.Contains(all, "volume attach limits"):
			all = append(all, "volume attach limits")
		}
	}
	return all
}
