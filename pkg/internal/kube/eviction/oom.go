package eviction

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const guaranteedAdjust, bestEffortAdjust = -997, 1000

// OOMScoreAdjust mirrors qos.GetContainerOOMScoreAdjust. Unlike the eviction order, it depends on the QoS class.
func OOMScoreAdjust(pod *snapshot.Pod, container *snapshot.Container, capacity int64, rules Rules) int64 {
	switch {
	case pod.PriorityClass == "system-node-critical" && Critical(pod), pod.QOS == corev1.PodQOSGuaranteed:
		return guaranteedAdjust
	case pod.QOS == corev1.PodQOSBestEffort:
		return bestEffortAdjust
	}
	// The part of a pod-level request that no container requests is divided equally among the containers.
	var share int64
	if rules.PodLevelOOMShare && pod.PodLevel != nil && pod.PodLevel.Requests.Memory > 0 {
		requested := pod.Aggregate(func(c *snapshot.Container) int64 { return c.Requests.Memory })
		share = (pod.PodLevel.Requests.Memory - requested) / int64(len(pod.Containers))
	}
	request := container.Requests.Memory
	if rules.SidecarsOutliveApps && container.Role == snapshot.Sidecar {
		smallest := int64(-1)
		for i := range pod.Containers {
			if c := &pod.Containers[i]; c.Role == snapshot.App && (smallest < 0 || c.Requests.Memory < smallest) {
				smallest = c.Requests.Memory
			}
		}
		request = max(request, smallest)
	}
	return min(max(1000-1000*(request+share)/capacity, 1000+guaranteedAdjust), bestEffortAdjust-1)
}

// OOMBadness follows the kernel's oom_badness, and treats a container as one process.
// The highest score is killed first. size is RSS plus swap. Page cache and tmpfs files count only if they are mapped.
func OOMBadness(size, adjust, total int64) int64 { return size + adjust*(total/1000) }
