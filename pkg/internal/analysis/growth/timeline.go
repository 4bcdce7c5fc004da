package growth

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// timeline reads curves that were not sampled at the same times.
type timeline struct {
	// times are those at which any curve has a sample.
	times []time.Time
	// slack is how long a curve that goes on can be without one.
	slack time.Duration
}

func newTimeline(curves []snapshot.Curve) timeline {
	const leastSlack = 30 * time.Second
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
	line.slack = leastSlack
	if len(gaps) > 0 {
		line.slack = max(gaps[len(gaps)/2]*3/2, leastSlack)
	}
	return line
}

// level returns what a curve used at a time. That is nothing before it starts, unless it is the record that starts there.
func (l timeline) level(curve snapshot.Curve, at time.Time) int64 {
	place, exact := slices.BinarySearchFunc(curve.Samples, at, func(s snapshot.Sample, at time.Time) int { return s.Time.Compare(at) })
	switch {
	case exact:
		return curve.Samples[place].Bytes
	case place == 0 && l.isFromStart(curve):
		return curve.Samples[0].Bytes
	case place == 0, place == len(curve.Samples) && at.Sub(curve.Samples[place-1].Time) > l.slack:
		return 0
	}
	return curve.Samples[place-1].Bytes
}

// isFromStart is true of every daemon, which may be sampled late but does not start with nothing.
func (l timeline) isFromStart(curve snapshot.Curve) bool {
	return curve.Namespace == "" || curve.Samples[0].Time.Sub(l.times[0]) <= l.slack
}

func (l timeline) total(curves []snapshot.Curve, at time.Time) (sum int64) {
	for _, curve := range curves {
		sum += l.level(curve, at)
	}
	return sum
}

// approach returns the last time at which the curves together were this much under their level at the end, or else their lowest.
func (l timeline) approach(curves []snapshot.Curve, end time.Time, fall int64) time.Time {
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

// climbStart follows a curve back from a time in its climb, for as long as it keeps getting lower.
func (l timeline) climbStart(curve snapshot.Curve, within time.Time, top snapshot.Sample) snapshot.Sample {
	samples := curve.Samples
	if !l.isFromStart(curve) {
		samples = slices.Insert(slices.Clone(samples), 0, snapshot.Sample{Time: samples[0].Time})
	}
	start := snapshot.Sample{Time: top.Time, Bytes: top.Bytes}
	for _, sample := range slices.Backward(samples) {
		if !sample.Time.Before(top.Time) {
			continue
		}
		if sample.Bytes < start.Bytes-noise/2 {
			start = sample
			continue
		}
		// A pause of half the climb's length ends it.
		if start.Time.Sub(sample.Time) > max(top.Time.Sub(start.Time)/2, 2*l.slack) && !sample.Time.After(within) {
			break
		}
	}
	return start
}

// LastWhole returns the time of a pod's last sample from before it was killed, or else the time of its death.
// A cgroup that is being emptied may be sampled once more.
func LastWhole(leadUp *snapshot.UsageHistory, victim snapshot.Ref, death time.Time) time.Time {
	const longestStop = 5 * time.Minute
	place := slices.IndexFunc(leadUp.Pods, func(curve snapshot.Curve) bool { return curve.Ref == victim })
	if place < 0 {
		return death
	}
	var last snapshot.Sample
	for _, sample := range leadUp.Pods[place].Samples {
		lately := !sample.Time.After(death) && death.Sub(sample.Time) <= longestStop
		if lately && sample.Bytes >= last.Bytes/2 {
			last = sample
		}
	}
	if !last.Known() {
		return death
	}
	return last.Time
}
