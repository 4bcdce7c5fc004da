// Package scheduling holds the rules of the default scheduler.
// Upstream names in comments are in k8s.io/kubernetes/pkg/scheduler unless a package is given.
package scheduling

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Cluster is the scheduler's picture of a cluster. A what-if changes a Clone.
type Cluster struct {
	Nodes   []NodeInfo
	budgets []budget
	// lowestPriority is a floor under every pod's priority. A pod that is not above it can preempt nothing.
	lowestPriority int32

	// initial is shared by clones, which record their changes in added and removed.
	initial podIndex
	added   podIndex
	removed map[*PodInfo]bool

	// These never change.
	nodeIndex       map[string]int
	namespaceLabels map[string]labels.Set
	claims          map[types.NamespacedName]ClaimInfo
}

// NewCluster builds the picture from a snapshot.
func NewCluster(snap *snapshot.Snapshot) *Cluster {
	policies := cmp.Or(snap.Policies, &snapshot.Policies{})
	c := &Cluster{
		budgets:         newBudgets(policies.Budgets),
		lowestPriority:  math.MaxInt32,
		initial:         newPodIndex(),
		added:           newPodIndex(),
		removed:         map[*PodInfo]bool{},
		nodeIndex:       map[string]int{},
		namespaceLabels: map[string]labels.Set{},
		claims:          indexClaims(policies),
	}
	for _, namespace := range policies.Namespaces {
		c.namespaceLabels[namespace.Name] = namespace.Labels
	}
	for i, node := range snap.Nodes {
		c.nodeIndex[node.Name] = i
		c.Nodes = append(c.Nodes, newNodeInfo(node))
	}
	for _, pod := range snap.Pods {
		c.addInitial(pod)
	}
	return c
}

func (c *Cluster) addInitial(pod *snapshot.Pod) {
	node := c.Node(cmp.Or(pod.Node, pod.Placement.Nominated))
	if node == nil || pod.Finished() {
		return
	}
	p := NewPodInfo(pod)
	if pod.Node == "" {
		node.nominated = append(node.nominated, p)
		return
	}
	c.place(p, node)
	c.initial.add(p)
}

func (c *Cluster) place(p *PodInfo, node *NodeInfo) {
	p.nodeIndex = c.nodeIndex[node.Name()]
	node.Pods = append(node.Pods, p)
	node.updateRequested(p, adding)
	c.lowestPriority = min(c.lowestPriority, p.Pod.Priority)
}

// Clone is cheap: it copies no pod.
func (c *Cluster) Clone() *Cluster {
	clone := *c
	clone.Nodes = slices.Clone(c.Nodes)
	clone.budgets = slices.Clone(c.budgets)
	clone.added = c.added.clone()
	clone.removed = maps.Clone(c.removed)
	return &clone
}

// Node returns the node of that name, or nil.
func (c *Cluster) Node(name string) *NodeInfo {
	if i, found := c.nodeIndex[name]; found {
		return &c.Nodes[i]
	}
	return nil
}

// Bind puts a new pod on a node.
func (c *Cluster) Bind(p *PodInfo, nodeName string) {
	node := c.Node(nodeName)
	node.Pods = slices.Clip(node.Pods) // So that appending leaves the clones' lists alone.
	c.place(p, node)
	c.added.add(p)
}

// Remove takes a pod off its node.
func (c *Cluster) Remove(p *PodInfo) {
	if c.removed[p] {
		return
	}
	c.removed[p] = true
	node := &c.Nodes[p.nodeIndex]
	node.Pods = slices.DeleteFunc(slices.Clone(node.Pods), func(other *PodInfo) bool { return other == p })
	node.updateRequested(p, removing)
}

// Terminate deletes a pod on a dead node. It stays there, as no kubelet confirms it: spreading
// ignores it from now on, but anti-affinity does not.
func (c *Cluster) Terminate(p *PodInfo) {
	terminating := p.Replacement()
	terminating.Pod.Deleted = time.Unix(1, 0) // Any time will do.
	c.Remove(p)
	c.Bind(terminating, p.Pod.Node)
}

// Removed reports whether a what-if has taken the pod off its node.
func (c *Cluster) Removed(p *PodInfo) bool { return c.removed[p] }

// InitialPods returns the pods of a namespace that were there to begin with.
func (c *Cluster) InitialPods(namespace string) []*PodInfo { return c.initial.byNamespace[namespace] }

// selectorOf takes a selector that does not parse to match nothing.
func selectorOf(from *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(from)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}
