package growth

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// startUp is how long a new pod takes to reach its usual size.
	startUp = 2 * time.Minute
	// predecessorWindow is how long before a pod's start the usage of its predecessors is considered.
	predecessorWindow = 10 * time.Minute
)

// predecessorUsage returns the median usage of the pods that a new pod replaces. It returns zero if the pod is not new or replaces no pod.
// If the predecessors leaked, the median is well under their peak.
func (l timeline) predecessorUsage(curve snapshot.Curve, all []snapshot.Curve, windowStart time.Time) int64 {
	started := l.lastStart(curve)
	if curve.Namespace == "" || started.Before(windowStart.Add(-startUp)) {
		return 0
	}
	var levels []int64
	for _, other := range all {
		isReplaced := snapshot.NamedAsReplicas(other.Ref, curve.Ref) && l.hasEnded(other, started.Add(startUp))
		// A StatefulSet's pod keeps its name.
		if !isReplaced && other.Ref != curve.Ref {
			continue
		}
		for _, sample := range other.Samples {
			if age := started.Sub(sample.Time); age > 0 && age <= predecessorWindow {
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

// lastStart returns when a curve began, or when it last resumed after a gap during which other curves had samples.
func (l timeline) lastStart(curve snapshot.Curve) (start time.Time) {
	var last time.Time
	for _, sample := range curve.Samples {
		others, _ := slices.BinarySearchFunc(l.times, last.Add(l.maxGap), time.Time.Compare)
		if last.IsZero() || others < len(l.times) && l.times[others].Before(sample.Time) {
			start = sample.Time
		}
		last = sample.Time
	}
	return start
}

// hasEnded reports whether a curve ends before the given time, and also before the end of the timeline.
func (l timeline) hasEnded(curve snapshot.Curve, by time.Time) bool {
	if len(curve.Samples) == 0 {
		return false
	}
	last := curve.Samples[len(curve.Samples)-1].Time
	return last.Before(by) && l.times[len(l.times)-1].Sub(last) > l.maxGap
}
