package render

import (
	"cmp"
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// kernelFields show page cache, swap and memory stalls (PSI) where they are notable. They affect OOM kills, but not when the kubelet evicts.
func (p *page) kernelFields(m *report.NodeMemory) (f fields) {
	const notableDivisor = 10
	if cache := ptr.Deref(m.CacheBytes, 0); cache > 0 && (p.wide || cache >= ptr.Deref(m.UsageBytes, 0)/notableDivisor) {
		f.add("Page cache", "Up to "+units.Bytes(cache)+" of the usage. The kubelet counts it as used.")
	}
	if total := m.SwapBytes + m.SwapFreeBytes; total > 0 {
		f.add("Swap", units.Bytes(m.SwapBytes)+" of "+units.Bytes(total)+" is used. Swap delays an OOM kill, but adds no headroom.")
	}
	if ptr.Deref(m.StallPercent, 0) >= 1 {
		f.add("Memory stalls", "Some tasks "+waited(*m.StallPercent))
		if m.MostStalled != nil {
			f.add("", "Pod "+m.MostStalled.String()+" waited most.")
		}
	}
	return f
}

func waited(percent float64) string {
	return fmt.Sprintf("waited for memory for %.0f%% of the last minute.", percent)
}

// oomDistance is how much the node's pods can grow before the OOM killer acts. It is a range if page cache or swap could be freed.
func oomDistance(n *report.Node) string {
	if n.OOMHeadroomBytes == nil || n.OOMHeadroomHighBytes == nil {
		return size(n.OOMHeadroomBytes)
	}
	return units.Between(*n.OOMHeadroomBytes, *n.OOMHeadroomHighBytes)
}

// growthUntilOOMKill is how much a pod can grow before it is OOMKilled at its own limit.
func growthUntilOOMKill(pod *report.Pod) string {
	limit := pod.Limit
	if limit.CacheBytes == nil && *limit.OOMRoomBytes != *limit.OOMRoomHighBytes {
		return approx(size(limit.OOMRoomBytes), pod.Basis) + " or more"
	}
	return units.Between(*limit.OOMRoomBytes, *limit.OOMRoomHighBytes)
}

// describePodOOM explains how page cache, tmpfs and swap affect when the pod is OOMKilled. It is empty if the pod has none of them.
func describePodOOM(pod *report.Pod) string {
	limit := pod.Limit
	if limit == nil || limit.OOMRoomBytes == nil {
		return ""
	}
	share := limit.SwapBytes + limit.SwapFreeBytes
	reasons := sentences(
		onlyIf(limit.CacheBytes == nil, "The kernel first frees any page cache."),
		onlyIf(ptr.Deref(limit.CacheBytes, 0) > 0, "Up to "+size(limit.CacheBytes)+" may be page cache, which the kernel frees first. It cannot free shared memory."),
		onlyIf(limit.TmpfsBytes >= units.Mi, "The kernel cannot free the "+units.Bytes(limit.TmpfsBytes)+" in memory-backed volumes."),
		onlyIf(share > 0, "The pod has used "+units.Bytes(limit.SwapBytes)+" of its "+units.Bytes(share)+" of swap."))
	return onlyIf(reasons != "", "After growth of "+growthUntilOOMKill(pod)+". "+reasons)
}

// describePodCache is empty if describePodOOM already mentions the page cache.
func describePodCache(pod *report.Pod) string {
	if pod.CacheBytes == 0 || pod.Limit != nil && ptr.Deref(pod.Limit.CacheBytes, 0) > 0 {
		return ""
	}
	return "Up to " + units.Bytes(pod.CacheBytes) + " of that may be page cache, which the kernel can free."
}

func describePodStall(pod *report.Pod) string {
	if ptr.Deref(pod.StallPercent, 0) < 1 {
		return ""
	}
	return "The pod " + waited(*pod.StallPercent)
}

func memoryVolumes(pod *report.Pod) string {
	var all []string
	for _, volume := range pod.MemoryVolumes {
		holds := cmp.Or(onlyIf(volume.UsageBytes == nil, "can hold"), "holds "+size(volume.UsageBytes)+" of its")
		all = append(all, fmt.Sprintf("The emptyDir %q %s %s.", volume.Name, holds, units.Bytes(volume.LimitBytes)))
	}
	return sentences(all...)
}
