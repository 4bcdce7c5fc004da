package nodeview

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Pod is an active pod, with its usage of the view's resource as the kubelet counts it.
type Pod struct {
	Pod   *snapshot.Pod
	Usage PodUsage
	// Charge is the pod's usage of the resource, or nil if that is unknown.
	Charge *int64
	// ChargeIsPartial is true when Charge is only a lower bound, because a memory-backed volume was not measured.
	ChargeIsPartial bool
	// Candidate holds the values by which the kubelet ranks the pod. Rankable is false if any of them is unknown.
	Candidate eviction.Candidate
	Rankable  bool
	// Exposure says whether the pod is over its memory request, within it, or never evicted. It is empty if that is unknown.
	Exposure report.Exposure
}

func podsOf(f facts, read reading, layout eviction.Layout, limiting eviction.Signal) []Pod {
	resource := f.options.Resource
	pods := make([]Pod, len(f.pods))
	for i, pod := range f.pods {
		usage := read.pods[i]
		used := useOf(pod, &usage, layout, limiting)
		candidate := eviction.Candidate{Pod: pod, Priority: pod.Priority, NoStats: usage.NoStats, Usage: ptr.Deref(used, 0)}
		switch resource {
		case eviction.Memory:
			candidate.Request = eviction.PodRequest(pod, corev1.ResourceMemory, f.rules).Total
		case eviction.Disk:
			candidate.Request = eviction.PodRequest(pod, corev1.ResourceEphemeralStorage, f.rules).Total
		case eviction.Inodes:
			candidate.Discount = eviction.PodRequest(pod, corev1.ResourceEphemeralStorage, f.rules).Total
		}
		rankable := usage.Known && read.covers(resource) && !pod.PriorityUnknown
		pods[i] = Pod{Pod: pod, Usage: usage, Charge: used, Candidate: candidate, Rankable: rankable}
		pods[i].ChargeIsPartial = resource == eviction.Memory && usage.missesVolume(pod)
		pods[i].Exposure = exposureOf(f, pod, &usage)
	}
	return pods
}

// useOf returns the pod's usage of what the signal measures, or nil if that is unknown.
func useOf(pod *snapshot.Pod, usage *PodUsage, layout eviction.Layout, signal eviction.Signal) *int64 {
	resource := eviction.ResourceOf(signal)
	switch {
	case resource == eviction.Memory:
		return usage.WorkingSet
	case usage.Stats == nil:
		return nil
	case resource == eviction.Disk:
		return new(layout.DiskUse(signal, pod, usage.Stats).Bytes)
	case resource == eviction.Inodes:
		return new(layout.DiskUse(signal, pod, usage.Stats).Inodes)
	}
	return usage.Stats.Processes
}

// UseOf returns a pod's usage of the resource of any gauge of this view, or nil if that is unknown.
func (v *View) UseOf(pod *Pod, gauge *Gauge) *int64 {
	signal := gauge.Resource.MainSignal()
	if nearest := gauge.Nearest(); nearest != nil {
		signal = nearest.Name
	}
	return useOf(pod.Pod, &pod.Usage, v.Layout, signal)
}
