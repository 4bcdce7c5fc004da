package provider

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// WhereToSet says where a node's kubelet takes its reservations and thresholds.
// It also reports whether that place takes a whole KubeletConfiguration. The others take only its fields.
func WhereToSet(node *snapshot.Node) (where string, isWholeFile bool) {
	if node.Labels.Has("karpenter.sh/nodepool") && Of(node) == EKS {
		return "under spec.kubelet of the pool's EC2NodeClass; Karpenter then replaces the nodes", false
	}
	switch Of(node) {
	case AKS:
		return "in the node pool's custom kubelet configuration, where reservations and thresholds are a preview; else take larger nodes", false
	case EKS:
		if strings.Contains(node.OSImage, "Bottlerocket") {
			return "under settings.kubernetes in the launch template's user data, as kube-reserved and eviction-hard", false
		}
		return "under spec.kubelet.config of a NodeConfig in the launch template's user data; new nodes take it", false
	case GKE:
		return "in the node pool's system configuration (--system-config-from-file), which takes only some kubelet settings; else take larger nodes", false
	case OpenShift:
		return "under spec.kubeletConfig of a KubeletConfig for the MachineConfigPool", false
	case Talos:
		return "under machine.kubelet.extraConfig in the machine configuration", false
	case K3s, RKE2:
		return "in a file that you name with kubelet-arg: config=FILE in the node's config.yaml", true
	case Kubeadm:
		return "in the kubelet-config ConfigMap of kube-system, and then 'kubeadm upgrade node phase kubelet-config' on each node", false
	case Kind:
		return "as a KubeletConfiguration under kubeadmConfigPatches in the cluster's configuration", true
	}
	return "save this as 99-headroom.conf in the kubelet's --config-dir, and restart the kubelet. " +
		"If it has no --config-dir, set these fields in its --config file", true
}
