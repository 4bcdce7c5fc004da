package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Node is a Node object with what its kubelet, a store and metrics-server said of it.
type Node struct {
	Name string `json:"name"`
	// NameOnly marks a node known only from its pods, because the Node could not be read.
	NameOnly      bool           `json:"nameOnly,omitzero"`
	Labels        labels.Set     `json:"labels,omitempty"`
	Unschedulable bool           `json:"unschedulable,omitzero"`
	Taints        []corev1.Taint `json:"taints,omitempty"`
	Capacity      Resources      `json:"capacity,omitzero"`
	Allocatable   Resources      `json:"allocatable,omitzero"`
	Conditions    []Condition    `json:"conditions,omitempty"`

	KubeletVersion string `json:"kubeletVersion,omitempty"`
	OS             string `json:"os,omitempty"`
	OSImage        string `json:"osImage,omitempty"`
	// Cloud is the scheme of the provider ID. The rest of the ID names an account and is dropped.
	Cloud string `json:"cloud,omitempty"`
	// Kubeadm is true when the node bears kubeadm's annotation.
	Kubeadm bool `json:"kubeadm,omitzero"`
	// Autoscaled is true when the node bears an annotation of the cluster autoscaler.
	Autoscaled bool `json:"autoscaled,omitzero"`

	Config   *KubeletConfig `json:"config,omitzero"`
	Summary  *Summary       `json:"summary,omitzero"`
	Metrics  *Metrics       `json:"metrics,omitzero"`
	Stored   *StoredNode    `json:"stored,omitzero"`
	Failures []Failure      `json:"failures,omitempty"`
}

// Condition is a condition of a node or a pod.
type Condition struct {
	Type    string                 `json:"type"`
	Status  corev1.ConditionStatus `json:"status"`
	Since   time.Time              `json:"since,omitzero"`
	Reason  string                 `json:"reason,omitempty"`
	Message string                 `json:"message,omitempty"`
}

// NewNode trims a Node object.
func NewNode(from *corev1.Node) *Node {
	info := &from.Status.NodeInfo
	node := &Node{
		Name:           from.Name,
		Labels:         from.Labels,
		Unschedulable:  from.Spec.Unschedulable,
		Taints:         from.Spec.Taints,
		Capacity:       NewResources(from.Status.Capacity),
		Allocatable:    NewResources(from.Status.Allocatable),
		KubeletVersion: info.KubeletVersion,
		OS:             info.OperatingSystem,
		OSImage:        info.OSImage,
	}
	_, node.Kubeadm = from.Annotations["kubeadm.alpha.kubernetes.io/cri-socket"]
	for key := range from.Annotations {
		node.Autoscaled = node.Autoscaled || strings.HasPrefix(key, "cluster-autoscaler.kubernetes.io/")
	}
	if scheme, _, found := strings.Cut(from.Spec.ProviderID, "://"); found {
		node.Cloud = scheme
	}
	for _, c := range from.Status.Conditions {
		switch c.Type {
		case corev1.NodeReady, corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure:
			node.Conditions = append(node.Conditions,
				Condition{Type: string(c.Type), Status: c.Status, Since: c.LastTransitionTime.UTC(), Reason: c.Reason})
		}
	}
	return node
}

// Condition returns the condition of that type; its status is empty when there is none.
func (n *Node) Condition(kind corev1.NodeConditionType) Condition {
	return findCondition(n.Conditions, string(kind))
}

func findCondition(conditions []Condition, kind string) Condition {
	if i := slices.IndexFunc(conditions, func(c Condition) bool { return c.Type == kind }); i >= 0 {
		return conditions[i]
	}
	return Condition{}
}

// Ready reports whether the node's Ready condition is True.
func (n *Node) Ready() bool { return n.Condition(corev1.NodeReady).Status == corev1.ConditionTrue }

// Unreachable reports whether the control plane has stopped hearing from the node.
func (n *Node) Unreachable() bool {
	return n.Condition(corev1.NodeReady).Status == corev1.ConditionUnknown
}

// CanHold reports whether something that runs on the node could have this working set.
// Kernel accounting can overshoot the capacity a little, but not by a quarter.
func (n *Node) CanHold(workingSet int64) bool {
	if n.Capacity.Memory == 0 {
		return workingSet > 0 && workingSet < units.Most
	}
	return workingSet > 0 && workingSet <= n.Capacity.Memory+n.Capacity.Memory/4
}

// Windows reports whether the node runs Windows.
func (n *Node) Windows() bool { return n.OS == "windows" }

// Serverless names the service behind a node that is no machine with a kubelet's rules, or returns "".
func (n *Node) Serverless() string {
	switch {
	case n.Labels["eks.amazonaws.com/compute-type"] == "fargate", strings.HasPrefix(n.Name, "fargate-ip-"):
		return "Fargate"
	case n.Labels["type"] == "virtual-kubelet":
		return "virtual-kubelet"
	}
	return ""
}

// Autoscaler names the autoscaler that has left its mark on the node, or returns "".
func (n *Node) Autoscaler() string {
	switch {
	case n.Labels.Has("karpenter.sh/nodepool"), n.Labels.Has("karpenter.sh/provisioner-name"):
		return "Karpenter"
	case n.Autoscaled, slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return strings.HasSuffix(t.Key, "ClusterAutoscaler") }):
		return "the cluster autoscaler"
	}
	return ""
}

// Failure returns why a read from this node's kubelet failed, or nil.
func (n *Node) Failure(read Read) *Failure { return findFailure(n.Failures, read) }

// Pool names the node's pool and machine type, whose nodes should be alike. It is empty if no label gives either.
func (n *Node) Pool() string {
	pool := cmp.Or(
		n.Labels["karpenter.sh/nodepool"],
		n.Labels["eks.amazonaws.com/nodegroup"],
		n.Labels["cloud.google.com/gke-nodepool"],
		n.Labels["kubernetes.azure.com/agentpool"],
		n.Labels["agentpool"],
		n.Labels["pool"],
	)
	return strings.TrimSpace(pool + " " + n.Labels[corev1.LabelInstanceTypeStable])
}
