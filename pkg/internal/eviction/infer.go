package eviction

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// AssumePolicy builds the policy of a kubelet whose configuration cannot be read, from its hard
// thresholds. The rest of the node's gap is taken as reserved, and the pods' limit as enforced, as by default.
func AssumePolicy(node *snapshot.Node, hard map[Signal]snapshot.Setting) (Policy, error) {
	policy, err := ParsePolicy(&snapshot.KubeletConfig{EvictionHard: hard}, node)
	policy.KubeReserved = Gap(node) - policy.HardMemory.Of(node.Capacity.Memory)
	if policy.PodsEnforced = !node.Windows(); policy.PodsEnforced {
		policy.addAllocatableThresholds()
	}
	policy.sortThresholds()
	return policy, err
}

// InferHardMemory works out the hard memory threshold from the Summary: the limit of the pods'
// cgroup is the allocatable plus the hugepages plus that threshold.
func InferHardMemory(seen Observations, node *snapshot.Node) (int64, bool) {
	pods, observed := seen[AllocatableMemoryAvailable]
	threshold := pods.Capacity - node.Capacity.Hugepages() - node.Allocatable.Memory
	// The kernel rounds the limit down to a page, and pages are at most 64Ki.
	if whole := units.RoundUp(max(threshold, 0), units.Mi); whole-threshold < 64*units.Ki {
		threshold = whole
	}
	return threshold, observed && threshold >= 0 && threshold <= Gap(node)
}
