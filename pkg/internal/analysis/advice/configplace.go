package advice

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/provider"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
)

// configInstructions tells the user how to change the kubelet's configuration in that place.
func configInstructions(place provider.ConfigPlace) message.Message {
	switch place {
	case provider.AKSNodePool:
		return message.SetInAKSNodePool()
	case provider.KarpenterNodeClass:
		return message.SetInKarpenterNodeClass()
	case provider.BottlerocketUserData:
		return message.SetInBottlerocketUserData()
	case provider.EKSNodeConfig:
		return message.SetInEKSNodeConfig()
	case provider.GKESystemConfig:
		return message.SetInGKESystemConfig()
	case provider.OpenShiftKubeletConfig:
		return message.SetInOpenShiftKubeletConfig()
	case provider.TalosMachineConfig:
		return message.SetInTalosMachineConfig()
	case provider.RancherKubeletArg:
		return message.SetInRancherKubeletArg()
	case provider.KubeadmConfigMap:
		return message.SetInKubeadmConfigMap()
	case provider.KindConfigPatch:
		return message.SetInKindConfigPatch()
	}
	return message.SetInKubeletConfigFile()
}
