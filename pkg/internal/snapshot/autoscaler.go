package snapshot

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Autoscaler is a trimmed HorizontalPodAutoscaler.
type Autoscaler struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Target    Owner  `json:"target"`
	Min       int32  `json:"min"`
	Max       int32  `json:"max"`
	// OnMemory is true if the autoscaler has a memory metric.
	OnMemory bool `json:"onMemory,omitzero"`
}

// NewAutoscaler trims a HorizontalPodAutoscaler.
func NewAutoscaler(from *autoscalingv2.HorizontalPodAutoscaler) Autoscaler {
	spec := &from.Spec
	return Autoscaler{
		Namespace: from.Namespace,
		Name:      from.Name,
		Target:    Owner{Kind: spec.ScaleTargetRef.Kind, Name: spec.ScaleTargetRef.Name},
		Min:       ptr.Deref(spec.MinReplicas, 1),
		Max:       spec.MaxReplicas,
		OnMemory:  slices.ContainsFunc(spec.Metrics, isMemoryMetric),
	}
}

func isMemoryMetric(metric autoscalingv2.MetricSpec) bool {
	ofPod := metric.Resource != nil && metric.Resource.Name == corev1.ResourceMemory
	return ofPod || metric.ContainerResource != nil && metric.ContainerResource.Name == corev1.ResourceMemory
}

// VerticalAutoscaler is a trimmed VerticalPodAutoscaler.
type VerticalAutoscaler struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Target    Owner  `json:"target"`
	// UpdateMode is Off if the autoscaler only recommends values.
	UpdateMode string `json:"updateMode,omitempty"`
}

// VerticalAutoscalerObject has the fields that we read from a VerticalPodAutoscaler. That is a CRD, so k8s.io/api has no type for it.
type VerticalAutoscalerObject struct {
	Metadata struct {
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		TargetRef    Owner `json:"targetRef"`
		UpdatePolicy struct {
			UpdateMode string `json:"updateMode"`
		} `json:"updatePolicy"`
	} `json:"spec"`
}

// NewVerticalAutoscaler trims a VerticalPodAutoscaler.
func NewVerticalAutoscaler(from *VerticalAutoscalerObject) VerticalAutoscaler {
	return VerticalAutoscaler{
		Namespace:  from.Metadata.Namespace,
		Name:       from.Metadata.Name,
		Target:     from.Spec.TargetRef,
		UpdateMode: from.Spec.UpdatePolicy.UpdateMode,
	}
}
