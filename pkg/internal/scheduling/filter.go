package scheduling

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Refusal says why a pod cannot go on a node. Its zero value means that it can.
type Refusal struct {
	Reason string
	// Resolvable is true when evicting pods from the node could help.
	Resolvable bool
	// Short is true when the node's resources are the first thing to fail.
	Short bool
}

// attempt is one scheduling cycle.
type attempt struct {
	*Cluster
	pod      *Pod
	affinity nodeaffinity.RequiredNodeAffinity
	// picky is false for a pod with no node selector or affinity.
	picky    bool
	requests []corev1.ResourceName
	claims   []claim
	// exclusive counts the other pods that use one of its ReadWriteOncePod claims.
	exclusive int64
	spread    []constraint
	company   company
}

func (c *Cluster) newAttempt(p *Pod) *attempt {
	a := &attempt{
		Cluster: c, pod: p, requests: p.Request.Names(), claims: c.claimsOf(p), company: c.companyFor(p),
		affinity: nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{NodeSelector: p.Placement.NodeSelector, Affinity: p.Placement.Affinity}}),
		picky:    len(p.Placement.NodeSelector) > 0 || p.Placement.Affinity != nil,
	}
	a.spread = a.constraints(corev1.DoNotSchedule)
	if len(a.claims) > 0 {
		c.each(inNamespace(p.Namespace), func(other *Pod, _ *Node) { a.exclusive += a.sharesExclusiveClaim(other) })
	}
	return a
}

func (c *Cluster) claimsOf(p *Pod) []claim {
	var claims []claim
	for _, volume := range p.Volumes {
		if found, known := c.claims[[2]string{p.Namespace, volume.Claim}]; known {
			claims = append(claims, found)
		}
	}
	return claims
}

func (a *attempt) sharesExclusiveClaim(other *Pod) int64 {
	for _, c := range a.claims {
		if slices.Contains(c.Modes, corev1.ReadWriteOncePod) && other.Namespace == c.Namespace &&
			slices.ContainsFunc(other.Volumes, func(v snapshot.Volume) bool { return v.Claim == c.Name }) {
			return 1
		}
	}
	return 0
}

func (a *attempt) selects(node *Node) bool {
	if !a.picky {
		return true
	}
	match, _ := a.affinity.Match(node.object) // A term that does not parse matches nothing.
	return match
}

func tolerates(tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, taint, true)
}

func (a *attempt) repelledBy(node *Node) *corev1.Taint {
	for i := range node.Taints {
		if taint := &node.Taints[i]; taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(a.pod.Placement.Tolerations, taint) {
			return taint
		}
	}
	return nil
}

// excluded runs the filters that no eviction can change and that come first.
func (a *attempt) excluded(node *Node) string {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	switch {
	case node.Closed:
		return "it is lost or draining"
	case node.Unschedulable && !tolerates(a.pod.Placement.Tolerations, &cordon):
		return "cordoned"
	case a.pod.Node != "" && a.pod.Node != node.Name:
		return "not the pod's nodeName"
	}
	if taint := a.repelledBy(node); taint != nil {
		return "untolerated taint " + taint.ToString()
	}
	if !a.selects(node) {
		return "node selector or affinity"
	}
	return ""
}

// trial is a node with some pods taken off or put on, as differences from how it stands.
type trial struct {
	*attempt
	node                                          *Node
	requested                                     snapshot.Resources
	pods, clashes, shared, wanted, inAll, shunned int64
	spreadBy                                      []int64
}

func (a *attempt) newTrial(node *Node) trial {
	t := trial{attempt: a, node: node, requested: node.requested, pods: int64(len(node.Pods))}
	if len(a.spread) > 0 {
		t.spreadBy = make([]int64, len(a.spread))
	}
	if len(a.pod.Placement.HostPorts) > 0 {
		for _, p := range node.Pods {
			t.clashes += portClash(a.pod, p)
		}
	}
	return t
}

// apply mirrors the plugins' AddPod (sign 1) and RemovePod (sign -1).
func (t *trial) apply(p *Pod, sign int64) {
	t.requested, t.pods = t.requested.Plus(p.Request, sign), t.pods+sign
	t.clashes += sign * portClash(t.pod, p)
	t.shared += sign * t.sharesExclusiveClaim(p)
	for i := range t.spread {
		if t.spread[i].selects(p) {
			t.spreadBy[i] += sign
		}
	}
	if t.pod.terms != nil || p.terms != nil {
		var k company
		k.note(t.Cluster, t.pod, p, t.node)
		t.shunned, t.inAll, t.wanted = t.shunned+sign*k.shunned.at(t.node), t.inAll+sign*k.wantedInAll, t.wanted+sign*min(k.wantedInAll, 1)
	}
}

func portClash(a, b *Pod) int64 {
	everywhere := func(ip string) bool { return ip == "" || ip == "0.0.0.0" }
	for _, x := range a.Placement.HostPorts {
		for _, y := range b.Placement.HostPorts {
			if x.HostPort == y.HostPort && x.Protocol == y.Protocol && (x.HostIP == y.HostIP || everywhere(x.HostIP) || everywhere(y.HostIP)) {
				return 1
			}
		}
	}
	return 0
}

// check mirrors RunFilterPluginsWithNominatedPods: the pod must fit both with and without the
// pods of no lower priority that are waiting for this node.
func (t *trial) check() Refusal {
	if len(t.node.nominated) > 0 {
		crowded := *t
		crowded.spreadBy = slices.Clone(t.spreadBy)
		for _, p := range t.node.nominated {
			if p.Priority >= t.pod.Priority && p.UID != t.pod.UID {
				crowded.apply(p, 1)
			}
		}
		if refusal := crowded.filter(); refusal.Reason != "" {
			return refusal
		}
	}
	return t.filter()
}

// filter runs the remaining filters in the default profile's order.
func (t *trial) filter() Refusal {
	node := t.node
	if t.clashes > 0 {
		return Refusal{Reason: "host port in use", Resolvable: true}
	}
	if t.pods >= int64(node.maxPods) {
		return Refusal{Reason: "too many pods", Resolvable: true}
	}
	for _, name := range t.requests { // noderesources.fitsRequest
		if t.pod.Request.Get(name) > node.Allocatable.Get(name)-t.requested.Get(name) {
			return Refusal{Reason: insufficient(name), Resolvable: true, Short: true}
		}
	}
	if t.exclusive+t.shared > 0 {
		return Refusal{Reason: "its ReadWriteOncePod volume is in use", Resolvable: true}
	}
	for _, c := range t.claims {
		if c.disk != nil && c.disk.Affinity != nil {
			if match, _ := schedulinghelper.MatchNodeSelectorTerms(node.object, c.disk.Affinity); !match {
				return Refusal{Reason: "volume " + c.Name + " cannot be used there"}
			}
		}
	}
	for i := range t.spread {
		s := &t.spread[i]
		domain, has := node.Labels[s.key]
		if !has {
			return Refusal{Reason: "no label " + s.key + " to spread by"}
		}
		count, self := s.counts[domain]+t.spreadBy[i], int64(0)
		if s.selects(t.pod) {
			self = 1
		}
		if count+self-s.minimumWith(domain, count) > s.maxSkew {
			return Refusal{Reason: "spread over " + path.Base(s.key), Resolvable: true}
		}
	}
	if !t.hasCompany() {
		return Refusal{Reason: "pod affinity"}
	}
	if t.company.shunned.at(node)+t.shunned > 0 {
		return Refusal{Reason: "pod anti-affinity", Resolvable: true}
	}
	return Refusal{}
}

// insufficient does not build the usual strings, which a large what-if would do millions of times.
func insufficient(name corev1.ResourceName) string {
	switch name {
	case corev1.ResourceCPU:
		return "insufficient cpu"
	case corev1.ResourceMemory:
		return "insufficient memory"
	}
	return "insufficient " + string(name)
}

// hasCompany mirrors satisfyPodAffinity. The first of a set of pods that want each other may start alone.
func (t *trial) hasCompany() bool {
	if t.pod.terms == nil {
		return true
	}
	present := true
	for _, wanted := range t.pod.terms.affinity {
		domain, has := t.node.Labels[wanted.key]
		if !has {
			return false
		}
		present = present && t.company.wanted[wanted.key][domain]+t.wanted*t.termsOn(wanted.key) > 0
	}
	return present || t.company.wantedInAll+t.inAll == 0 && t.matchesAll(t.pod.terms.affinity, t.pod)
}

func (t *trial) termsOn(key string) (n int64) {
	for _, wanted := range t.pod.terms.affinity {
		if wanted.key == key {
			n++
		}
	}
	return n
}
