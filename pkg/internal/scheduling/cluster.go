// Package scheduling holds the rules of admission, of the default scheduler and of the node
// controllers. Upstream names in comments are in k8s.io/kubernetes/pkg/scheduler unless a package is given.
package scheduling

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Pod is a pod as the scheduler holds it.
type Pod struct {
	*snapshot.Pod
	Request snapshot.Resources
	// scored is the request with the stand-ins that scoring gives to containers that have none.
	scored snapshot.Resources
	// host is the index of the pod's node, or -1.
	host int
	// terms is nil for the many pods with no pod affinity of any kind.
	terms *podTerms
}

// NewPod works out a pod's requests. The pod is on no node until it is bound.
func NewPod(from *snapshot.Pod) *Pod {
	p := &Pod{Pod: from, host: -1, terms: newPodTerms(from), Request: snapshot.Resources{
		CPU: from.Reserves(corev1.ResourceCPU), Memory: from.Reserves(corev1.ResourceMemory), Storage: from.Reserves(corev1.ResourceEphemeralStorage),
	}}
	for i := range from.Containers {
		for name := range from.Containers[i].Requests.Other {
			p.Request.Set(name, from.Reserves(name))
		}
	}
	p.scored.CPU = max(p.Request.CPU, from.Aggregate(func(c *snapshot.Container) int64 { return cmp.Or(c.Requests.CPU, 100) }))
	p.scored.Memory = max(p.Request.Memory, from.Aggregate(func(c *snapshot.Container) int64 { return cmp.Or(c.Requests.Memory, 200*units.Mi) }))
	return p
}

// Node is a node with the pods that count against it.
type Node struct {
	*snapshot.Node
	Pods []*Pod
	// Closed keeps every pod off a node that is lost or being drained.
	Closed            bool
	requested, scored snapshot.Resources
	nominated         []*Pod
	// object is what component-helpers' matchers take.
	object  *corev1.Node
	maxPods int
	// These are read from the labels once, as a large what-if asks for them millions of times.
	hostname, zone, failureZone string
	excludedFromDisruption      bool
}

// Free returns how much of a resource is not requested.
func (n *Node) Free(name corev1.ResourceName) int64 {
	return n.Allocatable.Get(name) - n.requested.Get(name)
}

func (n *Node) account(p *Pod, sign int64) {
	n.requested, n.scored = n.requested.Plus(p.Request, sign), n.scored.Plus(p.scored, sign)
}

type family struct {
	namespace string
	owner     snapshot.Owner
}

type budget struct {
	snapshot.Budget
	selector labels.Selector
}

// Cluster is the scheduler's picture of a cluster. A what-if changes a Clone.
type Cluster struct {
	Nodes    []Node
	policies *snapshot.Policies
	budgets  []budget
	index    map[string]int
	// lowest is the lowest priority of any pod, under which nothing can be preempted.
	lowest int32

	// first is shared by clones, which record their changes in added and removed.
	first, added podIndex
	removed      map[*Pod]bool

	namespaceLabels map[string]labels.Set
	claims          map[[2]string]claim
}

type podIndex struct {
	families   map[family][]*Pod
	namespaces map[string][]*Pod
	withTerms  []*Pod
}

func newPodIndex() podIndex {
	return podIndex{families: map[family][]*Pod{}, namespaces: map[string][]*Pod{}}
}

func (x *podIndex) add(p *Pod) {
	x.families[familyOf(p)], x.namespaces[p.Namespace] = append(x.families[familyOf(p)], p), append(x.namespaces[p.Namespace], p)
	if p.terms != nil {
		x.withTerms = append(x.withTerms, p)
	}
}

// claim is a PersistentVolumeClaim with its volume, which is nil if it is unbound or unknown.
type claim struct {
	snapshot.Claim
	disk *snapshot.PersistentVolume
}

// NewCluster builds the picture from a snapshot.
func NewCluster(snap *snapshot.Snapshot) *Cluster {
	c := &Cluster{
		policies: cmp.Or(snap.Policies, &snapshot.Policies{}), index: map[string]int{}, lowest: math.MaxInt32,
		first: newPodIndex(), added: newPodIndex(), removed: map[*Pod]bool{},
		namespaceLabels: map[string]labels.Set{}, claims: map[[2]string]claim{},
	}
	for i, node := range snap.Nodes {
		c.index[node.Name] = i
		c.Nodes = append(c.Nodes, Node{
			Node: node, maxPods: int(node.Allocatable.Get(corev1.ResourcePods)),
			object: &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}},
		})
		c.Nodes[i].readTopology()
	}
	for _, from := range snap.Pods {
		node := c.Node(cmp.Or(from.Node, from.Placement.Nominated))
		if node == nil || from.Finished() {
			continue
		}
		p := NewPod(from)
		if from.Node == "" {
			node.nominated = append(node.nominated, p)
			continue
		}
		p.host, c.lowest, node.Pods = c.index[from.Node], min(c.lowest, p.Priority), append(node.Pods, p)
		node.account(p, 1)
		c.first.add(p)
	}
	c.indexPolicies()
	return c
}

func familyOf(p *Pod) family { return family{p.Namespace, p.Owner} }

func (c *Cluster) indexPolicies() {
	for _, b := range c.policies.Budgets {
		c.budgets = append(c.budgets, budget{b, selectorOf(b.Selector)})
	}
	for _, namespace := range c.policies.Namespaces {
		c.namespaceLabels[namespace.Name] = namespace.Labels
	}
	disks := map[string]*snapshot.PersistentVolume{}
	for i := range c.policies.Volumes {
		disks[c.policies.Volumes[i].Name] = &c.policies.Volumes[i]
	}
	for _, pvc := range c.policies.Claims {
		c.claims[[2]string{pvc.Namespace, pvc.Name}] = claim{pvc, disks[pvc.Volume]}
	}
}

func selectorOf(from *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(from)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// Clone is cheap: it copies no pod.
func (c *Cluster) Clone() *Cluster {
	clone := *c
	clone.Nodes, clone.budgets, clone.added, clone.removed = slices.Clone(c.Nodes), slices.Clone(c.budgets), newPodIndex(), maps.Clone(c.removed)
	for _, pods := range c.added.namespaces {
		for _, p := range pods {
			clone.added.add(p)
		}
	}
	return &clone
}

// Node returns the node of that name, or nil.
func (c *Cluster) Node(name string) *Node {
	if i, found := c.index[name]; found {
		return &c.Nodes[i]
	}
	return nil
}

// Bind puts a new pod on a node.
func (c *Cluster) Bind(p *Pod, name string) {
	node := c.Node(name)
	p.host, c.lowest, node.Pods = c.index[name], min(c.lowest, p.Priority), append(slices.Clip(node.Pods), p)
	c.added.add(p)
	node.account(p, 1)
}

// Remove takes a pod off its node.
func (c *Cluster) Remove(p *Pod) {
	if c.removed[p] {
		return
	}
	node := &c.Nodes[p.host]
	c.removed[p], node.Pods = true, slices.DeleteFunc(slices.Clone(node.Pods), func(other *Pod) bool { return other == p })
	node.account(p, -1)
}

// Removed reports whether a what-if has taken the pod off its node.
func (c *Cluster) Removed(p *Pod) bool { return c.removed[p] }

// PodsOf returns the pods of a namespace that were there to begin with.
func (c *Cluster) PodsOf(namespace string) []*Pod { return c.first.namespaces[namespace] }

func inNamespace(name string) func(*podIndex) []*Pod {
	return func(x *podIndex) []*Pod { return x.namespaces[name] }
}

// each visits the pods of one entry of the index that are on a node now.
func (c *Cluster) each(entry func(*podIndex) []*Pod, visit func(*Pod, *Node)) {
	for _, list := range [][]*Pod{entry(&c.first), entry(&c.added)} {
		for _, p := range list {
			if len(c.removed) == 0 || !c.removed[p] {
				visit(p, &c.Nodes[p.host])
			}
		}
	}
}

// Successor returns the pod that a controller would create in this one's place.
func (p *Pod) Successor() *Pod {
	next, template := *p, *p.Pod
	template.Node, template.Placement.Nominated, template.Ready = "", "", false
	template.Started, template.Deleted = time.Time{}, time.Time{}
	next.Pod, next.host = &template, -1
	return &next
}
