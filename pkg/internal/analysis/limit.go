package analysis

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// ownLimit returns the memory limit that the pod meets if its largest container is the one that grows.
func ownLimit(t *tenant) *report.OwnLimit {
	var largest *snapshot.Container
	var largestUsage *int64
	for i := range t.pod.Containers {
		c := &t.pod.Containers[i]
		if usage := t.containerUsage(c.Name); largest == nil && c.Role == snapshot.App || compareKnown(usage, largestUsage) > 0 {
			largest, largestUsage = c, usage
		}
	}
	var nearest *report.OwnLimit
	consider := func(container string, limit int64, usage *int64) {
		own := &report.OwnLimit{Container: container, LimitBytes: limit}
		if usage != nil {
			own.RoomBytes = new(max(limit-*usage, 0))
		}
		if limit > 0 && (nearest == nil || compareKnown(own.RoomBytes, nearest.RoomBytes) < 0) {
			nearest = own
		}
	}
	if largest != nil {
		consider(largest.Name, largest.InForce().Limits.Memory, largestUsage)
	}
	if t.pod.PodLevel != nil {
		consider("", t.pod.PodLevel.Limits.Memory, t.workingSet)
	}
	return nearest
}

func (t *tenant) containerUsage(name string) *int64 {
	if i := slices.IndexFunc(t.containers, func(c snapshot.ContainerStats) bool { return c.Name == name }); i >= 0 {
		return t.containers[i].WorkingSet
	}
	return nil
}
