package manifest

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// FromRequests builds the manifest of one pod with these requests, such as "memory=2Gi,cpu=500m".
func FromRequests(requests, priorityClass string) (*snapshot.Manifests, error) {
	list, err := parseRequests(requests)
	if err != nil {
		return nil, fmt.Errorf("--requests: %w", err)
	}
	pod := &corev1.Pod{}
	pod.Name = "(new)"
	pod.Spec = corev1.PodSpec{
		PriorityClassName: priorityClass,
		Containers:        []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Requests: list}}},
	}
	return &snapshot.Manifests{Workloads: []snapshot.ManifestWorkload{{File: "--requests", Spec: snapshot.NewBarePod(pod)}}}, nil
}

func parseRequests(requests string) (corev1.ResourceList, error) {
	list := corev1.ResourceList{}
	for part := range strings.SplitSeq(requests, ",") {
		name, value, found := strings.Cut(strings.TrimSpace(part), "=")
		if !found || !isResourceName(name) {
			return nil, fmt.Errorf("%q is not RESOURCE=AMOUNT, as in memory=2Gi,cpu=500m", part)
		}
		quantity, err := parseAmount(name, value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		list[corev1.ResourceName(name)] = quantity
	}
	return list, nil
}

// isResourceName accepts cpu, memory, and names such as hugepages-2Mi and example.com/gpu.
func isResourceName(name string) bool {
	return name == "cpu" || name == "memory" || strings.ContainsAny(name, "/-")
}

func parseAmount(name, value string) (resource.Quantity, error) {
	if name == "memory" || name == "ephemeral-storage" {
		size, err := units.ParseSize(value)
		if err != nil {
			return resource.Quantity{}, err
		}
		if err := units.CheckHasUnit(size); err != nil {
			return resource.Quantity{}, err
		}
	}
	return units.ParseQuantity(value)
}
