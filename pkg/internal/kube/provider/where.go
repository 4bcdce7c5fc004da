package provider

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// ConfigPlace is where a user changes the reservations and thresholds of a node's kubelet.
type ConfigPlace int

// The places. KubeletConfigFile is for every node whose provider has no place of its own.
const (
	KubeletConfigFile ConfigPlace = iota
	AKSNodePool
	KarpenterNodeClass
	BottlerocketUserData
	EKSNodeConfig
	GKESystemConfig
	OpenShiftKubeletConfig
	TalosMachineConfig
	RancherKubeletArg
	KubeadmConfigMap
	KindConfigPatch
)

// TakesWholeFile reports whether the place needs a complete KubeletConfiguration, with apiVersion and kind. The others take only fields.
func (p ConfigPlace) TakesWholeFile() bool {
	return p == KubeletConfigFile || p == RancherKubeletArg || p == KindConfigPatch
}

// WhereToSet returns the place that configures a node's kubelet.
func WhereToSet(node *snapshot.Node) ConfigPlace {
	switch Of(node) {
	case AKS:
		return AKSNodePool
	case EKS:
		switch {
		case node.Labels.Has("karpenter.sh/nodepool"):
			return KarpenterNodeClass
		case strings.Contains(node.OSImage, "Bottlerocket"):
			return BottlerocketUserData
		}
		return EKSNodeConfig
	case GKE:
		return GKESystemConfig
	case OpenShift:
		return OpenShiftKubeletConfig
	case Talos:
		return TalosMachineConfig
	case K3s, RKE2:
		return RancherKubeletArg
	case Kubeadm:
		return KubeadmConfigMap
	case Kind:
		return KindConfigPatch
	}
	return KubeletConfigFile
}
