package snapshot

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// VolumeSource is the name of the field that says where a volume comes from.
type VolumeSource string

// The sources of a pod's volumes that are kept.
const (
	EmptyDir  VolumeSource = "emptyDir"
	HostPath  VolumeSource = "hostPath"
	ConfigMap VolumeSource = "configMap"
	GitRepo   VolumeSource = "gitRepo"
	FromClaim VolumeSource = "persistentVolumeClaim"
	Ephemeral VolumeSource = "ephemeral"
	// SomeLocal is hostPath, configMap or gitRepo. Snapshot files of format version 1 do not record which.
	SomeLocal VolumeSource = "hostPath|configMap|gitRepo"
)

// Volume is a volume that lives on the node or comes from a claim.
type Volume struct {
	Name   string       `json:"name"`
	Source VolumeSource `json:"source"`
	// Medium and SizeLimit are set only for an emptyDir.
	Medium    corev1.StorageMedium `json:"medium,omitempty"`
	SizeLimit int64                `json:"sizeLimit,omitzero"`
	Claim     string               `json:"claim,omitempty"`
	// ClaimTemplate is the volumeClaimTemplate of an ephemeral volume.
	ClaimTemplate *Claim `json:"claimTemplate,omitzero"`
}

// Tmpfs reports whether the volume is a memory-backed emptyDir, whose files count as the pod's memory.
func (v Volume) Tmpfs() bool { return v.Source == EmptyDir && v.Medium == corev1.StorageMediumMemory }

// OnDisk mirrors eviction.localVolumeNames: the kubelet counts the volume as the pod's use of the node's disk.
func (v Volume) OnDisk() bool {
	switch v.Source {
	case EmptyDir:
		return v.Medium == corev1.StorageMediumDefault
	case HostPath, ConfigMap, GitRepo, SomeLocal:
		return true
	}
	return false
}

func trimVolumes(from *corev1.Pod) []Volume {
	var volumes []Volume
	for i := range from.Spec.Volumes {
		if volume := trimVolume(&from.Spec.Volumes[i], from.Name); volume.Source != "" {
			volumes = append(volumes, volume)
		}
	}
	return volumes
}

func trimVolume(spec *corev1.Volume, pod string) Volume {
	volume := Volume{Name: spec.Name}
	switch {
	case spec.EmptyDir != nil:
		volume.Source = EmptyDir
		volume.Medium = spec.EmptyDir.Medium
		if spec.EmptyDir.SizeLimit != nil {
			volume.SizeLimit = units.Value(*spec.EmptyDir.SizeLimit)
		}
	case spec.HostPath != nil:
		volume.Source = HostPath
	case spec.ConfigMap != nil:
		volume.Source = ConfigMap
	case spec.GitRepo != nil: //nolint:staticcheck // localVolumeNames still counts it.
		volume.Source = GitRepo
	case spec.PersistentVolumeClaim != nil:
		volume.Source = FromClaim
		volume.Claim = spec.PersistentVolumeClaim.ClaimName
	case spec.Ephemeral != nil:
		volume.Source = Ephemeral
		volume.Claim = pod + "-" + spec.Name
		if template := spec.Ephemeral.VolumeClaimTemplate; template != nil {
			volume.ClaimTemplate = new(NewClaim(&corev1.PersistentVolumeClaim{Spec: template.Spec}))
		}
	}
	return volume
}
