package snapshot

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Policies are the objects, other than nodes and pods, that admission, the scheduler and the controllers consult.
type Policies struct {
	Namespaces      []Namespace        `json:"namespaces,omitempty"`
	PriorityClasses []PriorityClass    `json:"priorityClasses,omitempty"`
	RuntimeClasses  []RuntimeClass     `json:"runtimeClasses,omitempty"`
	ServiceAccounts []ServiceAccount   `json:"serviceAccounts,omitempty"`
	LimitRanges     []LimitRange       `json:"limitRanges,omitempty"`
	Quotas          []Quota            `json:"quotas,omitempty"`
	Budgets         []DisruptionBudget `json:"budgets,omitempty"`
	Claims          []Claim            `json:"claims,omitempty"`
	Volumes         []PersistentVolume `json:"volumes,omitempty"`
	StorageClasses  []StorageClass     `json:"storageClasses,omitempty"`
	CSINodes        []CSINode          `json:"csiNodes,omitempty"`
	Workloads       []Workload         `json:"workloads,omitempty"`
	Autoscalers     []Autoscaler       `json:"autoscalers,omitempty"`

	VerticalAutoscalers []VerticalAutoscaler `json:"verticalAutoscalers,omitempty"`
}

// Namespace is a trimmed Namespace.
type Namespace struct {
	Name   string     `json:"name"`
	Labels labels.Set `json:"labels,omitempty"`
	// Applied are the label keys in the last-applied-configuration. kubectl apply removes these labels if a new manifest omits them.
	Applied     []string `json:"applied,omitempty"`
	Terminating bool     `json:"terminating,omitzero"`
}

// NewNamespace trims a Namespace.
func NewNamespace(from *corev1.Namespace) Namespace {
	var last struct{ Metadata struct{ Labels labels.Set } }
	_ = json.Unmarshal([]byte(from.Annotations[corev1.LastAppliedConfigAnnotation]), &last) // The annotation is optional.
	return Namespace{
		Name:        from.Name,
		Labels:      from.Labels,
		Applied:     slices.Sorted(maps.Keys(last.Metadata.Labels)),
		Terminating: from.DeletionTimestamp != nil,
	}
}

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

// ServiceAccount records only that a ServiceAccount exists.
type ServiceAccount struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// NewServiceAccount trims a ServiceAccount.
func NewServiceAccount(from *corev1.ServiceAccount) ServiceAccount {
	return ServiceAccount{from.Namespace, from.Name}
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

// DisruptionBudget is a trimmed PodDisruptionBudget.
type DisruptionBudget struct {
	Namespace       string                                  `json:"namespace"`
	Name            string                                  `json:"name"`
	Selector        *metav1.LabelSelector                   `json:"selector,omitzero"`
	MinAvailable    *intstr.IntOrString                     `json:"minAvailable,omitzero"`
	MaxUnavailable  *intstr.IntOrString                     `json:"maxUnavailable,omitzero"`
	UnhealthyPolicy policyv1.UnhealthyPodEvictionPolicyType `json:"unhealthyPolicy,omitempty"`

	Allowed        int32                `json:"allowed"`
	Expected       int32                `json:"expected,omitzero"`
	Healthy        int32                `json:"healthy,omitzero"`
	DesiredHealthy int32                `json:"desiredHealthy,omitzero"`
	Disrupted      map[string]time.Time `json:"disrupted,omitempty"`
}

// NewDisruptionBudget trims a PodDisruptionBudget.
func NewDisruptionBudget(from *policyv1.PodDisruptionBudget) DisruptionBudget {
	status := &from.Status
	budget := DisruptionBudget{
		Namespace:       from.Namespace,
		Name:            from.Name,
		Selector:        from.Spec.Selector,
		MinAvailable:    from.Spec.MinAvailable,
		MaxUnavailable:  from.Spec.MaxUnavailable,
		UnhealthyPolicy: ptr.Deref(from.Spec.UnhealthyPodEvictionPolicy, ""),
		Allowed:         status.DisruptionsAllowed,
		Expected:        status.ExpectedPods,
		Healthy:         status.CurrentHealthy,
		DesiredHealthy:  status.DesiredHealthy,
		Disrupted:       map[string]time.Time{},
	}
	for pod, at := range status.DisruptedPods {
		budget.Disrupted[pod] = at.UTC()
	}
	return budget
}
