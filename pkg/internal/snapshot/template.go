package snapshot

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// Template is what a pod template says to admission and the scheduler. Images, commands, arguments,
// environment and annotations stay behind, and so does any hash of them.
type Template struct {
	Labels     labels.Set          `json:"labels,omitempty"`
	Containers []ContainerTemplate `json:"containers,omitempty"`
	// PodLevel is spec.resources.
	PodLevel        *corev1.ResourceRequirements `json:"podLevel,omitzero"`
	Node            string                       `json:"node,omitempty"`
	PriorityClass   string                       `json:"priorityClass,omitempty"`
	RuntimeClass    string                       `json:"runtimeClass,omitempty"`
	HostNetwork     bool                         `json:"hostNetwork,omitzero"`
	DeadlineSeconds int64                        `json:"deadlineSeconds,omitzero"`
	Volumes         []Volume                     `json:"volumes,omitempty"`
	Placement       Placement                    `json:"placement,omitzero"`
}

// ContainerTemplate keeps whole resource lists, as admission tells a request of zero from none.
type ContainerTemplate struct {
	Name     string              `json:"name"`
	Role     Role                `json:"role,omitempty"`
	Requests corev1.ResourceList `json:"requests,omitempty"`
	Limits   corev1.ResourceList `json:"limits,omitempty"`
}

// NewTemplate trims a pod template.
func NewTemplate(from *corev1.PodTemplateSpec) *Template {
	spec := &from.Spec
	pod := &corev1.Pod{Spec: *spec}
	template := &Template{
		Labels:          from.Labels,
		PodLevel:        spec.Resources,
		Node:            spec.NodeName,
		PriorityClass:   spec.PriorityClassName,
		RuntimeClass:    ptr.Deref(spec.RuntimeClassName, ""),
		HostNetwork:     spec.HostNetwork,
		DeadlineSeconds: ptr.Deref(spec.ActiveDeadlineSeconds, 0),
		Volumes:         trimVolumes(pod),
		Placement:       newPlacement(pod),
	}
	add := func(container *corev1.Container, role Role) {
		template.Containers = append(template.Containers, ContainerTemplate{
			Name:     container.Name,
			Role:     role,
			Requests: container.Resources.Requests,
			Limits:   container.Resources.Limits,
		})
	}
	for i := range spec.InitContainers {
		add(&spec.InitContainers[i], roleOfInit(&spec.InitContainers[i]))
	}
	for i := range spec.Containers {
		add(&spec.Containers[i], App)
	}
	return template
}
