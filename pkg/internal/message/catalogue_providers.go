package message

// Where to change the kubelet's configuration, for each provider.
var (
	SetInAKSNodePool = define0(statement, "where-to-set/aks",
		"Set these values in the node pool's custom kubelet configuration. "+
			"Reservations and thresholds are a preview feature there. If you cannot use it, choose larger nodes.")

	SetInKarpenterNodeClass = define0(statement, "where-to-set/karpenter",
		"Set these values under spec.kubelet in the node pool's EC2NodeClass. Karpenter then replaces the nodes.")

	SetInBottlerocketUserData = define0(statement, "where-to-set/bottlerocket",
		"Set these values as kube-reserved and eviction-hard, under settings.kubernetes in the launch template's user data.")

	SetInEKSNodeConfig = define0(statement, "where-to-set/eks",
		"Set these values under spec.kubelet.config of a NodeConfig in the launch template's user data. Only new nodes use them.")

	SetInGKESystemConfig = define0(statement, "where-to-set/gke",
		"Set these values in the node pool's system configuration (--system-config-from-file). "+
			"GKE accepts only some kubelet settings there. If it refuses these, choose larger nodes.")

	SetInOpenShiftKubeletConfig = define0(statement, "where-to-set/openshift",
		"Set these values under spec.kubeletConfig of a KubeletConfig for the MachineConfigPool.")

	SetInTalosMachineConfig = define0(statement, "where-to-set/talos",
		"Set these values under machine.kubelet.extraConfig in the machine configuration.")

	SetInRancherKubeletArg = define0(statement, "where-to-set/rancher",
		"Save this configuration in a file, and add kubelet-arg: config=FILE to the node's config.yaml.")

	SetInKubeadmConfigMap = define0(statement, "where-to-set/kubeadm",
		"Set these values in the kubelet-config ConfigMap of kube-system. "+
			"Then run 'kubeadm upgrade node phase kubelet-config' on each node.")

	SetInKindConfigPatch = define0(statement, "where-to-set/kind",
		"Add this KubeletConfiguration under kubeadmConfigPatches in the kind cluster's configuration.")

	SetInKubeletConfigFile = define0(statement, "where-to-set/file",
		"Save this configuration as 99-headroom.conf in the kubelet's --config-dir, and restart the kubelet. "+
			"If the kubelet has no --config-dir, set these fields in its --config file.")
)
