package provider

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// WhereToSet says where a node's kubelet takes its reservations and thresholds.
func WhereToSet(node *snapshot.Node) string {
	const upstream = "in the file that the kubelet's --config names, or a drop-in of its --config-dir; then restart it"
	if node.Labels.Has("karpenter.sh/nodepool") && Of(node) == EKS {
		return "under spec.kubelet of the pool's EC2NodeClass; Karpenter then replaces the nodes"
	}
	switch Of(node) {
	case AKS:
		return "in the node pool's custom kubelet configuration, where reservations and thresholds are a preview; else take larger nodes"
	case EKS:
		if strings.Contains(node.OSImage, "Bottlerocket") {
			return "under settings.kubernetes in the launch template's user data, as kube-reserved and eviction-hard"
		}
		return "under spec.kubelet.config of a NodeConfig in the launch template's user data; new nodes take it"
	case GKE:
		return "in the node pool's system configuration (--system-config-from-file), which takes only some kubelet settings; else take larger nodes"
	case OpenShift:
		return "under spec.kubeletConfig of a KubeletConfig for the MachineConfigPool"
	case Talos:
		return "under machine.kubelet.extraConfig in the machine configuration"
	case K3s, RKE2:
		return "in a file that you name with kubelet-arg: config=FILE in the node's config.yaml"
	case Kubeadm:
		return "in the kubelet-config ConfigMap of kube-system, and then 'kubeadm upgrade node phase kubelet-config' on each node"
	case Kind:
		return "as a KubeletConfiguration under kubeadmConfigPatches in the cluster's configuration"
	}
	return upstream
}
