package check

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	nearLimitPercent = 90
	// A pod that merely fills its limit with cache stalls for a few percent of the time, and then not at all.
	thrashingPercent = 10
)

func (c *checker) checkLimits(view *nodeview.View, pod *nodeview.Pod) {
	for i := range pod.Pod.Containers {
		container := &pod.Pod.Containers[i]
		limit := view.ContainerLimit(pod, container)
		switch {
		case limit == nil:
		case limit.Used != nil:
			c.checkLimit(view, pod, limit)
		case container.Running && view.Usage.Known():
			c.skip(view, "unchecked-limits", "the limits of containers that have no usage figure")
		}
	}
	if limit := view.PodLimit(pod); limit != nil && limit.Used != nil {
		c.checkLimit(view, pod, limit)
	}
}

func (c *checker) checkLimit(view *nodeview.View, pod *nodeview.Pod, limit *nodeview.Limit) {
	full := 100 * *limit.Used / limit.Bytes
	pinned := pinnedPercent(limit)
	switch {
	case pinned >= nearLimitPercent:
		c.addPod(nearLimit, pod.Pod, pinned, evidence{describeUse(pod, limit) + describeEnd(view, limit), pod.Usage.Basis})
	case full >= nearLimitPercent && !thrashes(pod):
		c.addPod(reclaimableAtLimit, pod.Pod, full, evidence{describeUse(pod, limit) + describeRelief(limit), pod.Usage.Basis})
	}
}

func (c *checker) checkStall(view *nodeview.View, pod *nodeview.Pod) {
	if !thrashes(pod) {
		return
	}
	text := fmt.Sprintf("waited for memory for %.0f%% of the last minute", *pod.Usage.Stall)
	if limit := view.OwnLimit(pod); limit != nil && limit.Used != nil {
		text += "; " + describeUse(pod, limit)
	}
	c.addPod(thrashing, pod.Pod, int64(*pod.Usage.Stall), evidence{text, pod.Usage.Basis})
}

func thrashes(pod *nodeview.Pod) bool { return ptr.Deref(pod.Usage.Stall, 0) >= thrashingPercent }

// pinnedPercent returns how much of the limit and the swap share is taken by what the kernel cannot drop.
// When the RSS is unknown, all usage counts.
func pinnedPercent(limit *nodeview.Limit) int64 {
	pinned := *limit.Used + limit.Swap.Used - droppable(limit)
	return 100 * pinned / (limit.Bytes + limit.Swap.Used + limit.Swap.KnownFree())
}

// droppable leaves out what may be in a tmpfs, and what may be a copy of swapped pages: those stay once the share is full.
func droppable(limit *nodeview.Limit) int64 {
	if limit.Cache == nil {
		return 0
	}
	return max(*limit.Cache+limit.Tmpfs-limit.TmpfsAtMost-limit.Swap.Used, 0)
}

func describeUse(pod *nodeview.Pod, limit *nodeview.Limit) string {
	where := "the whole pod"
	if limit.Container != "" {
		where = "container " + limit.Container
	}
	text := fmt.Sprintf("uses %s of the %s limit on %s", size(*limit.Used, pod.Usage.Basis), units.Bytes(limit.Bytes), where)
	if limit.Tmpfs >= units.Mi {
		text += " (" + units.Bytes(limit.Tmpfs) + " in tmpfs)"
	}
	if limit.Swap.Used >= units.Mi {
		text += " and " + units.Bytes(limit.Swap.Used) + " of swap"
	}
	return text
}

func describeEnd(view *nodeview.View, limit *nodeview.Limit) string {
	low, high := limit.OOMRoom()
	switch {
	case view.Node.Windows():
		return "; at the limit its allocations fail"
	case limit.Cache == nil:
		return " (at most: some may be cache)"
	}
	return "; OOM kill in " + units.Between(low, high)
}

func describeRelief(limit *nodeview.Limit) string {
	cache := droppable(limit)
	swap := limit.Swap.KnownFree()
	switch {
	case swap == 0:
		return ", but up to " + units.Bytes(cache) + " may be page cache"
	case cache == 0:
		return ", but may swap out up to " + units.Bytes(swap)
	}
	return ", but may swap out up to " + units.Bytes(swap) + ", and up to " + units.Bytes(cache) + " may be page cache"
}
