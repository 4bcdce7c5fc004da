package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Security holds the template fields that Pod Security admission checks, except annotations and the hosts of probes.
type Security struct {
	HostPID    bool                       `json:"hostPID,omitzero"`
	HostIPC    bool                       `json:"hostIPC,omitzero"`
	HostUsers  *bool                      `json:"hostUsers,omitzero"`
	OS         *corev1.PodOS              `json:"os,omitzero"`
	Pod        *corev1.PodSecurityContext `json:"pod,omitzero"`
	Containers []ContainerSecurity        `json:"containers,omitempty"`
	// HostPaths names the hostPath volumes. InTree names the volumes that use an in-tree plugin, such as nfs.
	HostPaths []string `json:"hostPaths,omitempty"`
	InTree    []string `json:"inTree,omitempty"`
}

// ContainerSecurity holds the container fields that Pod Security admission checks.
type ContainerSecurity struct {
	Name      string                  `json:"name"`
	Context   *corev1.SecurityContext `json:"context,omitzero"`
	HostPorts []int32                 `json:"hostPorts,omitempty"`
}

func newSecurity(spec *corev1.PodSpec) Security {
	security := Security{
		HostPID: spec.HostPID, HostIPC: spec.HostIPC, HostUsers: spec.HostUsers, OS: spec.OS, Pod: spec.SecurityContext.DeepCopy(),
	}
	if security.Pod != nil {
		dropCredentials(security.Pod.WindowsOptions)
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		security.Containers = append(security.Containers, newContainerSecurity(&container))
	}
	for _, volume := range spec.Volumes {
		switch {
		case volume.HostPath != nil:
			security.HostPaths = append(security.HostPaths, volume.Name)
		case isInTree(volume.VolumeSource):
			security.InTree = append(security.InTree, volume.Name)
		}
	}
	return security
}

func newContainerSecurity(from *corev1.Container) ContainerSecurity {
	container := ContainerSecurity{Name: from.Name, Context: from.SecurityContext.DeepCopy()}
	if container.Context != nil {
		dropCredentials(container.Context.WindowsOptions)
	}
	for _, port := range from.Ports {
		if port.HostPort != 0 {
			container.HostPorts = append(container.HostPorts, port.HostPort)
		}
	}
	return container
}

func dropCredentials(options *corev1.WindowsSecurityContextOptions) {
	if options != nil {
		*options = corev1.WindowsSecurityContextOptions{HostProcess: options.HostProcess}
	}
}

// isInTree reports whether a volume uses an in-tree plugin. A volume with no source defaults to emptyDir, so the result is false.
func isInTree(source corev1.VolumeSource) bool {
	common := corev1.VolumeSource{
		ConfigMap: source.ConfigMap, CSI: source.CSI, DownwardAPI: source.DownwardAPI, EmptyDir: source.EmptyDir,
		Ephemeral: source.Ephemeral, Image: source.Image, PersistentVolumeClaim: source.PersistentVolumeClaim,
		Projected: source.Projected, Secret: source.Secret,
	}
	return source != common
}
