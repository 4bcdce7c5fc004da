package monitor

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// mostOnRoll keeps a long watch's memory flat.
const mostOnRoll = 200

// roll lists deaths, latest first. The like deaths of one workload on one node are one entry, the latest, with their number.
type roll []report.Death

func (r *roll) add(death report.Death) {
	death.Times = max(death.Times, 1)
	if i := slices.IndexFunc(*r, func(other report.Death) bool { return areRepeats(&other, &death) }); i >= 0 {
		other := (*r)[i]
		times := max(other.Times+1, death.Times) // A container's own count includes the kills that have been seen.
		if other.Earliest().After(death.Earliest()) {
			death = other
		}
		death.Times = times
		*r = slices.Delete(*r, i, i+1)
	}
	place, _ := slices.BinarySearchFunc(*r, death, func(a, b report.Death) int { return b.Earliest().Compare(a.Earliest()) })
	*r = slices.Insert(*r, place, death)
	*r = (*r)[:min(len(*r), mostOnRoll)]
}

func areRepeats(a, b *report.Death) bool {
	if a.Metadata.Namespace != b.Metadata.Namespace || a.Node != b.Node || a.Cause != b.Cause {
		return false
	}
	return a.Metadata.Name == b.Metadata.Name || a.Workload != nil && b.Workload != nil && *a.Workload == *b.Workload
}
