package nodeview

import (
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// staleAfter is twice the age that a sample normally reaches. By default, metrics-server scrapes every 60s from a kubelet cache that is
// up to 30s old.
const staleAfter = 3 * time.Minute

// sandboxAtMost is well above the memory that a pod's pause container and its kernel data structures use.
const sandboxAtMost = 8 * units.Mi

// Sample says where a value came from, and when it was measured. The zero Sample means that there is no value.
type Sample struct {
	Source snapshot.Source
	Time   time.Time
	// Age is counted to the time of the snapshot.
	Age   time.Duration
	Stale bool
}

func (f facts) sample(name snapshot.Source, taken time.Time) Sample {
	sample := Sample{Source: name, Time: taken, Stale: f.options.Outdated || f.isStale(taken)}
	if !taken.IsZero() {
		sample.Age = max(f.age(taken), 0)
	}
	return sample
}

func (f facts) isStale(taken time.Time) bool {
	return !taken.IsZero() && f.age(taken) > staleAfter
}

// Usage is what a node uses.
type Usage struct {
	Sample Sample
	Basis  report.Basis
	// Summary is set if the values come from the kubelet.
	Summary *snapshot.Summary
	Signals eviction.Observations

	WorkingSet, PodsWorkingSet *int64
	// Summed is true if the pods cgroup was not measured, so that PodsWorkingSet is the sum of the pods.
	Summed bool
	// Partial is true when that sum lacks some pods, and so is only a lower bound.
	Partial bool
	// ContainersOnly is true if that sum adds up containers. It is then also a lower bound, because it can miss tmpfs volumes.
	ContainersOnly bool
	// Rebuilt is true if WorkingSet is computed from node-exporter's metrics.
	Rebuilt bool
}

// Known reports whether any source gave the node's usage.
func (u Usage) Known() bool { return u.Sample.Source != "" }

// MostUnseen returns how much more than PodsWorkingSet the pods may really use. The bound is the usage of the whole node.
func (u Usage) MostUnseen() int64 {
	if !u.Partial && !u.ContainersOnly {
		return 0
	}
	return max(*u.WorkingSet-*u.PodsWorkingSet, 0)
}

// TimeOf returns when a signal was sampled. The kubelet samples the pods cgroup and the node at different times.
func (u Usage) TimeOf(signal eviction.Signal) time.Time {
	switch {
	case u.Summary == nil:
		return u.Sample.Time
	case signal == eviction.AllocatableMemoryAvailable && u.Summary.PodsCgroup != nil:
		return u.Summary.PodsCgroup.Time
	}
	return u.Summary.Node.Time
}

// PodUsage is what a pod uses.
type PodUsage struct {
	Sample Sample
	Basis  report.Basis
	// Known is true if the pod can be ranked: either it has a sample, or the kubelet is known to have no statistics for it (NoStats).
	Known   bool
	NoStats bool

	WorkingSet *int64
	// ContainersOnly is true when WorkingSet is the sum of the containers, and not the value of the pod's cgroup.
	ContainersOnly bool
	// RSS is zero when it is unknown.
	RSS     int64
	Swapped int64
	// Stall is the percentage of the last minute for which some task of the pod waited for memory, or nil.
	Stall      *float64
	Containers []snapshot.ContainerStats
	// Stats is set if disk and process metrics are available.
	Stats *snapshot.PodStats
}

// Container returns one container's statistics. A working set of zero means that the runtime failed to measure it, and is returned as
// nil.
func (u *PodUsage) Container(name string) snapshot.ContainerStats {
	for _, stats := range u.Containers {
		if stats.Name == name && ptr.Deref(stats.WorkingSet, 0) > 0 {
			return stats
		}
	}
	return snapshot.ContainerStats{Name: name}
}

// missesVolume reports whether the usage may lack the files in one of the pod's memory-backed volumes.
func (u *PodUsage) missesVolume(pod *snapshot.Pod) bool {
	return u.ContainersOnly && slices.ContainsFunc(pod.Volumes, snapshot.Volume.Tmpfs)
}

// unaccounted returns the pod's usage minus its containers' usage. It returns zero if the pod's sandbox could explain the difference.
func (u *PodUsage) unaccounted() int64 {
	rest := ptr.Deref(u.WorkingSet, 0)
	for i := range u.Containers {
		rest -= ptr.Deref(u.Containers[i].WorkingSet, 0)
	}
	if rest <= sandboxAtMost {
		return 0
	}
	return rest
}

// withPodsSignal returns the node's usage. If the signal of the pods cgroup was not observed, it is computed where possible.
func withPodsSignal(f facts, read reading, thresholds Thresholds) Usage {
	usage := read.node
	_, observed := usage.Signals[eviction.AllocatableMemoryAvailable]
	if observed || !usage.Known() || f.node.Windows() {
		return usage
	}
	if usage.PodsWorkingSet == nil || usage.Summary != nil {
		usage = withPodsSum(f, read)
	}
	if thresholds.Policy != nil {
		limit := thresholds.Policy.PodsLimit(f.node)
		usage.Signals = maps.Clone(usage.Signals)
		usage.Signals[eviction.AllocatableMemoryAvailable] = eviction.Observation{Available: limit - *usage.PodsWorkingSet, Capacity: limit}
	}
	return usage
}

// withPodsSum uses the sum of the pods in place of the usage of the pods cgroup.
func withPodsSum(f facts, read reading) Usage {
	var sum int64
	usage := read.node
	usage.Summed = true
	usage.Partial = !f.podsKnown()
	for i := range read.pods {
		sum += ptr.Deref(read.pods[i].WorkingSet, 0)
		usage.Partial = usage.Partial || !read.pods[i].Known
		usage.ContainersOnly = usage.ContainersOnly || read.pods[i].ContainersOnly
	}
	usage.PodsWorkingSet = &sum
	return usage
}
