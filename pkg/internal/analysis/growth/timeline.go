package growth

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// timeline compares curves that were sampled at different times.
type timeline struct {
	// times are the sorted times of the samples of all curves.
	times []time.Time
	// maxGap is the longest time without a sample after which a curve still counts as continuing.
	maxGap time.Duration
}

func newTimeline(curves []snapshot.Curve) timeline {
	const lowerBound = 30 * time.Second
	var line timeline
	var gaps []time.Duration
	for _, curve := range curves {
		for _, sample := range curve.Samples {
			line.times = append(line.times, sample.Time)
		}
		if n := len(curve.Samples); n > 1 {
			gaps = append(gaps, curve.Samples[n-1].Time.Sub(curve.Samples[n-2].Time))
		}
	}
	slices.SortFunc(line.times, time.Time.Compare)
	line.times = slices.CompactFunc(line.times, time.Time.Equal)
	slices.Sort(gaps)
	line.maxGap = lowerBound
	if len(gaps) > 0 {
		line.maxGap = max(gaps[len(gaps)/2]*3/2, lowerBound)
	}
	return line
}

// usageAt returns a curve's usage at a time. The usage is zero after the curve has ended. It is also zero before the first sample, unless
// the curve existed from the start of the timeline.
func (l timeline) usageAt(curve snapshot.Curve, at time.Time) int64 {
	index, exact := slices.BinarySearchFunc(curve.Samples, at, func(s snapshot.Sample, at time.Time) int { return s.Time.Compare(at) })
	switch {
	case exact:
		return curve.Samples[index].Bytes
	case index == 0 && l.isFromStart(curve):
		return curve.Samples[0].Bytes
	case index == 0, index == len(curve.Samples) && at.Sub(curve.Samples[index-1].Time) > l.maxGap:
		return 0
	}
	return curve.Samples[index-1].Bytes
}

// isFromStart reports whether a pod or daemon already existed at the start of the timeline. A daemon always did, even if its first sample
// is late.
func (l timeline) isFromStart(curve snapshot.Curve) bool {
	return curve.Namespace == "" || curve.Samples[0].Time.Sub(l.times[0]) <= l.maxGap
}

func (l timeline) total(curves []snapshot.Curve, at time.Time) (sum int64) {
	for _, curve := range curves {
		sum += l.usageAt(curve, at)
	}
	return sum
}

// windowStart returns the last time at which the total usage was lower than at end by at least fall. If there is no such time, it returns
// the time of the lowest total.
func (l timeline) windowStart(curves []snapshot.Curve, end time.Time, fall int64) time.Time {
	top := l.total(curves, end)
	lowest, lowestAt := top, end
	for _, at := range slices.Backward(l.times) {
		if !at.Before(end) {
			continue
		}
		if total := l.total(curves, at); total < lowest {
			lowest, lowestAt = total, at
		}
		if top-lowest >= fall {
			break
		}
	}
	return lowestAt
}

// growthStart returns the sample at which a curve started to grow. It searches backwards from top while the usage keeps getting lower, and
// at least as far back as within.
func (l timeline) growthStart(curve snapshot.Curve, within time.Time, top snapshot.Sample) snapshot.Sample {
	samples := curve.Samples
	if !l.isFromStart(curve) {
		samples = slices.Insert(slices.Clone(samples), 0, snapshot.Sample{Time: samples[0].Time})
	}
	start := snapshot.Sample{Time: top.Time, Bytes: top.Bytes}
	for _, sample := range slices.Backward(samples) {
		if !sample.Time.Before(top.Time) {
			continue
		}
		if sample.Bytes < start.Bytes-noiseFloor/2 {
			start = sample
			continue
		}
		// Stop at a pause that is longer than half the duration of the growth found so far.
		if start.Time.Sub(sample.Time) > max(top.Time.Sub(start.Time)/2, 2*l.maxGap) && !sample.Time.After(within) {
			break
		}
	}
	return start
}

// LastSampleBeforeKill returns the time of a pod's last sample before it was killed, or the termination time if there is no such sample. It skips a
// sample that was taken while the pod's cgroup was being emptied.
func LastSampleBeforeKill(history *snapshot.UsageHistory, pod snapshot.Ref, terminatedAt time.Time) time.Time {
	const longestStop = 5 * time.Minute
	index := slices.IndexFunc(history.Pods, func(curve snapshot.Curve) bool { return curve.Ref == pod })
	if index < 0 {
		return terminatedAt
	}
	var last snapshot.Sample
	for _, sample := range history.Pods[index].Samples {
		isRecent := !sample.Time.After(terminatedAt) && terminatedAt.Sub(sample.Time) <= longestStop
		if isRecent && sample.Bytes >= last.Bytes/2 {
			last = sample
		}
	}
	if !last.Known() {
		return terminatedAt
	}
	return last.Time
}
