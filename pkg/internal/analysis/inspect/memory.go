package inspect

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/provider"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// describeMemory breaks down the node's memory capacity and usage.
func describeMemory(view *nodeview.View) report.NodeMemory {
	m := describeReservations(view)
	usage := view.Usage
	m.UsageBytes = usage.WorkingSet
	m.CommitMemory = view.Rules.CommitMemory
	m.Parts = usageParts(usage)
	m.CacheBytes = view.Cache()
	m.SwapBytes = view.Swap().Used
	m.SwapFreeBytes = view.Swap().Free
	m.StallPercent = usage.Stall()
	m.MostStalled = mostStalled(view)
	if !usage.Partial {
		m.PodsUsageBytes = usage.PodsWorkingSet
	}
	if seen, observed := usage.Signals[eviction.MemoryAvailable]; observed {
		m.AvailableBytes = new(seen.Available)
	}
	if view.PodsKnown {
		m.RequestsBytes = new(requested(view))
	}
	if m.UsageBytes == nil || m.CapacityBytes == nil {
		return m
	}

	m.UnusedBytes = new(max(*m.CapacityBytes-*m.UsageBytes, 0))
	if *m.AllocatableBytes > 0 {
		m.TopPercent = new(int64(100 * float64(*m.UsageBytes) / float64(*m.AllocatableBytes)))
	}
	// Windows' headroom is commit memory, which cannot be added to a working set.
	if gauge := view.Gauge(eviction.Memory); gauge.Headroom != nil && !m.CommitMemory {
		m.EvictsAtBytes = new(*m.UsageBytes + *gauge.LeastHeadroom())
	}
	return m
}

// mostStalled returns the pod with the highest memory stall (PSI), if that is at least 1%. One pod at its own limit can cause stalls on a
// node that has free memory.
func mostStalled(view *nodeview.View) (worst *report.Ref) {
	most := 1.0
	for i := range view.Pods {
		pod := &view.Pods[i]
		if stall := ptr.Deref(pod.Usage.Stall, 0); stall >= most {
			most = stall
			worst = &report.Ref{Namespace: pod.Pod.Namespace, Name: pod.Pod.Name}
		}
	}
	return worst
}

func describeReservations(view *nodeview.View) (m report.NodeMemory) {
	node, policy := view.Node, view.Thresholds.Policy
	if node.Capacity.Memory == 0 {
		return m
	}
	m.CapacityBytes = new(node.Capacity.Memory)
	m.AllocatableBytes = new(node.Allocatable.Memory)
	m.HugepagesBytes = new(node.Capacity.Hugepages())
	m.Formula = formula(node, policy)
	m.UnexplainedBytes = eviction.Gap(node)
	if policy != nil {
		m.EvictionHardBytes = new(policy.HardMemory.Of(node.Capacity.Memory))
		m.UnexplainedBytes -= *m.EvictionHardBytes
	}
	if view.Thresholds.Read() {
		m.KubeReservedBytes = new(policy.KubeReserved)
		m.SystemReservedBytes = new(policy.SystemReserved)
		m.UnexplainedBytes -= policy.Reserved()
	}
	return m
}

// formula names the provider's formula that explains the node's reservation, or returns "".
func formula(node *snapshot.Node, policy *eviction.Policy) string {
	match, found := provider.Recognise(node, eviction.Gap(node))
	if !found {
		return ""
	}
	if policy != nil && policy.HardMemory.Of(node.Capacity.Memory) != match.EvictionHard*units.Mi {
		return ""
	}
	return match.Profile.Name
}

func requested(view *nodeview.View) (total int64) {
	for i := range view.Pods {
		total += view.Pods[i].Pod.Reserves(corev1.ResourceMemory)
	}
	return total
}

// usageParts splits the node's usage into parts, but only if the parts add up. On some hosts the kubelet's cgroup is the root cgroup or
// contains the runtime's cgroup, and a sum would count memory twice.
func usageParts(usage nodeview.Usage) []report.MemoryPart {
	if usage.WorkingSet == nil {
		return nil
	}
	if usage.PodsWorkingSet == nil || usage.Partial || *usage.PodsWorkingSet > *usage.WorkingSet {
		return []report.MemoryPart{{Name: "used", Bytes: *usage.WorkingSet}}
	}
	parts := []report.MemoryPart{{Name: "pods", Bytes: *usage.PodsWorkingSet}}
	rest := *usage.WorkingSet - *usage.PodsWorkingSet
	if usage.Summary != nil {
		kubelet, runtime := workingSet(usage.Summary.Kubelet), workingSet(usage.Summary.Runtime)
		if kubelet > 0 && runtime > 0 && kubelet != runtime && kubelet+runtime <= rest {
			parts = append(parts, report.MemoryPart{Name: "kubelet", Bytes: kubelet}, report.MemoryPart{Name: "runtime", Bytes: runtime})
			rest -= kubelet + runtime
		}
	}
	return append(parts, report.MemoryPart{Name: "system", Bytes: rest})
}

func workingSet(m *snapshot.Memory) int64 {
	if m == nil {
		return 0
	}
	return ptr.Deref(m.WorkingSet, 0)
}
