package render

import (
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// nodeKernel shows page cache, swap and memory stalls (PSI). They affect OOM kills, but not when the kubelet evicts.
func (p *page) nodeKernel(m *report.NodeMemory) {
	if cache := ptr.Deref(m.CacheBytes, 0); cache > 0 {
		p.field("Cache", "up to "+units.Bytes(cache)+" of the usage may be page cache; the kubelet counts it all the same")
	}
	if total := m.SwapBytes + m.SwapFreeBytes; total > 0 {
		p.field("Swap", units.Bytes(m.SwapBytes)+" of "+units.Bytes(total)+" is used; it delays an OOM kill, and adds no headroom")
	}
	switch {
	case m.StallPercent == nil:
	case *m.StallPercent < 1:
		p.field("Stall", "tasks waited for memory for under 1% of the last minute")
	case m.MostStalled != nil:
		p.field("Stall", "some tasks "+waited(*m.StallPercent)+"; of the pods, "+m.MostStalled.String()+" waited most")
	default:
		p.field("Stall", "some tasks "+waited(*m.StallPercent))
	}
}

func waited(percent float64) string {
	return fmt.Sprintf("waited for memory for %.0f%% of the last minute", percent)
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
	var reasons []string
	switch {
	case limit.CacheBytes == nil:
		reasons = append(reasons, "any page cache in its usage is dropped first")
	case *limit.CacheBytes > 0:
		reasons = append(reasons, "up to "+size(limit.CacheBytes)+" may be page cache, which is dropped first (shared memory is not)")
	}
	if limit.TmpfsBytes >= units.Mi {
		reasons = append(reasons, units.Bytes(limit.TmpfsBytes)+" is in memory-backed volumes, and cannot be dropped")
	}
	if share := limit.SwapBytes + limit.SwapFreeBytes; share > 0 {
		reasons = append(reasons, "it has used "+units.Bytes(limit.SwapBytes)+" of its "+units.Bytes(share)+" share of swap")
	}
	if reasons == nil {
		return ""
	}
	return "after growth of " + growthUntilOOMKill(pod) + ": " + strings.Join(reasons, "; ")
}

// describePodCache is empty if describePodOOM already mentions the page cache.
func describePodCache(pod *report.Pod) string {
	if pod.CacheBytes == 0 || pod.Limit != nil && ptr.Deref(pod.Limit.CacheBytes, 0) > 0 {
		return ""
	}
	return "up to " + units.Bytes(pod.CacheBytes) + " of the usage may be page cache, which the kernel can free"
}

func describePodStall(pod *report.Pod) string {
	if ptr.Deref(pod.StallPercent, 0) < 1 {
		return ""
	}
	return "it " + waited(*pod.StallPercent)
}

func memoryVolumes(pod *report.Pod) string {
	var all []string
	for _, volume := range pod.MemoryVolumes {
		all = append(all, fmt.Sprintf("emptyDir %s holds %s of %s", volume.Name, size(volume.UsageBytes), units.Bytes(volume.LimitBytes)))
	}
	if all == nil {
		return ""
	}
	return strings.Join(all, "; ") + ". Past that writes fail, and nothing is evicted"
}
