package nodeview

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Limit is the memory limit of a container or a pod, with the usage that counts against it.
type Limit struct {
	// Container is empty for a limit on the whole pod.
	Container string
	Bytes     int64
	// Used is the working set, and nil when that is unknown.
	Used *int64
	// Cache is an upper bound on the page cache in Used. It is nil when the RSS is unknown.
	Cache *int64
	// Tmpfs is how much of Used is surely in memory-backed volumes, and TmpfsAtMost how much may be.
	Tmpfs, TmpfsAtMost int64
	Swap               Swap
}

// Room returns how much the working set can grow before it reaches the limit, or nil if the usage is unknown.
func (l *Limit) Room() *int64 {
	if l.Used == nil {
		return nil
	}
	return new(max(l.Bytes-*l.Used, 0))
}

// OOMRoom returns the least and the most that can be allocated before an OOM kill. Used must be known.
// Free swap is not added to the low end, because the container's swap can fill up with copies of pages that are still in memory.
func (l *Limit) OOMRoom() (low, high int64) {
	room := *l.Room()
	return room, room + l.Swap.Free + ptr.Deref(l.Cache, *l.Used)
}

// OwnLimit returns the limit that the pod reaches first if its largest container grows, or nil if there is no limit.
func (v *View) OwnLimit(pod *Pod) *Limit { return v.limitOn(pod, pod.largestContainer()) }

// LikeliestLimit is like OwnLimit, but prefers a container that was OOMKilled. Such a container is small only because it has just
// restarted.
func (v *View) LikeliestLimit(pod *Pod) *Limit {
	return v.limitOn(pod, cmp.Or(pod.oomKilledContainer(), pod.largestContainer()))
}

func (v *View) limitOn(pod *Pod, grower *snapshot.Container) *Limit {
	if grower == nil {
		return nil
	}
	own := v.ContainerLimit(pod, grower)
	whole := v.PodLimit(pod)
	if own == nil || whole != nil && units.CompareKnown(whole.Room(), own.Room()) < 0 {
		return whole
	}
	return own
}

// ContainerLimit returns a container's limit, or nil if it has none.
func (v *View) ContainerLimit(pod *Pod, container *snapshot.Container) *Limit {
	bytes := container.InForce().Limits.Memory
	if bytes <= 0 {
		return nil
	}
	stats := pod.statsOf(container)
	limit := v.newLimit(pod, bytes, stats.WorkingSet, stats.RSS)
	limit.Container = container.Name
	limit.Swap = v.swapOf(pod, container)
	return limit
}

// PodLimit returns the limit of the pod's cgroup, or nil if the containers' limits already describe the pod.
// Files that an exited container left in a tmpfs count only against this limit.
func (v *View) PodLimit(pod *Pod) *Limit {
	var bytes int64
	if pod.Pod.PodLevel != nil {
		bytes = pod.Pod.PodLevel.Limits.Memory
	}
	if bytes <= 0 && pod.Usage.unaccounted() > 0 && !v.Node.Windows() {
		bytes = eviction.ImpliedPodLimit(pod.Pod)
	}
	largest := pod.largestContainer()
	if bytes <= 0 || largest == nil {
		return nil
	}
	limit := v.newLimit(pod, bytes, pod.Usage.WorkingSet, pod.Usage.RSS)
	limit.Swap = v.swapOf(pod, largest)
	return limit
}

func (v *View) newLimit(pod *Pod, bytes int64, used *int64, rss int64) *Limit {
	limit := &Limit{Bytes: bytes, Used: used}
	if used == nil || rss <= 0 || v.Node.Windows() {
		return limit
	}
	beyondRSS := max(*used-rss, 0)
	inVolumes, allMeasured := pod.tmpfs()
	limit.TmpfsAtMost = beyondRSS
	if allMeasured {
		limit.TmpfsAtMost = min(inVolumes, beyondRSS)
	}
	// A tmpfs file counts against the container that wrote it, which may be another container. It may also be swapped out.
	elsewhere := max(ptr.Deref(pod.Usage.WorkingSet, 0)-pod.Usage.RSS-beyondRSS, 0) + pod.Usage.Swapped
	limit.Tmpfs = min(max(inVolumes-elsewhere, 0), beyondRSS)
	limit.Cache = new(eviction.MostCache(*used, rss, limit.Tmpfs))
	return limit
}

// PodCache returns an upper bound on the page cache in a pod's working set, or nil if its RSS is unknown.
func (v *View) PodCache(pod *Pod) *int64 {
	return v.newLimit(pod, 0, pod.Usage.WorkingSet, pod.Usage.RSS).Cache
}

// statsOf returns a container's statistics. If a running container has no measurement, it is assumed to use all of the pod's memory that
// the other containers do not account for.
func (p *Pod) statsOf(container *snapshot.Container) snapshot.ContainerStats {
	stats := p.Usage.Container(container.Name)
	if stats.WorkingSet != nil || container.Role == snapshot.Init {
		return stats
	}
	listed := slices.ContainsFunc(p.Usage.Containers, func(c snapshot.ContainerStats) bool { return c.Name == container.Name })
	rest := p.Usage.unaccounted()
	if rest > 0 && (container.Running || listed) {
		stats.WorkingSet = &rest
	}
	return stats
}

// UsageOf returns what a container uses, or zero if that is unknown.
func (p *Pod) UsageOf(container *snapshot.Container) int64 {
	return ptr.Deref(p.statsOf(container).WorkingSet, 0)
}

// oomKilledContainer returns a container that has a memory limit and was OOMKilled in its last run, or nil.
func (p *Pod) oomKilledContainer() *snapshot.Container {
	for i := range p.Pod.Containers {
		container := &p.Pod.Containers[i]
		oomKilled := slices.ContainsFunc(container.Exits, func(exit snapshot.Exit) bool { return exit.Reason == "OOMKilled" })
		if oomKilled && container.Role != snapshot.Init && container.InForce().Limits.Memory > 0 {
			return container
		}
	}
	return nil
}

// largestContainer returns the container that uses the most memory or, if no usage is known, the first app container.
func (p *Pod) largestContainer() (largest *snapshot.Container) {
	var most *int64
	for i := range p.Pod.Containers {
		container := &p.Pod.Containers[i]
		used := p.statsOf(container).WorkingSet
		firstApp := largest == nil && container.Role == snapshot.App
		if firstApp || units.CompareKnown(used, most) > 0 {
			largest, most = container, used
		}
	}
	return largest
}

// StorageLimits returns the pod's ephemeral storage limits. The kubelet evicts the pod as soon as it exceeds any of them.
func (v *View) StorageLimits(pod *Pod) []eviction.StorageLimit {
	config := v.Node.Config
	enforced := config == nil || ptr.Deref(config.LocalStorageIsolation, true)
	if !enforced || eviction.Critical(pod.Pod) {
		return nil
	}
	return eviction.StorageLimits(pod.Pod, pod.Usage.Stats, v.Layout, v.Rules)
}
