package monitor

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
)

// mostOnRoll keeps a long watch's memory flat.
const mostOnRoll = 200

// roll lists deaths, latest first. The like deaths of one workload on one node are one entry, the latest, with their number.
type roll []termination.Termination

func (r *roll) add(death termination.Termination) {
	death.Times = max(death.Times, 1)
	if i := slices.IndexFunc(*r, func(other termination.Termination) bool { return areRepeats(&other, &death) }); i >= 0 {
		other := (*r)[i]
		times := max(other.Times+1, death.Times) // A container's own count includes the kills that have been seen.
		if other.Earliest().After(death.Earliest()) {
			death = other
		}
		death.Times = times
		*r = slices.Delete(*r, i, i+1)
	}
	place, _ := slices.BinarySearchFunc(*r, death, func(a, b termination.Termination) int { return b.Earliest().Compare(a.Earliest()) })
	*r = slices.Insert(*r, place, death)
	*r = (*r)[:min(len(*r), mostOnRoll)]
}

func areRepeats(a, b *termination.Termination) bool {
	if a.Metadata.Namespace != b.Metadata.Namespace || a.Node != b.Node || a.Cause != b.Cause {
		return false
	}
	return a.Metadata.Name == b.Metadata.Name || a.Workload != nil && b.Workload != nil && *a.Workload == *b.Workload
}
