package analysis

import (
	"maps"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/provider"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Where a threshold came from.
const (
	originConfigz     = "configz"
	originFlag        = "flag"
	originSummary     = "summary"
	originAllocatable = "allocatable"
)

// findPolicy takes the thresholds from the best evidence there is. It never assumes a default.
func (v *view) findPolicy() {
	if config := v.node.Config; config != nil {
		policy, err := eviction.ParsePolicy(config, v.node)
		if err == nil {
			v.policy, v.origin = &policy, originConfigz
			return
		}
		v.notes.add("configz-invalid", v.node.Name, "the kubelet's configuration cannot be understood ("+err.Error()+"), so thresholds are inferred")
	}
	if !v.sized() {
		return
	}
	hard := map[eviction.Signal]snapshot.Setting{}
	maps.Copy(hard, v.EvictionHard)
	inferred, origin := v.inferHardMemory()
	shown := origin == originSummary
	if _, given := hard[eviction.MemoryAvailable]; given {
		origin = originFlag
	} else if inferred > 0 {
		hard[eviction.MemoryAvailable] = snapshot.Setting(units.Exact(inferred))
	}
	policy, err := eviction.AssumePolicy(v.node, hard)
	if err != nil || origin == "" {
		return
	}
	v.policy, v.origin = &policy, origin
	assumed := policy.HardMemory.Of(v.node.Capacity.Memory)
	if shown && max(assumed-inferred, inferred-assumed) > units.Mi {
		v.notes.add("flag-contradicted", v.node.Name, "the kubelet's Summary points to a threshold of "+units.Bytes(inferred)+", so --eviction-hard is probably wrong here")
	} else if gap := eviction.Gap(v.node); assumed > gap {
		v.notes.add("flag-too-high", v.node.Name, "--eviction-hard is more than the "+units.Bytes(gap)+" between capacity and allocatable, so it is probably wrong here")
	}
}

// inferHardMemory returns the threshold and its origin, which is empty when nothing shows it.
func (v *view) inferHardMemory() (int64, string) {
	if eviction.Gap(v.node) == 0 {
		return 0, originAllocatable
	}
	if threshold, ok := eviction.InferHardMemory(v.seen, v.node); ok {
		return threshold, originSummary
	}
	// The Windows sample had no threshold in its gap, but Windows kubelets have one by default.
	if match, ok := provider.Recognise(v.node, eviction.Gap(v.node)); ok && !v.node.Windows() {
		return match.EvictionHard * units.Mi, match.Profile.Name
	}
	return 0, ""
}

// formula names the provider's formula that explains the node's reservation, or returns "".
func (v *view) formula() string {
	match, ok := provider.Recognise(v.node, eviction.Gap(v.node))
	if !ok || v.policy != nil && v.policy.HardMemory.Of(v.node.Capacity.Memory) != match.EvictionHard*units.Mi {
		return ""
	}
	return match.Profile.Name
}

// sized reports whether the node's capacity and allocatable are known and consistent.
func (v *view) sized() bool { return v.node.Allocatable.Memory > 0 && eviction.Gap(v.node) >= 0 }
