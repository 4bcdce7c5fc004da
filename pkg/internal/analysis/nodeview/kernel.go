package nodeview

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// This file estimates what the kernel can free before an OOM kill: page cache, and memory that fits in swap.
// The kubelet considers neither when it decides to evict.

// Swap is a container's use of its share of the node's swap.
type Swap struct {
	Used, Free int64
}

// swapOf returns a container's used and free swap. If the kubelet's configuration is unknown, it assumes that swap is allowed, because
// that only makes the reported range wider.
func (v *View) swapOf(pod *Pod, container *snapshot.Container) Swap {
	swap := Swap{Used: max(pod.Usage.Container(container.Name).Swapped, 0)}
	config := v.Node.Config
	forbidden := config != nil && config.MemorySwap.SwapBehavior != eviction.LimitedSwap
	if forbidden || !v.Rules.SwapShares {
		return swap
	}
	space := v.Swap()
	share := eviction.SwapShare(pod.Pod, container, v.Node.Capacity.Memory, space.Total())
	// Some runtimes report no swap for containers. The swap of the pod's cgroup is still measured, so it is used instead.
	reported := slices.ContainsFunc(pod.Usage.Containers, func(c snapshot.ContainerStats) bool { return c.Swapped > 0 })
	if !reported {
		swap.Used = max(min(pod.Usage.Swapped, share), 0)
	}
	swap.Free = max(min(share-swap.Used, space.Free), 0)
	return swap
}

// Swap returns the node's swap space, which is empty when it is unknown.
func (v *View) Swap() snapshot.Swap {
	if v.Usage.Summary == nil || v.Node.Windows() {
		return snapshot.Swap{}
	}
	return v.Usage.Summary.Swap
}

// Stall returns the percentage of the last minute for which some task waited for memory, or nil.
func (u Usage) Stall() *float64 {
	if u.Summary == nil {
		return nil
	}
	return u.Summary.Stall
}

// Cache returns an upper bound on the page cache in the node's working set, or nil if that is unknown.
func (v *View) Cache() *int64 {
	if v.Usage.Summary == nil {
		return nil
	}
	return v.cacheIn(v.Usage.Summary.Node)
}

// cacheIn returns an upper bound on the page cache in a cgroup. The cgroup must contain all the node's pods.
func (v *View) cacheIn(cgroup *snapshot.Memory) *int64 {
	if cgroup == nil || cgroup.WorkingSet == nil || cgroup.RSS <= 0 || v.Node.Windows() {
		return nil
	}
	var tmpfs int64
	for i := range v.Pods {
		inVolumes, _ := v.Pods[i].tmpfs()
		tmpfs += max(inVolumes-v.Pods[i].Usage.Swapped, 0)
	}
	return new(eviction.MostCache(*cgroup.WorkingSet, cgroup.RSS, tmpfs))
}

// OOMHeadroomHigh returns the distance to the OOM killer in the best case, in which all possible page cache is dropped and all swap is
// used. It returns nil if that distance is unknown, or is not more than the memory gauge's Left.
func (v *View) OOMHeadroomHigh() *int64 {
	left := v.Gauge(eviction.Memory).Left
	cache := v.Cache()
	if left == nil || cache == nil {
		return nil
	}
	high := nodeMemoryLeft(v.Node, v.Rules, v.Usage) + *cache
	if pods, observed := v.Usage.Signals[eviction.AllocatableMemoryAvailable]; observed {
		high = min(high, pods.Available+ptr.Deref(v.cacheIn(v.Usage.Summary.PodsCgroup), *cache))
	}
	high += v.Swap().Free
	if high <= *left {
		return nil
	}
	return &high
}

// tmpfs returns the bytes in the pod's memory-backed volumes. The kubelet measures volumes only once a minute.
func (p *Pod) tmpfs() (bytes int64, allMeasured bool) {
	allMeasured = true
	for _, volume := range p.Pod.Volumes {
		if volume.Tmpfs() {
			used := p.VolumeUse(volume.Name)
			bytes += ptr.Deref(used, 0)
			allMeasured = allMeasured && used != nil
		}
	}
	return bytes, allMeasured
}

// VolumeUse returns the bytes in one of the pod's volumes, or nil if the volume was not measured.
func (p *Pod) VolumeUse(name string) *int64 {
	if p.Usage.Stats == nil {
		return nil
	}
	return eviction.VolumeUse(p.Usage.Stats, name)
}
