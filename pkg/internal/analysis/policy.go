package analysis

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Where a threshold came from.
const (
	originConfigz     = "configz"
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
	if eviction.Gap(v.node) == 0 {
		v.assume(originAllocatable, 0)
	} else if threshold, ok := eviction.InferHardMemory(v.seen, v.node); ok {
		v.assume(originSummary, threshold)
	}
}

// sized reports whether the node's capacity and allocatable are known and consistent.
func (v *view) sized() bool { return v.node.Allocatable.Memory > 0 && eviction.Gap(v.node) >= 0 }

func (v *view) assume(origin string, hardMemory int64) {
	hard := map[eviction.Signal]snapshot.Setting{}
	if hardMemory > 0 {
		hard[eviction.MemoryAvailable] = snapshot.Setting(units.Exact(hardMemory))
	}
	if policy, err := eviction.AssumePolicy(v.node, hard); err == nil {
		v.policy, v.origin = &policy, origin
	}
}
