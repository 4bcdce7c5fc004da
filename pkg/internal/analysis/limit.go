package analysis

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func describeLimit(view *nodeview.View, pod *nodeview.Pod) *report.OwnLimit {
	limit := pod.OwnLimit()
	if limit == nil {
		return nil
	}
	described := &report.OwnLimit{Container: limit.Container, LimitBytes: limit.Bytes, RoomBytes: limit.Room}
	if limit.Room == nil {
		return described
	}
	if outcome := podGrowth(view, pod, *limit.Room, nil).Outcome; outcome != "" {
		described.ComesFirst = new(outcome == report.Survives)
	}
	return described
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

// ownRoom returns how much more of the resource in question the pod's own limits allow, or nil.
// Growth on disk is taken to be where a limit is nearest.
func ownRoom(view *nodeview.View, pod *nodeview.Pod) *int64 {
	if limit := pod.OwnLimit(); limit != nil && view.Resource == eviction.Memory {
		return limit.Room
	}
	var rooms []int64
	for _, limit := range view.StorageLimits(pod) {
		if limit.Usage != nil {
			rooms = append(rooms, max(limit.Limit-*limit.Usage, 0))
		}
	}
	if view.Resource != eviction.Disk || len(rooms) == 0 {
		return nil
	}
	return new(slices.Min(rooms))
}
