package eviction

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Layout says which filesystem holds the images and the containers' writable layers.
type Layout int

// The layouts of buildSignalToRankFunc.
const (
	OneFilesystem Layout = iota
	// DedicatedImageFS has images and writable layers on a disk of their own.
	DedicatedImageFS
	// SplitImageFS has only the images on a separate disk.
	SplitImageFS
	// DedicatedContainerFS has the writable layers on a disk that holds neither the node's files nor the images.
	// The kubelet treats this layout as SplitImageFS (stats.Provider.HasDedicatedImageFs).
	DedicatedContainerFS
)

// LayoutOf tells filesystems apart by their size. The kubelet compares devices, but the Summary API does not show them.
func LayoutOf(summary *snapshot.Summary) Layout {
	if summary == nil || summary.NodeFS == nil || summary.ImageFS == nil {
		return OneFilesystem
	}
	layers := cmp.Or(summary.ContainerFS, summary.ImageFS)
	switch {
	case !sameSize(layers, summary.NodeFS) && !sameSize(layers, summary.ImageFS):
		return DedicatedContainerFS
	case sameSize(summary.ImageFS, summary.NodeFS):
		return OneFilesystem
	case sameSize(layers, summary.NodeFS):
		return SplitImageFS
	}
	return DedicatedImageFS
}

func sameSize(a, b *snapshot.Filesystem) bool {
	equal := func(a, b *int64) bool { return a == nil || b == nil || *a == *b }
	return equal(a.Capacity, b.Capacity) && equal(a.Inodes, b.Inodes)
}

func onContainerFS(signal Signal) bool {
	return signal == ContainerFSAvailable || signal == ContainerFSInodesFree
}

func onImageFS(signal Signal) bool { return signal == ImageFSAvailable || signal == ImageFSInodesFree }

// SameFilesystem reports whether two signals measure the same filesystem.
func (l Layout) SameFilesystem(a, b Signal) bool {
	return l == OneFilesystem || onImageFS(a) == onImageFS(b) && onContainerFS(a) == onContainerFS(b)
}

// DiskUse mirrors podDiskUsage. It returns the usage that the kubelet counts for a pod on the filesystem that a signal measures.
func (l Layout) DiskUse(signal Signal, pod *snapshot.Pod, stats *snapshot.PodStats) snapshot.DiskUse {
	logsAndVolumes := l == OneFilesystem || !onImageFS(signal)
	rootfs := logsAndVolumes != (l == DedicatedImageFS)

	var total snapshot.DiskUse
	add := func(counts bool, use snapshot.DiskUse) {
		if counts {
			total.Bytes += use.Bytes
			total.Inodes += use.Inodes
		}
	}
	for _, c := range stats.Containers {
		add(rootfs, c.Rootfs)
		add(logsAndVolumes, c.Logs)
	}
	for _, v := range stats.Volumes {
		local := slices.ContainsFunc(pod.Volumes, func(spec snapshot.Volume) bool { return spec.Name == v.Name && spec.OnDisk() })
		add(logsAndVolumes && local, v.Used)
	}
	return total
}

// StorageLimit is a limit past which the kubelet evicts a pod at once, with no pressure on the node.
type StorageLimit struct {
	// Kind is emptyDir, pod or container.
	Kind, Name string
	Limit      int64
	Usage      *int64
}

// StorageLimits mirrors localStorageEviction. stats may be nil.
func StorageLimits(pod *snapshot.Pod, stats *snapshot.PodStats, layout Layout, rules Rules) []StorageLimit {
	if stats == nil {
		stats = &snapshot.PodStats{}
	}
	var limits []StorageLimit
	for _, volume := range pod.Volumes {
		// A tmpfs is mounted with its sizeLimit as its size, so it cannot exceed the limit (calculateEmptyDirMemorySize).
		if volume.SizeLimit > 0 && !volume.Tmpfs() {
			usage := VolumeUse(stats, volume.Name)
			limits = append(limits, StorageLimit{Kind: "emptyDir", Name: volume.Name, Limit: volume.SizeLimit, Usage: usage})
		}
	}
	if total := pod.Aggregate(func(c *snapshot.Container) int64 { return c.Limits.Storage }); total > 0 {
		limits = append(limits, StorageLimit{Kind: "pod", Limit: total + pod.Overhead.Storage, Usage: stats.Storage})
	}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		checked := c.Role == snapshot.App || c.Role == snapshot.Sidecar && rules.SidecarStorageLimits
		if c.Limits.Storage > 0 && checked {
			usage := containerUse(stats, c.Name, layout)
			limits = append(limits, StorageLimit{Kind: "container", Name: c.Name, Limit: c.Limits.Storage, Usage: usage})
		}
	}
	return limits
}

// VolumeUse returns what a volume holds, or nil if the kubelet has not measured it.
func VolumeUse(stats *snapshot.PodStats, name string) *int64 {
	for _, volume := range stats.Volumes {
		if volume.Name == name {
			return new(volume.Used.Bytes)
		}
	}
	return nil
}

// containerUse mirrors containerEphemeralStorageLimitEviction.
func containerUse(stats *snapshot.PodStats, name string, layout Layout) *int64 {
	i := slices.IndexFunc(stats.Containers, func(c snapshot.ContainerStats) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	used := stats.Containers[i].Logs.Bytes
	if layout == OneFilesystem {
		used += stats.Containers[i].Rootfs.Bytes
	}
	return &used
}
