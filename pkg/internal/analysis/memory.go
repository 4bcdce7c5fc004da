package analysis

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// memory accounts for the node's capacity and for its usage.
func (v *view) memory() report.NodeMemory {
	m := report.NodeMemory{UsageBytes: v.usage, CommitMemory: v.rules.CommitMemory, Parts: v.parts()}
	if !v.partial {
		m.PodsUsageBytes = v.podsUsage
	}
	if seen, observed := v.seen[eviction.MemoryAvailable]; observed {
		m.AvailableBytes = &seen.Available
	}
	if v.podsKnown() {
		var requests int64
		for _, t := range v.tenants {
			requests += t.pod.Reserves(corev1.ResourceMemory)
		}
		m.RequestsBytes = &requests
	}
	if v.node.Capacity.Memory == 0 {
		return m
	}

	m.CapacityBytes, m.AllocatableBytes, m.HugepagesBytes = &v.node.Capacity.Memory, &v.node.Allocatable.Memory, new(v.node.Capacity.Hugepages())
	if v.policy != nil {
		m.EvictionHardBytes = new(v.policy.HardMemory.Of(v.node.Capacity.Memory))
	}
	if v.origin == originConfigz {
		m.KubeReservedBytes, m.SystemReservedBytes = &v.policy.KubeReserved, &v.policy.SystemReserved
	}
	m.Formula = v.formula()
	m.UnexplainedBytes = eviction.Gap(v.node) - orZero(m.KubeReservedBytes) - orZero(m.SystemReservedBytes) - orZero(m.EvictionHardBytes)
	return m
}

// parts splits the node's usage only as far as the figures add up. On some hosts the kubelet's
// cgroup is the root, or holds the runtime's, and summing them would count memory twice.
func (v *view) parts() []report.MemoryPart {
	if v.usage == nil {
		return nil
	}
	if v.podsUsage == nil || v.partial || *v.podsUsage > *v.usage {
		return []report.MemoryPart{{Name: "used", Bytes: *v.usage}}
	}
	parts := []report.MemoryPart{{Name: "pods", Bytes: *v.podsUsage}}
	rest := *v.usage - *v.podsUsage
	if v.summary != nil {
		kubelet, runtime := workingSet(v.summary.Kubelet), workingSet(v.summary.Runtime)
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
	return orZero(m.WorkingSet)
}
