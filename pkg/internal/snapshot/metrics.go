package snapshot

import (
	corev1 "k8s.io/api/core/v1"
	metricsapi "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// NewNodeMetrics trims metrics-server's sample of a node. It returns nil if the sample has no memory value.
func NewNodeMetrics(sample *metricsapi.NodeMetrics) *Metrics {
	memory, sampled := sample.Usage[corev1.ResourceMemory]
	if !sampled {
		return nil
	}
	return &Metrics{Time: sample.Timestamp.UTC(), WorkingSet: units.Value(memory)}
}

// NewPodMetrics trims metrics-server's sample of a pod. It returns nil if some container's memory is missing.
func NewPodMetrics(sample *metricsapi.PodMetrics) *Metrics {
	metrics := &Metrics{Time: sample.Timestamp.UTC()}
	for _, container := range sample.Containers {
		memory, sampled := container.Usage[corev1.ResourceMemory]
		if !sampled {
			return nil
		}
		workingSet := units.Value(memory)
		metrics.WorkingSet += workingSet
		metrics.Containers = append(metrics.Containers, ContainerStats{Name: container.Name, WorkingSet: &workingSet})
	}
	return metrics
}
