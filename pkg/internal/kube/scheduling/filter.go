package scheduling

import corev1 "k8s.io/api/core/v1"

// filter says why the pod does not fit a node as it is.
func (cy *cycle) filter(node *NodeInfo) Refusal {
	if refusal := cy.filterByNode(node); refusal.Refused() {
		return refusal
	}
	state := cy.newNodeState(node)
	return state.filterWithNominatedPods()
}

// filterByNode runs the first filters, whose result preemption cannot change.
func (cy *cycle) filterByNode(node *NodeInfo) Refusal {
	pod := cy.incoming.Pod
	if cy.bypassesScheduler() {
		return cy.admitByKubelet(node)
	}
	switch {
	case cy.unusableClaim != "":
		return Refusal{cause: claimUnusable, subject: cy.unusableClaim}
	case cy.onlyNode != "" && cy.onlyNode != node.Name():
		return Refusal{cause: nodeAffinity}
	case node.Node.Unschedulable && !toleratesCordon(pod):
		return Refusal{cause: cordoned}
	}
	if taint := untoleratedTaint(pod, node.Node); taint != nil {
		return Refusal{cause: untolerated, taint: taint}
	}
	if !cy.nodeAffinity.matches(node) {
		return Refusal{cause: nodeAffinity}
	}
	return Refusal{}
}

// admitByKubelet mirrors kubelet/lifecycle.generalFilter, which is all that a pod with a nodeName has to pass.
func (cy *cycle) admitByKubelet(node *NodeInfo) Refusal {
	pod := cy.incoming.Pod
	if pod.Node != node.Name() {
		return Refusal{cause: otherNodeName}
	}
	if taint := evictingTaint(pod, node.Node); taint != nil {
		return Refusal{cause: untolerated, taint: taint}
	}
	if !cy.nodeAffinity.matches(node) {
		return Refusal{cause: nodeAffinity}
	}
	if cy.unusableClaim != "" {
		return Refusal{cause: claimUnusable, subject: cy.unusableClaim}
	}
	return Refusal{}
}

// filterWithNominatedPods mirrors RunFilterPluginsWithNominatedPods.
// The pod must fit both with and without the node's nominated pods of equal or higher priority.
func (s *nodeState) filterWithNominatedPods() Refusal {
	if len(s.node.nominated) > 0 && !s.cycle.bypassesScheduler() {
		withNominated := s.withNominatedPods()
		if refusal := withNominated.filter(); refusal.Refused() {
			return refusal
		}
	}
	return s.filter()
}

func (s *nodeState) withNominatedPods() nodeState {
	incoming := s.cycle.incoming
	state := s.clone()
	for _, p := range s.node.nominated {
		if p.Pod.Priority >= incoming.Pod.Priority && p.Pod != incoming.Pod {
			state.addPod(p)
		}
	}
	return state
}

// filter runs the remaining filters in the default profile's order.
func (s *nodeState) filter() Refusal {
	cy := s.cycle
	storage := cy.cluster.Storage
	// NodePorts
	if s.portConflicts > 0 {
		return Refusal{cause: portInUse}
	}
	// NodeResourcesFit
	if s.pods >= s.node.allowedPods {
		return Refusal{cause: tooManyPods}
	}
	for _, name := range cy.resources {
		if s.lacks(name) {
			return Refusal{cause: insufficient, subject: string(name)}
		}
	}
	// VolumeRestrictions
	if s.claimConflicts > 0 {
		return Refusal{cause: claimInUse}
	}
	// NodeVolumeLimits
	if storage.exceedsAttachLimit(cy.claims, s.node, s.removed) {
		return Refusal{cause: tooManyVolumes}
	}
	// VolumeBinding
	if refusal := storage.filter(cy.claims, s.node); refusal.Refused() {
		return refusal
	}
	// PodTopologySpread
	for i := range cy.hardSpread {
		if refusal := cy.hardSpread[i].filter(s.node, s.spreadChange[i]); refusal.Refused() {
			return refusal
		}
	}
	// InterPodAffinity
	if !s.satisfiesAffinity() {
		return Refusal{cause: podAffinityUnmet}
	}
	if s.antiAffinityConflicts() > 0 {
		return Refusal{cause: podAntiAffinity}
	}
	return Refusal{}
}

func (s *nodeState) lacks(name corev1.ResourceName) bool {
	free := s.node.Node.Allocatable.Get(name) - s.requested.Get(name)
	return s.cycle.incoming.Request.Get(name) > free
}

// refusals mirrors noderesources.fitsRequest, which names every shortage and not only the first.
func (cy *cycle) refusals(node *NodeInfo) []Refusal {
	first := cy.filter(node)
	if !first.Refused() {
		return nil
	}
	all := []Refusal{first}
	if first.cause != tooManyPods && first.cause != insufficient {
		return all
	}
	state := cy.newNodeState(node)
	state = state.withNominatedPods()
	for _, name := range cy.resources {
		if state.lacks(name) && string(name) != first.subject {
			all = append(all, Refusal{cause: insufficient, subject: string(name)})
		}
	}
	return all
}
