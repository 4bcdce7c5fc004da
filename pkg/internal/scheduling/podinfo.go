package scheduling

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Scoring takes a container that requests nothing to request this much (util.GetNonzeroRequests).
const (
	defaultMilliCPURequest = 100
	defaultMemoryRequest   = 200 * units.Mi
)

// unbound is the nodeIndex of a pod that is on no node.
const unbound = -1

// PodInfo is a pod with what the scheduler works out about it once (framework.PodInfo).
type PodInfo struct {
	Pod     *snapshot.Pod
	Request snapshot.Resources

	// nonZeroRequest is the request that scoring goes by.
	nonZeroRequest snapshot.Resources
	// nodeIndex is a place in Cluster.Nodes, which is the same in every clone.
	nodeIndex int
	// terms is nil for the many pods with no pod affinity of any kind.
	terms *affinityTerms
}

// NewPodInfo works out a pod's requests. The pod is on no node until it is bound.
func NewPodInfo(pod *snapshot.Pod) *PodInfo {
	request := requestOf(pod)
	return &PodInfo{
		Pod:            pod,
		Request:        request,
		nonZeroRequest: nonZeroRequestOf(pod, request),
		nodeIndex:      unbound,
		terms:          newAffinityTerms(pod),
	}
}

func requestOf(pod *snapshot.Pod) snapshot.Resources {
	request := snapshot.Resources{
		CPU:     pod.Reserves(corev1.ResourceCPU),
		Memory:  pod.Reserves(corev1.ResourceMemory),
		Storage: pod.Reserves(corev1.ResourceEphemeralStorage),
	}
	for i := range pod.Containers {
		for name := range pod.Containers[i].Requests.Other {
			request.Set(name, pod.Reserves(name))
		}
	}
	return request
}

func nonZeroRequestOf(pod *snapshot.Pod, request snapshot.Resources) snapshot.Resources {
	cpu := pod.Aggregate(func(c *snapshot.Container) int64 { return cmp.Or(c.Requests.CPU, defaultMilliCPURequest) })
	memory := pod.Aggregate(func(c *snapshot.Container) int64 { return cmp.Or(c.Requests.Memory, defaultMemoryRequest) })
	return snapshot.Resources{CPU: max(request.CPU, cpu), Memory: max(request.Memory, memory)}
}

// Replacement returns the pod that a controller would create in this one's place.
func (p *PodInfo) Replacement() *PodInfo {
	pod := *p.Pod
	pod.Node = ""
	pod.Placement.Nominated = ""
	pod.Ready = false
	pod.Started = time.Time{}
	pod.Deleted = time.Time{}

	replacement := *p
	replacement.Pod = &pod
	replacement.nodeIndex = unbound
	return &replacement
}
