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

// ceiling is how far a pod's own limits let it grow.
type ceiling struct {
	// rise is the most that the kubelet's figure can go up. Past that, the kernel reclaims as much as the pod takes.
	rise int64
	// The pod is stopped somewhere from low to high, with this outcome.
	low, high int64
	outcome   report.Outcome
	// between is the outcome of growth from low to high. It is empty when the figures show that it can go either way.
	between report.Outcome
}

func hardCeiling(room int64, outcome report.Outcome) *ceiling {
	return &ceiling{rise: room, low: room, high: room, outcome: outcome}
}

// ownCeiling is for the resource in question, and is nil if there is none.
func ownCeiling(view *nodeview.View, pod *nodeview.Pod) *ceiling {
	switch view.Resource {
	case eviction.Memory:
		return memoryCeiling(view, pod)
	case eviction.Disk:
		return storageCeiling(view, pod)
	}
	return nil
}

func memoryCeiling(view *nodeview.View, pod *nodeview.Pod) *ceiling {
	limit := view.LikeliestLimit(pod)
	switch {
	case limit == nil, limit.Used == nil:
		return nil
	case view.Node.Windows():
		return hardCeiling(*limit.Room(), report.AllocationsFail)
	}
	low, high := limit.OOMRoom()
	own := &ceiling{rise: *limit.Room(), low: low, high: high, outcome: report.OOMKilled}
	if limit.Cache == nil {
		own.between = report.OOMKilled
	}
	return own
}

// storageCeiling takes growth on disk to be where a limit is nearest.
func storageCeiling(view *nodeview.View, pod *nodeview.Pod) *ceiling {
	var rooms []int64
	for _, limit := range view.StorageLimits(pod) {
		if limit.Usage != nil {
			rooms = append(rooms, max(limit.Limit-*limit.Usage, 0))
		}
	}
	if len(rooms) == 0 {
		return nil
	}
	return hardCeiling(slices.Min(rooms), report.OverStorageLimit)
}
