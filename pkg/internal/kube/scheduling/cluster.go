// Package scheduling holds the rules of the default scheduler.
// Upstream names in comments are in k8s.io/kubernetes/pkg/scheduler unless a package is given.
package scheduling

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Cluster is the scheduler's picture of a cluster. Every change to it goes in a log, which can take it back.
type Cluster struct {
	Nodes []*NodeInfo
	// Pods are the snapshot's unfinished pods, in its order, whatever has become of them since.
	Pods    []*PodInfo
	Budgets []*Budget
	Storage *Storage
	// Chance breaks ties, as the scheduler does. Without it the first node wins.
	Chance *rand.Rand

	log             *undo.Log
	nodesByName     map[string]*NodeInfo
	namespaceLabels map[string]labels.Set
	tallies         tallies
	budgetIndex     selectorIndex[*Budget]
	// domainCounts remembers how many domains some topology keys give, until a node comes or goes.
	domainCounts map[string]int
	// lowestPriority is a floor under every pod's priority. A pod that is not above it can preempt nothing.
	lowestPriority int32
	// nextStart is where a sampled search takes up (nextStartNodeIndex).
	nextStart int
}

// NewCluster builds the picture from a snapshot.
func NewCluster(snap *snapshot.Snapshot, log *undo.Log) *Cluster {
	policies := cmp.Or(snap.Policies, &snapshot.Policies{})
	c := &Cluster{
		Storage:         newStorage(snap, log),
		log:             log,
		nodesByName:     map[string]*NodeInfo{},
		namespaceLabels: map[string]labels.Set{},
		tallies:         newTallies(),
		domainCounts:    map[string]int{},
		lowestPriority:  math.MaxInt32,
	}
	for _, namespace := range policies.Namespaces {
		c.namespaceLabels[namespace.Name] = namespace.Labels
	}
	for i := range policies.Budgets {
		c.addBudget(&policies.Budgets[i])
	}
	for _, node := range snap.Nodes {
		info := newNodeInfo(node)
		c.Nodes = append(c.Nodes, info)
		c.nodesByName[node.Name] = info
	}
	for _, node := range policies.CSINodes {
		if info := c.Node(node.Name); info != nil {
			info.attachLimits = node.Limits
		}
	}
	var previous *PodInfo
	for _, pod := range snap.Pods {
		if !pod.Finished() {
			previous = newPodInfo(pod, previous)
			c.addInitial(previous)
		}
	}
	return c
}

func (c *Cluster) addInitial(p *PodInfo) {
	c.Pods = append(c.Pods, p)
	if node := c.Node(p.Pod.Node); node != nil {
		node.Pods = append(node.Pods, p)
		c.attach(p, node)
	}
	if node := c.Node(p.Pod.Placement.Nominated); node != nil && p.Pod.Node == "" {
		node.nominated = append(node.nominated, p)
		p.nominated = node
	}
}

// attach and detach keep the sums in step with a node's list of pods.
func (c *Cluster) attach(p *PodInfo, node *NodeInfo) {
	p.node = node
	if !p.known {
		p.known = true
		c.tallies.pods.add(p)
		c.Storage.addUser(p)
	}
	node.updateRequested(p, adding)
	c.count(p, adding)
	c.lowestPriority = min(c.lowestPriority, p.Pod.Priority)
}

func (c *Cluster) detach(p *PodInfo) {
	c.count(p, removing)
	p.node.updateRequested(p, removing)
	p.node = nil
}

// Node returns the node of that name, or nil.
func (c *Cluster) Node(name string) *NodeInfo { return c.nodesByName[name] }

// Bind puts a pod on a node, with its volumes. started is when its kubelet takes it up.
func (c *Cluster) Bind(p *PodInfo, node *NodeInfo, started time.Time) {
	c.Nominate(p, nil)
	c.Storage.bindClaims(p.Pod, node)
	undo.Set(c.log, &p.started, started)
	undo.Append(c.log, &node.Pods, p)
	c.attach(p, node)
	c.log.Add(func() { c.detach(p) })
}

// Terminate marks a pod as deleted. It keeps its room, and anti-affinity still sees it, but spreading does not.
func (c *Cluster) Terminate(p *PodInfo, preempted bool) {
	set := func(terminating bool) {
		c.count(p, removing)
		p.terminating = terminating
		c.count(p, adding)
	}
	undo.Set(c.log, &p.preempted, preempted)
	if p.node != nil && !p.terminating {
		set(true)
		c.log.Add(func() { set(false) })
	}
}

// Remove forgets a pod.
func (c *Cluster) Remove(p *PodInfo) {
	c.Nominate(p, nil)
	node := p.node
	if node == nil {
		return
	}
	undo.Delete(c.log, &node.Pods, p)
	c.detach(p)
	c.log.Add(func() { c.attach(p, node) })
}

// Nominate keeps a node's room for a pod that has preempted others there. A nil node gives that up.
func (c *Cluster) Nominate(p *PodInfo, node *NodeInfo) {
	if p.nominated == node {
		return
	}
	if p.nominated != nil {
		undo.Delete(c.log, &p.nominated.nominated, p)
	}
	undo.Set(c.log, &p.nominated, node)
	if node == nil {
		return
	}
	// prepareCandidate: pods of lower priority must look again.
	for _, other := range node.nominated {
		if other.Pod.Priority < p.Pod.Priority {
			c.Nominate(other, nil)
		}
	}
	undo.Append(c.log, &node.nominated, p)
}

// UpdateNode gives a node other taints, or a cordon. Its labels must stay as they are.
func (c *Cluster) UpdateNode(node *NodeInfo, to *snapshot.Node) { undo.Set(c.log, &node.Node, to) }

// AddNode adds an empty node, which can attach as many volumes as another.
func (c *Cluster) AddNode(node *snapshot.Node, like *NodeInfo) *NodeInfo {
	info := newNodeInfo(node)
	info.attachLimits = like.attachLimits
	undo.Append(c.log, &c.Nodes, info)
	undo.Put(c.log, c.nodesByName, node.Name, info)
	undo.Set(c.log, &c.domainCounts, map[string]int{})
	return info
}

// RemoveNodes forgets some nodes, and the pods on them.
func (c *Cluster) RemoveNodes(nodes ...*NodeInfo) {
	for _, node := range nodes {
		for _, p := range node.Pods {
			c.Remove(p)
		}
		for _, p := range node.nominated {
			c.Nominate(p, nil)
		}
		undo.Put(c.log, c.nodesByName, node.Name(), nil)
	}
	removed := func(node *NodeInfo) bool { return c.Node(node.Name()) == nil }
	undo.Set(c.log, &c.Nodes, slices.DeleteFunc(slices.Clone(c.Nodes), removed))
	undo.Set(c.log, &c.domainCounts, map[string]int{})
}
