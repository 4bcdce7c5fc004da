package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Claim is a trimmed PersistentVolumeClaim.
type Claim struct {
	Namespace string                              `json:"namespace,omitempty"`
	Name      string                              `json:"name,omitempty"`
	Volume    string                              `json:"volume,omitempty"`
	Modes     []corev1.PersistentVolumeAccessMode `json:"modes,omitempty"`
	// Class is nil if the claim uses the default StorageClass, and "" if it uses no class.
	Class    *string               `json:"class,omitzero"`
	Bytes    int64                 `json:"bytes,omitzero"`
	Block    bool                  `json:"block,omitzero"`
	Selector *metav1.LabelSelector `json:"selector,omitzero"`
	Deleted  bool                  `json:"deleted,omitzero"`
}

// NewClaim trims a PersistentVolumeClaim.
func NewClaim(from *corev1.PersistentVolumeClaim) Claim {
	claim := Claim{
		Namespace: from.Namespace,
		Name:      from.Name,
		Volume:    from.Spec.VolumeName,
		Modes:     from.Spec.AccessModes,
		Class:     from.Spec.StorageClassName,
		Bytes:     units.Value(from.Spec.Resources.Requests[corev1.ResourceStorage]),
		Block:     isBlock(from.Spec.VolumeMode),
		Selector:  from.Spec.Selector,
		Deleted:   from.DeletionTimestamp != nil,
	}
	if class, annotated := from.Annotations[corev1.BetaStorageClassAnnotation]; annotated {
		claim.Class = &class
	}
	return claim
}

func isBlock(mode *corev1.PersistentVolumeMode) bool {
	return ptr.Deref(mode, "") == corev1.PersistentVolumeBlock
}

// These and HostPath are the PersistentVolume sources that are recorded. For any other source, Source is empty.
const (
	CSI   VolumeSource = "csi"
	Local VolumeSource = "local"
	NFS   VolumeSource = "nfs"
	// SomeMounted is hostPath, local or nfs. Snapshot files of format version 1 do not record which.
	SomeMounted VolumeSource = "hostPath|local|nfs"
)

// PersistentVolume is a trimmed PersistentVolume.
type PersistentVolume struct {
	Name     string               `json:"name"`
	Labels   labels.Set           `json:"labels,omitempty"`
	Affinity *corev1.NodeSelector `json:"affinity,omitzero"`
	Source   VolumeSource         `json:"source,omitempty"`
	// Driver is the CSI driver.
	Driver string                              `json:"driver,omitempty"`
	Class  string                              `json:"class,omitempty"`
	Bytes  int64                               `json:"bytes,omitzero"`
	Modes  []corev1.PersistentVolumeAccessMode `json:"modes,omitempty"`
	Block  bool                                `json:"block,omitzero"`
	Phase  corev1.PersistentVolumePhase        `json:"phase,omitempty"`
	// Claim is the namespace/name of the claim that the volume is bound to or reserved for.
	Claim string `json:"claim,omitempty"`
}

// NewPersistentVolume trims a PersistentVolume.
func NewPersistentVolume(from *corev1.PersistentVolume) PersistentVolume {
	spec := &from.Spec
	volume := PersistentVolume{
		Name:   from.Name,
		Labels: from.Labels,
		Class:  spec.StorageClassName,
		Bytes:  units.Value(spec.Capacity[corev1.ResourceStorage]),
		Modes:  spec.AccessModes,
		Block:  isBlock(spec.VolumeMode),
		Phase:  from.Status.Phase,
	}
	switch {
	case spec.CSI != nil:
		volume.Source = CSI
		volume.Driver = spec.CSI.Driver
	case spec.HostPath != nil:
		volume.Source = HostPath
	case spec.Local != nil:
		volume.Source = Local
	case spec.NFS != nil:
		volume.Source = NFS
	}
	if spec.NodeAffinity != nil {
		volume.Affinity = spec.NodeAffinity.Required
	}
	if spec.ClaimRef != nil {
		volume.Claim = spec.ClaimRef.Namespace + "/" + spec.ClaimRef.Name
	}
	return volume
}

// Attaches reports whether the volume is attached to a node, and not merely mounted.
func (v *PersistentVolume) Attaches() bool {
	return !slices.Contains([]VolumeSource{HostPath, Local, NFS, SomeMounted}, v.Source)
}

// StorageClass is a trimmed StorageClass.
type StorageClass struct {
	Name        string                        `json:"name"`
	Default     bool                          `json:"default,omitzero"`
	Provisioner string                        `json:"provisioner,omitempty"`
	BindingMode storagev1.VolumeBindingMode   `json:"bindingMode,omitempty"`
	Topologies  []corev1.TopologySelectorTerm `json:"topologies,omitempty"`
}

// NewStorageClass trims a StorageClass.
func NewStorageClass(from *storagev1.StorageClass) StorageClass {
	marked := func(annotation string) bool { return from.Annotations[annotation] == "true" }
	return StorageClass{
		Name:        from.Name,
		Default:     marked("storageclass.kubernetes.io/is-default-class") || marked("storageclass.beta.kubernetes.io/is-default-class"),
		Provisioner: from.Provisioner,
		BindingMode: ptr.Deref(from.VolumeBindingMode, storagev1.VolumeBindingImmediate),
		Topologies:  from.AllowedTopologies,
	}
}

// CSINode says how many volumes of each driver a node can attach. A driver with no limit is left out.
type CSINode struct {
	Name   string           `json:"name"`
	Limits map[string]int32 `json:"limits,omitempty"`
}

// NewCSINode trims a CSINode.
func NewCSINode(from *storagev1.CSINode) CSINode {
	node := CSINode{Name: from.Name, Limits: map[string]int32{}}
	for _, driver := range from.Spec.Drivers {
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			node.Limits[driver.Name] = *driver.Allocatable.Count
		}
	}
	return node
}
