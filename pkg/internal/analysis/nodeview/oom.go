package nodeview

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// OOMCandidate is a container with the values by which the kernel's OOM killer ranks it. A pointer is nil if the value is unknown.
type OOMCandidate struct {
	Pod       *snapshot.Pod
	Container *snapshot.Container
	Usage     *int64
	// RSS is zero when it is unknown. The score is then computed from Usage instead.
	RSS, Swapped int64
	Adjust       *int64
	// Rank counts from 1, and is zero when it is unknown.
	Rank int

	badness *int64
}

// OOMOrder returns the running containers in the likely order of the kernel's OOM killer.
func (v *View) OOMOrder() []OOMCandidate {
	if v.Node.Windows() || v.Node.Serverless() != "" {
		return nil
	}
	var all []OOMCandidate
	for i := range v.Pods {
		pod := &v.Pods[i]
		for j := range pod.Pod.Containers {
			candidate := v.oomCandidate(pod, &pod.Pod.Containers[j])
			sampled := candidate.Usage != nil && candidate.Container.Role != snapshot.Init
			if candidate.Container.Running || sampled {
				all = append(all, candidate)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b OOMCandidate) int {
		return cmp.Or(units.CompareKnown(b.badness, a.badness), units.CompareKnown(b.Adjust, a.Adjust))
	})
	for i := range all {
		if all[i].badness != nil && v.PodsKnown {
			all[i].Rank = i + 1
		}
	}
	return all
}

func (v *View) oomCandidate(pod *Pod, container *snapshot.Container) OOMCandidate {
	stats := pod.Usage.Container(container.Name)
	swapped := v.swapOf(pod, container).Used
	candidate := OOMCandidate{Pod: pod.Pod, Container: container, Usage: stats.WorkingSet, RSS: stats.RSS, Swapped: swapped}
	capacity := v.Node.Capacity.Memory
	if capacity <= 0 {
		return candidate
	}
	candidate.Adjust = new(eviction.OOMScoreAdjust(pod.Pod, container, capacity, v.Rules))
	if candidate.Usage != nil {
		size := cmp.Or(stats.RSS, *candidate.Usage) + swapped
		total := v.oomScopeSize() + v.Swap().Total()
		candidate.badness = new(eviction.OOMBadness(size, *candidate.Adjust, total))
	}
	return candidate
}

// oomScopeSize returns the size of the node or of the pods cgroup, whichever runs out of memory first.
// The kernel scales oom_score_adj by this size.
func (v *View) oomScopeSize() int64 {
	pods, observed := v.Usage.Signals[eviction.AllocatableMemoryAvailable]
	if observed && pods.Available < v.Usage.Signals[eviction.MemoryAvailable].Available {
		return pods.Capacity
	}
	return v.Node.Capacity.Memory
}
