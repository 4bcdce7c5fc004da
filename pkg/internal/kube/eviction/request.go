package eviction

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Request is a pod's request as the kubelet computes it for eviction, with its parts.
type Request struct {
	Total int64
	// Containers is the sum over the ordinary containers, and Sidecars that over the sidecars.
	Containers, Sidecars int64
	// Init names the init container that determines Total, if it needs more than the running containers do.
	Init string
	// PodLevel is true when spec.resources sets the request.
	PodLevel bool
	// Resizing is true if an in-place resize is pending, so that the allocated request was counted instead of the spec's.
	Resizing bool
	Overhead int64
}

// PodRequest mirrors resource.GetResourceRequestQuantity, which is not the scheduler's formula.
func PodRequest(pod *snapshot.Pod, name corev1.ResourceName, rules Rules) Request {
	var r Request
	var startup int64
	for i := range pod.Containers {
		c := &pod.Containers[i]
		amount := c.Requests.Get(name)
		if rules.AllocatedRequests && c.Allocated != nil && c.Allocated.Get(name) != amount {
			amount, r.Resizing = c.Allocated.Get(name), true
		}
		if c.Role == snapshot.App {
			r.Containers += amount
			continue
		}
		needed := amount
		if rules.SidecarsAddUp {
			needed += r.Sidecars
		}
		if c.Role == snapshot.Sidecar {
			r.Sidecars += amount
		}
		if needed > startup {
			startup, r.Init = needed, c.Name
		}
	}

	r.Total = r.Containers
	if rules.SidecarsAddUp {
		r.Total += r.Sidecars
	}
	if startup > r.Total {
		r.Total = startup
	} else {
		r.Init = ""
	}
	// Any pod-level setting hides the containers' requests, even for a resource that it does not name.
	if rules.PodLevelResources && pod.PodLevel != nil {
		r.Total = podLevelRequests(pod, rules).Get(name)
		r.PodLevel = true
		r.Init = ""
		r.Resizing = r.Total != pod.PodLevel.Requests.Get(name)
	}
	if r.Total != 0 {
		r.Overhead = pod.Overhead.Get(name)
		r.Total += r.Overhead
	}
	return r
}

// podLevelRequests mirrors allocation.updatePodFromAllocation.
func podLevelRequests(pod *snapshot.Pod, rules Rules) snapshot.Resources {
	if rules.AllocatedPodLevel && pod.PodLevelAllocated != nil {
		return *pod.PodLevelAllocated
	}
	return pod.PodLevel.Requests
}

// SuggestRequest returns the usage plus 25%, rounded up.
func SuggestRequest(usage int64) int64 {
	step := 16 * units.Mi
	if usage > units.Gi {
		step = 256 * units.Mi
	}
	return units.RoundUp(usage+usage/4, step)
}
