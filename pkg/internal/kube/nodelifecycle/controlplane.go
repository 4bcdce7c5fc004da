package nodelifecycle

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// ControlPlane lists the nodes that run each control plane component, if the control plane runs on the cluster's own nodes.
type ControlPlane []component

type component struct {
	name  string
	nodes sets.Set[string]
	// down counts the instances whose node is already unreachable or deleted.
	down int
}

// NewControlPlane finds the components by their static pods, which kubeadm and similar tools create.
// If there are none, as with k3s, it uses the nodes' role labels. The result is empty for a managed control plane.
func NewControlPlane(snap *snapshot.Snapshot) ControlPlane {
	hosts := map[string][]string{}
	for _, pod := range snap.Pods {
		if pod.Static && pod.Active() && pod.Namespace == metav1.NamespaceSystem {
			name := cmp.Or(pod.Labels["component"], pod.Labels["k8s-app"])
			hosts[name] = append(hosts[name], pod.Node)
		}
	}
	var plane ControlPlane
	for _, part := range []struct{ name, label, role string }{
		{"etcd", "etcd", "etcd"},
		{"API server", "kube-apiserver", "control-plane"},
		{"controller manager", "kube-controller-manager", "control-plane"},
		{"scheduler", "kube-scheduler", "control-plane"},
	} {
		names := hosts[part.label]
		if names == nil {
			names = nodesWithRole(snap, part.role)
		}
		if names != nil {
			plane = append(plane, newComponent(snap, part.name, names))
		}
	}
	return plane
}

func nodesWithRole(snap *snapshot.Snapshot, role string) (names []string) {
	for _, node := range snap.Nodes {
		if node.Labels.Has("node-role.kubernetes.io/" + role) {
			names = append(names, node.Name)
		}
	}
	return names
}

func newComponent(snap *snapshot.Snapshot, name string, hosts []string) component {
	c := component{name: name, nodes: sets.New[string]()}
	for _, host := range hosts {
		if node := snap.Node(host); node == nil || node.Unreachable() {
			c.down++
		} else {
			c.nodes.Insert(host)
		}
	}
	return c
}

// Loses names what stops working when these nodes are lost, such as "the only scheduler" or "etcd's quorum".
func (p ControlPlane) Loses(lost []*snapshot.Node) (parts []string) {
	for _, c := range p {
		left := c.nodes.Len()
		for _, node := range lost {
			if c.nodes.Has(node.Name) {
				left--
			}
		}
		members := c.nodes.Len() + c.down
		switch {
		case left == c.nodes.Len():
		case left == 0 && c.nodes.Len() == 1 && (c.name != "etcd" || members == 1):
			parts = append(parts, "the only "+c.name)
		case c.name == "etcd" && left <= members/2:
			parts = append(parts, "etcd's quorum")
		case left == 0:
			parts = append(parts, "every "+c.name)
		}
	}
	return parts
}
