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

// staleAfter is twice the age that a sample reaches in normal running: metrics-server scrapes
// every 60s by default, from a cache that is up to 30s old.
const staleAfter = 3 * time.Minute

// sandboxAtMost is well above what a pause container and the kernel's records of a pod take.
const sandboxAtMost = 8 * units.Mi

// Sample says where a figure came from, and when. Its zero value means that there is no figure.
type Sample struct {
	Source snapshot.Source
	Time   time.Time
	// Age is counted to the time of the snapshot.
	Age   time.Duration
	Stale bool
}

func (f facts) sample(name snapshot.Source, taken time.Time) Sample {
	sample := Sample{Source: name, Time: taken, Stale: f.options.Outdated || f.old(taken)}
	if !taken.IsZero() {
		sample.Age = max(f.age(taken), 0)
	}
	return sample
}

func (f facts) old(taken time.Time) bool {
	return !taken.IsZero() && f.age(taken) > staleAfter
}

// Usage is what a node uses.
type Usage struct {
	Sample Sample
	Basis  report.Basis
	// Summary is set when the figures are the kubelet's.
	Summary *snapshot.Summary
	Signals eviction.Observations

	WorkingSet, PodsWorkingSet *int64
	// Summed is true when PodsWorkingSet is the sum of the pods, for want of their cgroup's figure.
	Summed bool
	// Partial is true when that sum lacks some pods, and so is only a lower bound.
	Partial bool
	// ContainersOnly is true when that sum is of containers. It then misses memory such as tmpfs, and is a lower bound too.
	ContainersOnly bool
	// Rebuilt is true when WorkingSet is worked out from node-exporter's figures.
	Rebuilt bool
}

// Known reports whether any source gave the node's usage.
func (u Usage) Known() bool { return u.Sample.Source != "" }

// MostUnseen returns how much more than PodsWorkingSet the pods may use. Together they use no more than the whole node.
func (u Usage) MostUnseen() int64 {
	if !u.Partial && !u.ContainersOnly {
		return 0
	}
	return max(*u.WorkingSet-*u.PodsWorkingSet, 0)
}

// TimeOf returns when a signal was sampled. The pods' cgroup is not sampled with the node.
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
	// Known is true when there is enough to rank the pod: a sample, or the knowledge that the kubelet has none.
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
	// Stats is set when there are disk and process figures.
	Stats *snapshot.PodStats
}

// Container returns one container's figures. A working set of zero is a runtime's failure to measure, and so is nil.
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

// unaccounted returns what the pod is charged beyond its containers' figures, if that is more than a sandbox uses.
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

// withPodsSignal returns the node's usage with the signal of the pods' cgroup, where that was not observed and can be worked out.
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

// withPodsSum has the sum of the pods stand in for their cgroup.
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
