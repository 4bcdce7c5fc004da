package scheduling

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// NodeInfo is a node with the pods that count against it (framework.NodeInfo).
type NodeInfo struct {
	Node *snapshot.Node
	Pods []*PodInfo

	requested        snapshot.Resources
	nonZeroRequested snapshot.Resources
	// nominated are the pending pods that have preempted others here.
	nominated []*PodInfo
	// object is the Node in the form that the matchers of component-helpers need.
	object       *corev1.Node
	attachLimits map[string]int32

	// These fields cache map lookups, which a large simulation would repeat millions of times.
	allowedPods    int64
	hostname, zone string
}

func newNodeInfo(node *snapshot.Node) *NodeInfo {
	return &NodeInfo{
		Node:        node,
		object:      &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}},
		allowedPods: node.Allocatable.Get(corev1.ResourcePods),
		hostname:    node.Labels[corev1.LabelHostname],
		zone:        node.Labels[corev1.LabelTopologyZone],
	}
}

// Name returns the node's name.
func (n *NodeInfo) Name() string { return n.Node.Name }

// Free returns how much of a resource is not requested.
func (n *NodeInfo) Free(name corev1.ResourceName) int64 {
	return n.Node.Allocatable.Get(name) - n.requested.Get(name)
}

// The signs for counting a pod that is added or removed.
const (
	adding   int64 = 1
	removing int64 = -1
)

func (n *NodeInfo) updateRequested(p *PodInfo, sign int64) {
	n.requested = n.requested.Plus(p.Request, sign)
	n.nonZeroRequested = n.nonZeroRequested.Plus(p.nonZeroRequest, sign)
}

// domain returns the node's value of a topology key, without a map lookup for the two usual ones.
func (n *NodeInfo) domain(topologyKey string) (value string, labelled bool) {
	switch {
	case topologyKey == corev1.LabelHostname && n.hostname != "":
		return n.hostname, true
	case topologyKey == corev1.LabelTopologyZone && n.zone != "":
		return n.zone, true
	}
	value, labelled = n.Node.Labels[topologyKey]
	return value, labelled
}
