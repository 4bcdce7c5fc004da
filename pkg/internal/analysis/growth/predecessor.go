package growth

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// startUp is how long a new pod takes to reach its usual size.
	startUp = 2 * time.Minute
	// handOver is how far before its start a pod's predecessor is looked for.
	handOver = 10 * time.Minute
)

// predecessorsLevel returns what the pods that a new one replaces usually held, or zero if it is not new or replaces none.
// It is their median, which for a leak is well under its top.
func (l timeline) predecessorsLevel(curve snapshot.Curve, all []snapshot.Curve, approach time.Time) int64 {
	born := l.lastStart(curve)
	if curve.Namespace == "" || born.Before(approach.Add(-startUp)) {
		return 0
	}
	var levels []int64
	for _, other := range all {
		isReplaced := snapshot.NamedAsReplicas(other.Ref, curve.Ref) && l.hasEnded(other, born.Add(startUp))
		// A StatefulSet's pod keeps its name.
		if !isReplaced && other.Ref != curve.Ref {
			continue
		}
		for _, sample := range other.Samples {
			if age := born.Sub(sample.Time); age > 0 && age <= handOver {
				levels = append(levels, sample.Bytes)
			}
		}
	}
	if len(levels) == 0 {
		return 0
	}
	slices.Sort(levels)
	return levels[len(levels)/2]
}

// lastStart returns when a curve began, or came back after a break in which the others went on.
func (l timeline) lastStart(curve snapshot.Curve) (start time.Time) {
	var last time.Time
	for _, sample := range curve.Samples {
		others, _ := slices.BinarySearchFunc(l.times, last.Add(l.slack), time.Time.Compare)
		if last.IsZero() || others < len(l.times) && l.times[others].Before(sample.Time) {
			start = sample.Time
		}
		last = sample.Time
	}
	return start
}

// hasEnded reports whether a curve stops before a time, and before the record does.
func (l timeline) hasEnded(curve snapshot.Curve, by time.Time) bool {
	if len(curve.Samples) == 0 {
		return false
	}
	last := curve.Samples[len(curve.Samples)-1].Time
	return last.Before(by) && l.times[len(l.times)-1].Sub(last) > l.slack
}
