package scheduling

import (
	corev1 "k8s.io/api/core/v1"
)

// Refusal says why a pod cannot go on a node. Its zero value means that it can.
type Refusal struct {
	Reason string
	// Resolvable is true when evicting pods from the node could help.
	Resolvable bool
	// Short is true when the node's resources are the first thing to fail.
	Short bool
}

// Refused is false when the pod fits.
func (r Refusal) Refused() bool { return r.Reason != "" }

// filter says why the pod does not fit a node as it is.
func (cy *cycle) filter(node *NodeInfo) Refusal {
	if reason := cy.filterByNode(node); reason != "" {
		return Refusal{Reason: reason}
	}
	state := cy.newNodeState(node)
	return state.filterWithNominatedPods()
}

// filterByNode runs the filters that come first, and that no eviction can change.
func (cy *cycle) filterByNode(node *NodeInfo) (reason string) {
	pod := cy.incoming.Pod
	switch {
	case node.Closed:
		return "it is lost or draining"
	case node.Node.Unschedulable && !toleratesCordon(pod):
		return "cordoned"
	case pod.Node != "" && pod.Node != node.Name():
		return "not the pod's nodeName"
	}
	if taint := untoleratedTaint(pod, node.Node); taint != nil {
		return "untolerated taint " + taint.ToString()
	}
	if !cy.nodeAffinity.matches(node) {
		return "node selector or affinity"
	}
	return ""
}

// filterWithNominatedPods mirrors RunFilterPluginsWithNominatedPods: the pod must fit both with and
// without the pods of no lower priority that are waiting for this node.
func (s *nodeState) filterWithNominatedPods() Refusal {
	if len(s.node.nominated) > 0 {
		withNominated := s.withNominatedPods()
		if refusal := withNominated.filter(); refusal.Refused() {
			return refusal
		}
	}
	return s.filter()
}

func (s *nodeState) withNominatedPods() nodeState {
	incoming := s.cycle.incoming.Pod
	state := s.clone()
	for _, p := range s.node.nominated {
		if p.Pod.Priority >= incoming.Priority && p.Pod.UID != incoming.UID {
			state.addPod(p)
		}
	}
	return state
}

// filter runs the remaining filters in the default profile's order.
func (s *nodeState) filter() Refusal {
	cy := s.cycle
	// NodePorts
	if s.portConflicts > 0 {
		return Refusal{Reason: "host port in use", Resolvable: true}
	}
	// NodeResourcesFit
	if s.pods >= s.node.allowedPods {
		return Refusal{Reason: "too many pods", Resolvable: true}
	}
	for _, name := range cy.resources {
		free := s.node.Node.Allocatable.Get(name) - s.requested.Get(name)
		if cy.incoming.Request.Get(name) > free {
			return Refusal{Reason: insufficient(name), Resolvable: true, Short: true}
		}
	}
	// VolumeRestrictions
	if s.claimConflicts > 0 {
		return Refusal{Reason: "its ReadWriteOncePod volume is in use", Resolvable: true}
	}
	// VolumeBinding
	for i := range cy.claims {
		if !cy.claims[i].usableOn(s.node) {
			return Refusal{Reason: "volume " + cy.claims[i].Claim.Name + " cannot be used there"}
		}
	}
	// PodTopologySpread
	for i := range cy.hardSpread {
		if refusal := cy.hardSpread[i].filter(s.node, s.spreadChange[i]); refusal.Refused() {
			return refusal
		}
	}
	// InterPodAffinity
	if cy.incoming.terms != nil && !s.satisfiesAffinity() {
		return Refusal{Reason: "pod affinity"}
	}
	if s.antiAffinityConflicts() > 0 {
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
