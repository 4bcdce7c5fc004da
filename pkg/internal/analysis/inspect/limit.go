package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func describeLimit(view *nodeview.View, pod *nodeview.Pod) *report.OwnLimit {
	limit := view.LikeliestLimit(pod)
	if limit == nil {
		return nil
	}
	described := &report.OwnLimit{
		Container:       limit.Container,
		LimitBytes:      limit.Bytes,
		RoomBytes:       limit.Room(),
		AllocationsFail: view.Node.Windows(),
		CacheBytes:      limit.Cache,
		TmpfsBytes:      limit.Tmpfs,
		SwapBytes:       limit.Swap.Used,
		SwapFreeBytes:   limit.Swap.Free,
	}
	if limit.Used == nil {
		return described
	}
	if !described.AllocationsFail {
		low, high := limit.OOMRoom()
		described.OOMRoomBytes = &low
		described.OOMRoomHighBytes = &high
	}
	if outcome := podGrowth(view, pod, *limit.Room(), nil).Outcome; outcome != "" {
		described.ComesFirst = new(outcome == report.Survives)
	}
	return described
}

func describeMemoryVolumes(pod *nodeview.Pod) []report.MemoryVolume {
	var all []report.MemoryVolume
	for _, volume := range pod.Pod.Volumes {
		if volume.Tmpfs() && volume.SizeLimit > 0 {
			all = append(all, report.MemoryVolume{Name: volume.Name, LimitBytes: volume.SizeLimit, UsageBytes: pod.VolumeUse(volume.Name)})
		}
	}
	return all
}

func describeStorageLimits(view *nodeview.View, pod *nodeview.Pod) []report.StorageLimit {
	var all []report.StorageLimit
	for _, limit := range view.StorageLimits(pod) {
		described := report.StorageLimit{Kind: limit.Kind, Name: limit.Name, LimitBytes: limit.Limit}
		if limit.Usage != nil {
			described.RoomBytes = new(limit.Limit - *limit.Usage)
		}
		all = append(all, described)
	}
	return all
}

// growthBound says how much a pod can grow before it reaches its own limits.
type growthBound struct {
	// maxIncrease is the most that the usage seen by the kubelet can rise. Beyond that, the kernel reclaims as much as the pod allocates.
	maxIncrease int64
	// The pod is stopped after growing by an amount between low and high. outcome says how it is stopped.
	low, high int64
	outcome   report.Outcome
	// outcomeInRange is the outcome of growth between low and high. It is empty if the pod may or may not survive.
	outcomeInRange report.Outcome
}

func exactBound(room int64, outcome report.Outcome) *growthBound {
	return &growthBound{maxIncrease: room, low: room, high: room, outcome: outcome}
}

// boundFromLimits returns the bound for the selected resource, or nil if there is none.
func boundFromLimits(view *nodeview.View, pod *nodeview.Pod) *growthBound {
	switch view.Resource {
	case eviction.Memory:
		return memoryBound(view, pod)
	case eviction.Disk:
		return storageBound(view, pod)
	}
	return nil
}

func memoryBound(view *nodeview.View, pod *nodeview.Pod) *growthBound {
	limit := view.LikeliestLimit(pod)
	switch {
	case limit == nil, limit.Used == nil:
		return nil
	case view.Node.Windows():
		return exactBound(*limit.Room(), report.AllocationsFail)
	}
	low, high := limit.OOMRoom()
	own := &growthBound{maxIncrease: *limit.Room(), low: low, high: high, outcome: report.OOMKilled}
	if limit.Cache == nil {
		own.outcomeInRange = report.OOMKilled
	}
	return own
}

// storageBound assumes that the pod writes where the least space is left under a storage limit.
func storageBound(view *nodeview.View, pod *nodeview.Pod) *growthBound {
	var rooms []int64
	for _, limit := range view.StorageLimits(pod) {
		if limit.Usage != nil {
			rooms = append(rooms, max(limit.Limit-*limit.Usage, 0))
		}
	}
	if len(rooms) == 0 {
		return nil
	}
	return exactBound(slices.Min(rooms), report.OverStorageLimit)
}
