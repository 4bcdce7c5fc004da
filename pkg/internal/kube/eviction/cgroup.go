package eviction

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// LimitedSwap is the swapBehavior under which containers may swap.
const LimitedSwap = "LimitedSwap"

// Up to 2Mi, or 1/50 of a working set, is assumed to be kernel memory, such as page tables and stacks.
const (
	kernelOverheadBytes   = 2 * units.Mi
	kernelOverheadDivisor = 50
)

// MostCache returns how much of a working set may be page cache, which the kernel drops before an OOM kill.
// It is an upper bound: shared memory outside the known tmpfs volumes is also missing from the RSS, but cannot be dropped.
func MostCache(workingSet, rss, tmpfs int64) int64 {
	rest := workingSet - rss - tmpfs
	if rest <= max(kernelOverheadBytes, workingSet/kernelOverheadDivisor) {
		return 0
	}
	return rest
}

// SwapShare returns how much a container may swap under LimitedSwap on cgroup v2.
// It mirrors GetContainerSwapBehavior and calcSwapForBurstablePods.
func SwapShare(pod *snapshot.Pod, container *snapshot.Container, nodeMemory, nodeSwap int64) int64 {
	resources := container.InForce()
	request := resources.Requests.Memory
	eligible := pod.QOS == corev1.PodQOSBurstable && !Critical(pod) && request != resources.Limits.Memory
	if !eligible || request <= 0 || request > nodeMemory {
		return 0
	}
	return int64(float64(request) / float64(nodeMemory) * float64(nodeSwap))
}

// ImpliedPodLimit returns the memory limit that the containers' limits give the pod's cgroup, or zero
// if one of them has none. It mirrors cm.ResourceConfigForPod.
func ImpliedPodLimit(pod *snapshot.Pod) int64 {
	limitOf := func(c *snapshot.Container) int64 { return c.InForce().Limits.Memory }
	if slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool { return limitOf(&c) <= 0 }) {
		return 0
	}
	return pod.Aggregate(limitOf) + pod.Overhead.Memory
}

// PodLimit returns the most that a pod's limits let it use, or zero if they do not bound it.
func PodLimit(pod *snapshot.Pod) int64 {
	if pod.PodLevel != nil && pod.PodLevel.Limits.Memory > 0 {
		return pod.PodLevel.Limits.Memory
	}
	return ImpliedPodLimit(pod)
}

// LimitOn returns the memory limit that applies to a container or, if container is empty, to the pod. It returns zero if there is none.
func LimitOn(pod *snapshot.Pod, container string) int64 {
	if c := pod.Container(container); c != nil && c.InForce().Limits.Memory > 0 {
		return c.InForce().Limits.Memory
	}
	return PodLimit(pod)
}
