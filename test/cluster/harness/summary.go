//go:build cluster

package harness

import "time"

// The kubelet's names for its two memory signals.
const (
	NodeSignal = "memory.available"
	PodsSignal = "allocatableMemory.available"
)

// MemorySample is one cgroup's memory at one time.
type MemorySample struct {
	Time            time.Time
	AvailableBytes  int64
	WorkingSetBytes int64
}

// MemorySummary holds the kubelet's own figures, read without the product so that they can judge it.
type MemorySummary struct {
	// Signals is keyed by NodeSignal and PodsSignal.
	Signals map[string]MemorySample
	// Pods is keyed by Key, and lacks the pods that have no stats.
	Pods map[string]MemorySample
}

// Memory reads the kubelet's Summary.
func (n *Node) Memory() (MemorySummary, error) {
	type summary struct {
		Node struct {
			Memory           MemorySample
			SystemContainers []struct {
				Name   string
				Memory MemorySample
			}
		}
		Pods []struct {
			PodRef struct{ Namespace, Name string }
			Memory MemorySample
		}
	}
	raw, err := Get[summary](n.Lab, "/api/v1/nodes/"+n.Name+"/proxy/stats/summary?only_cpu_and_memory=true")
	if err != nil {
		return MemorySummary{}, err
	}
	memory := MemorySummary{Signals: map[string]MemorySample{NodeSignal: raw.Node.Memory}, Pods: map[string]MemorySample{}}
	for _, container := range raw.Node.SystemContainers {
		if container.Name == "pods" {
			memory.Signals[PodsSignal] = container.Memory
		}
	}
	for _, pod := range raw.Pods {
		memory.Pods[Key(pod.PodRef.Namespace, pod.PodRef.Name)] = pod.Memory
	}
	return memory, nil
}
