package scheduling

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Decision is what the scheduler would do with one pod.
type Decision struct {
	// Node is nil when the pod stays Pending.
	Node *NodeInfo
	// Feasible are the nodes that fit as they are.
	Feasible []*NodeInfo
	// Victims must leave Node first. BudgetViolations counts those whose disruption budget does not allow it.
	Victims          []*PodInfo
	BudgetViolations int
	// Sampled is true when more nodes offer a preemption than the scheduler looks at.
	Sampled bool

	cycle *cycle
	// candidates holds every node's preemption, the chosen one first.
	candidates []Candidate
}

// Schedule mirrors schedulePod and, where no node fits, the DefaultPreemption plugin. It changes nothing.
func (c *Cluster) Schedule(p *PodInfo) *Decision {
	cy := c.newCycle(p)
	feasible, resolvable := cy.findNodesThatFit()
	d := &Decision{Feasible: feasible, cycle: cy}
	if len(feasible) > 0 {
		d.Node = cy.selectHost(feasible)
		return d
	}

	d.candidates = cy.findCandidates(resolvable)
	if len(d.candidates) > 0 {
		best := d.candidates[0]
		d.Node = best.Node
		d.Victims = best.Victims
		d.BudgetViolations = best.BudgetViolations
		d.Sampled = len(d.candidates) > candidatesLookedAt(len(resolvable))
	}
	return d
}

// findNodesThatFit also returns the nodes where preemption might help, if the pod may preempt.
func (cy *cycle) findNodesThatFit() (feasible, resolvable []*NodeInfo) {
	nodes := cy.cluster.Nodes
	mayPreempt := cy.mayPreempt()
	feasible = make([]*NodeInfo, 0, len(nodes))
	for i := range nodes {
		node := &nodes[i]
		refusal := cy.filter(node)
		switch {
		case !refusal.Refused():
			feasible = append(feasible, node)
		case refusal.Resolvable && mayPreempt:
			resolvable = append(resolvable, node)
		}
	}
	return feasible, resolvable
}

// Apply carries a decision out: the victims go, spending their budgets, and the pod is bound.
func (c *Cluster) Apply(d *Decision) {
	for _, victim := range d.Victims {
		c.Remove(victim)
		c.SpendBudgets(victim.Pod)
	}
	if d.Node != nil {
		c.Bind(d.cycle.incoming, d.Node.Name())
	}
}

// Refusal says why the pod does not fit a node as it is.
func (d *Decision) Refusal(node *NodeInfo) Refusal { return d.cycle.filter(node) }

// LargestFit returns the largest part of the pod's request that would fit as things are, and where, or a nil node.
func (d *Decision) LargestFit() (request snapshot.Resources, on *NodeInfo) {
	cy := d.cycle
	var bestShare float64
	for i := range cy.cluster.Nodes {
		node := &cy.cluster.Nodes[i]
		if !cy.filter(node).Short {
			continue
		}
		smaller, share := cy.shrinkToFit(node)
		if share > bestShare && cy.fitsWithRequest(smaller, node) {
			request = smaller
			on = node
			bestShare = share
		}
	}
	return request, on
}

// shrinkToFit cuts the pod's request to what is free on a node. share is what remains of the resource that is cut most.
func (cy *cycle) shrinkToFit(node *NodeInfo) (request snapshot.Resources, share float64) {
	share = 1
	for _, name := range cy.resources {
		wanted := cy.incoming.Request.Get(name)
		free := node.Free(name)
		request.Set(name, min(wanted, free))
		share = min(share, float64(free)/float64(wanted))
	}
	return request, share
}

func (cy *cycle) fitsWithRequest(request snapshot.Resources, node *NodeInfo) bool {
	resized := *cy.incoming
	resized.Request = request
	again := *cy
	again.incoming = &resized
	return !again.filter(node).Refused()
}
