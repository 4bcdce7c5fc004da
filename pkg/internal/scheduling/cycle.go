package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// cycle is one pod's scheduling cycle, with what the plugins' PreFilter works out (framework.CycleState).
type cycle struct {
	cluster  *Cluster
	incoming *PodInfo

	// resources are those of which the pod requests some.
	resources    []corev1.ResourceName
	nodeAffinity requiredNodeAffinity
	claims       []ClaimInfo
	// claimConflicts counts the pods that use one of its ReadWriteOncePod claims.
	claimConflicts int64
	hardSpread     []spreadConstraint
	podAffinity    affinityCounts
}

func (c *Cluster) newCycle(p *PodInfo) *cycle {
	cy := &cycle{
		cluster:      c,
		incoming:     p,
		resources:    p.Request.Names(),
		nodeAffinity: newRequiredNodeAffinity(p.Pod),
		claims:       c.ClaimsOf(p.Pod),
		podAffinity:  c.countAffinity(p),
	}
	cy.claimConflicts = cy.countClaimConflicts()
	cy.hardSpread = cy.spreadConstraints(corev1.DoNotSchedule)
	return cy
}

func (cy *cycle) countClaimConflicts() int64 {
	if len(cy.claims) == 0 {
		return 0
	}
	var count int64
	for other := range cy.cluster.podsInNamespace(cy.incoming.Pod.Namespace) {
		if claimsConflict(cy.claims, other.Pod) {
			count++
		}
	}
	return count
}

// nodeState is a node as the filters see it in one cycle. Pods can be put on it or taken off, to try
// a preemption or allow for nominated pods, while the cluster stays as it is.
type nodeState struct {
	cycle *cycle
	node  *NodeInfo

	requested      snapshot.Resources
	pods           int64
	portConflicts  int64
	claimConflicts int64
	// These two hold the differences from the cycle's counts. spreadChange goes with cycle.hardSpread.
	spreadChange   []int64
	affinityChange affinityChange
}

func (cy *cycle) newNodeState(node *NodeInfo) nodeState {
	s := nodeState{
		cycle:          cy,
		node:           node,
		requested:      node.requested,
		pods:           int64(len(node.Pods)),
		claimConflicts: cy.claimConflicts,
	}
	if len(cy.hardSpread) > 0 {
		s.spreadChange = make([]int64, len(cy.hardSpread))
	}
	if len(cy.incoming.Pod.Placement.HostPorts) > 0 {
		s.portConflicts = countPortConflicts(cy.incoming.Pod, node)
	}
	return s
}

func (s *nodeState) clone() nodeState {
	clone := *s
	clone.spreadChange = slices.Clone(s.spreadChange)
	return clone
}

func (s *nodeState) addPod(p *PodInfo)    { s.update(p, adding) }
func (s *nodeState) removePod(p *PodInfo) { s.update(p, removing) }

// update mirrors the plugins' AddPod and RemovePod.
func (s *nodeState) update(p *PodInfo, sign int64) {
	cy := s.cycle
	s.requested = s.requested.Plus(p.Request, sign)
	s.pods += sign
	if portsConflict(cy.incoming.Pod, p.Pod) {
		s.portConflicts += sign
	}
	if claimsConflict(cy.claims, p.Pod) {
		s.claimConflicts += sign
	}
	for i := range cy.hardSpread {
		if cy.hardSpread[i].selects(p.Pod) {
			s.spreadChange[i] += sign
		}
	}
	if cy.incoming.terms != nil || p.terms != nil {
		s.updateAffinity(p, sign)
	}
}
