package snapshot

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// Policies are the objects, other than nodes and pods, that admission and scheduling consult.
type Policies struct {
	Namespaces      []Namespace        `json:"namespaces,omitempty"`
	PriorityClasses []PriorityClass    `json:"priorityClasses,omitempty"`
	RuntimeClasses  []RuntimeClass     `json:"runtimeClasses,omitempty"`
	LimitRanges     []LimitRange       `json:"limitRanges,omitempty"`
	Quotas          []Quota            `json:"quotas,omitempty"`
	Budgets         []Budget           `json:"budgets,omitempty"`
	Claims          []Claim            `json:"claims,omitempty"`
	Volumes         []PersistentVolume `json:"volumes,omitempty"`
	Jobs            []Job              `json:"jobs,omitempty"`
}

// Namespace is a namespace's labels.
type Namespace struct {
	Name   string     `json:"name"`
	Labels labels.Set `json:"labels,omitempty"`
}

// NewNamespace trims a Namespace.
func NewNamespace(from *corev1.Namespace) Namespace { return Namespace{from.Name, from.Labels} }

// PriorityClass is a trimmed PriorityClass.
type PriorityClass struct {
	Name         string `json:"name"`
	Value        int32  `json:"value"`
	Default      bool   `json:"default,omitzero"`
	NeverPreempt bool   `json:"neverPreempt,omitzero"`
}

// NewPriorityClass trims a PriorityClass.
func NewPriorityClass(from *schedulingv1.PriorityClass) PriorityClass {
	never := ptr.Deref(from.PreemptionPolicy, "") == corev1.PreemptNever
	return PriorityClass{Name: from.Name, Value: from.Value, Default: from.GlobalDefault, NeverPreempt: never}
}

// RuntimeClass is what a RuntimeClass adds to a pod.
type RuntimeClass struct {
	Name       string             `json:"name"`
	Overhead   *nodev1.Overhead   `json:"overhead,omitzero"`
	Scheduling *nodev1.Scheduling `json:"scheduling,omitzero"`
}

// NewRuntimeClass trims a RuntimeClass.
func NewRuntimeClass(from *nodev1.RuntimeClass) RuntimeClass {
	return RuntimeClass{from.Name, from.Overhead, from.Scheduling}
}

// LimitRange is a trimmed LimitRange.
type LimitRange struct {
	Namespace string                  `json:"namespace"`
	Name      string                  `json:"name"`
	Limits    []corev1.LimitRangeItem `json:"limits,omitempty"`
}

// NewLimitRange trims a LimitRange.
func NewLimitRange(from *corev1.LimitRange) LimitRange {
	return LimitRange{from.Namespace, from.Name, from.Spec.Limits}
}

// Quota is a trimmed ResourceQuota.
type Quota struct {
	Namespace string                   `json:"namespace"`
	Name      string                   `json:"name"`
	Spec      corev1.ResourceQuotaSpec `json:"spec"`
	Used      corev1.ResourceList      `json:"used,omitempty"`
}

// NewQuota trims a ResourceQuota.
func NewQuota(from *corev1.ResourceQuota) Quota {
	return Quota{from.Namespace, from.Name, from.Spec, from.Status.Used}
}

// Budget is a trimmed PodDisruptionBudget.
type Budget struct {
	Namespace string                `json:"namespace"`
	Name      string                `json:"name"`
	Selector  *metav1.LabelSelector `json:"selector,omitzero"`
	Allowed   int32                 `json:"allowed"`
	// SparesUnready is true when a pod that is not ready may be evicted although none is allowed.
	SparesUnready bool                 `json:"sparesUnready,omitzero"`
	Disrupted     map[string]time.Time `json:"disrupted,omitempty"`
}

// NewBudget trims a PodDisruptionBudget.
func NewBudget(from *policyv1.PodDisruptionBudget) Budget {
	status := &from.Status
	alwaysAllow := ptr.Deref(from.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
	healthy := status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy
	budget := Budget{
		Namespace: from.Namespace, Name: from.Name, Selector: from.Spec.Selector, Allowed: status.DisruptionsAllowed,
		SparesUnready: alwaysAllow || healthy,
		Disrupted:     map[string]time.Time{},
	}
	for pod, at := range status.DisruptedPods {
		budget.Disrupted[pod] = at.UTC()
	}
	return budget
}

// Claim is a trimmed PersistentVolumeClaim.
type Claim struct {
	Namespace string                              `json:"namespace"`
	Name      string                              `json:"name"`
	Volume    string                              `json:"volume,omitempty"`
	Modes     []corev1.PersistentVolumeAccessMode `json:"modes,omitempty"`
}

// NewClaim trims a PersistentVolumeClaim.
func NewClaim(from *corev1.PersistentVolumeClaim) Claim {
	return Claim{from.Namespace, from.Name, from.Spec.VolumeName, from.Spec.AccessModes}
}

// PersistentVolume is a trimmed PersistentVolume.
type PersistentVolume struct {
	Name     string               `json:"name"`
	Affinity *corev1.NodeSelector `json:"affinity,omitzero"`
	// Attached is true of a volume that is attached to a node, not merely mounted.
	Attached bool `json:"attached,omitzero"`
}

// NewPersistentVolume trims a PersistentVolume.
func NewPersistentVolume(from *corev1.PersistentVolume) PersistentVolume {
	volume := PersistentVolume{Name: from.Name, Attached: from.Spec.HostPath == nil && from.Spec.Local == nil && from.Spec.NFS == nil}
	if from.Spec.NodeAffinity != nil {
		volume.Affinity = from.Spec.NodeAffinity.Required
	}
	return volume
}

// Job says when a Job replaces a pod.
type Job struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// WaitsForFailure is true when a terminating pod is replaced only once it has failed (onlyReplaceFailedPods).
	WaitsForFailure bool `json:"waitsForFailure,omitzero"`
}

// NewJob trims a Job.
func NewJob(from *batchv1.Job) Job {
	policy := from.Spec.PodReplacementPolicy
	return Job{from.Namespace, from.Name, from.Spec.PodFailurePolicy != nil || policy != nil && *policy == batchv1.Failed}
}
