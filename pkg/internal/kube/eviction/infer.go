package eviction

import (
	"fmt"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// AssumePolicy builds a policy from hard thresholds, for a kubelet whose configuration cannot be read. The rest of capacity minus
// allocatable is assumed to be reserved. The limit on the pods cgroup is assumed to be enforced, which is the default.
func AssumePolicy(node *snapshot.Node, hard map[Signal]snapshot.Setting) (Policy, error) {
	policy, err := ParsePolicy(&snapshot.KubeletConfig{EvictionHard: hard}, node)
	policy.KubeReserved = max(Gap(node)-policy.HardMemory.Of(node.Capacity.Memory), 0)
	policy.PodsEnforced = !node.Windows()
	if policy.PodsEnforced {
		policy.addAllocatableThresholds()
	}
	policy.sortThresholds()
	return policy, err
}

// ParseHard reads the kubelet's --eviction-hard syntax. A bare value is one for memory.available.
func ParseHard(text string) (map[Signal]snapshot.Setting, error) {
	hard := map[Signal]snapshot.Setting{}
	for statement := range strings.SplitSeq(text, ",") {
		name, value, found := strings.Cut(statement, "<")
		if !found {
			name, value = string(MemoryAvailable), statement
		}
		signal, value := Signal(strings.TrimSpace(name)), strings.TrimSpace(value)
		if ResourceOf(signal) == "" || strings.ContainsAny(value, "=>:") {
			return nil, fmt.Errorf("%q is not a threshold such as 'memory.available<750Mi' or 'nodefs.available<10%%'", statement)
		}
		level, err := units.ParseLevel(value)
		if resource := ResourceOf(signal); err == nil && (resource == Memory || resource == Disk) {
			err = units.CheckHasUnit(level.Amount)
		}
		if err != nil {
			return nil, err
		}
		hard[signal] = snapshot.Setting(value)
	}
	return hard, nil
}

const largestPage = 64 * units.Ki

// PodsUnconfined reports whether the pods cgroup may use all of the node's memory. Then either nothing is reserved, or
// enforceNodeAllocatable omits pods. The Summary does not show which, so the threshold cannot be derived from allocatable.
func PodsUnconfined(seen Observations, node *snapshot.Node) bool {
	pods, observed := seen[AllocatableMemoryAvailable]
	return observed && pods.Capacity > node.Capacity.Memory-largestPage
}

// InferHardMemory works out the hard memory threshold from the Summary: the limit of the pods'
// cgroup is the allocatable plus the hugepages plus that threshold.
func InferHardMemory(seen Observations, node *snapshot.Node) (int64, bool) {
	if PodsUnconfined(seen, node) {
		return 0, false
	}
	pods, observed := seen[AllocatableMemoryAvailable]
	threshold := pods.Capacity - node.Capacity.Hugepages() - node.Allocatable.Memory
	// The kernel rounds the limit down to a page.
	if whole := units.RoundUp(max(threshold, 0), units.Mi); whole-threshold < largestPage {
		threshold = whole
	}
	return threshold, observed && threshold >= 0 && threshold <= Gap(node)
}
