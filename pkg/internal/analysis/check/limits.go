package check

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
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
	// Free swap does not count as room: a container can be killed having gained little of its share.
	pinned := 100 * (*limit.Used - droppable(limit)) / limit.Bytes
	switch {
	case pinned >= nearLimitPercent:
		text := describeUse(pod, limit) + describeEnd(view, limit)
		if resize := pod.Pod.PendingResize(); resize != nil && resize.WantedLimit > resize.GrantedLimit {
			text += "; a resize that raises the limit is " + resize.State
		}
		c.addPod(nearLimit, pod.Pod, pinned, evidence{text, pod.Usage.Basis})
	case full >= nearLimitPercent && !thrashes(pod):
		relief := ", but up to " + units.Bytes(droppable(limit)) + " may be page cache"
		c.addPod(cacheAtLimit, pod.Pod, full, evidence{describeUse(pod, limit) + relief, pod.Usage.Basis})
	}
}

func (c *checker) checkStall(view *nodeview.View, pod *nodeview.Pod) {
	if !thrashes(pod) {
		return
	}
	text := fmt.Sprintf("waited for memory for %.0f%% of the last minute", *pod.Usage.Stall)
	if limit := view.OwnLimit(pod); limit != nil && limit.Used != nil {
		text += "; " + describeUse(pod, limit)
		// The working set of a pod that streams a file can be next to nothing.
		if 100**limit.Used/limit.Bytes < nearLimitPercent {
			text += ", not counting inactive page cache, which the limit counts"
		}
	}
	c.addPod(thrashing, pod.Pod, int64(*pod.Usage.Stall), evidence{text, pod.Usage.Basis})
}

func thrashes(pod *nodeview.Pod) bool { return ptr.Deref(pod.Usage.Stall, 0) >= thrashingPercent }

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
	case limit.Swap.Free > 0:
		return "; with swap, OOM kill in " + units.Between(low, high)
	}
	return "; OOM kill in " + units.Between(low, high)
}
