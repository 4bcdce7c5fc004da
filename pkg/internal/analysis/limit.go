package analysis

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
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

func (v *view) storageLimits(t *tenant) []report.StorageLimit {
	if config := v.node.Config; eviction.Critical(t.pod) || config != nil && config.LocalStorageIsolation != nil && !*config.LocalStorageIsolation {
		return nil
	}
	stats := t.stats
	if stats != nil && v.summary.Short {
		stats = nil
	}
	var limits []report.StorageLimit
	for _, l := range eviction.StorageLimits(t.pod, stats, v.layout) {
		limit := report.StorageLimit{Kind: l.Kind, Name: l.Name, LimitBytes: l.Limit}
		if l.Usage != nil {
			limit.RoomBytes = new(l.Limit - *l.Usage)
		}
		limits = append(limits, limit)
	}
	return limits
}

// ownRoom returns how much more of the resource in question the pod's own limits allow, or nil.
// Growth on disk is taken to be where a limit is nearest.
func (v *view) ownRoom(detail *report.PodDetail) (room *int64) {
	if detail.Limit != nil {
		return detail.Limit.RoomBytes
	}
	for _, limit := range detail.StorageLimits {
		if v.Resource == eviction.Disk && limit.RoomBytes != nil && (room == nil || *limit.RoomBytes < *room) {
			room = new(max(*limit.RoomBytes, 0))
		}
	}
	return room
}
