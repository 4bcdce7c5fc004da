package growth

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// Usage within 1/levelBand of a level counts as the same level. Usage more than 1/growthBand above a level counts as growth.
	levelBand, growthBand = 50, 4
	// A level is steady if usage stays there for the sustained duration, and for steadyFactor times as long as usage took to rise through
	// the band just below the level.
	sustained    = 2 * time.Minute
	steadyFactor = 2
)

// Run is the usage of one container in one pod, oldest sample first.
type Run struct {
	Samples []snapshot.Sample
	// Kills are the times at which the container was evicted or OOMKilled.
	Kills []time.Time
	// Finite is true for a pod that runs to completion, such as a Job's.
	Finite bool
	// Ended is true if the pod no longer runs.
	Ended bool
}

// HealthyPeak returns the highest usage that was not part of a possible leak. It ignores growth that is still going on, or that was ended
// by an eviction, an OOM kill or the pod's deletion.
func (r Run) HealthyPeak() (peak int64) {
	samples := r.Samples
	for _, kill := range r.Kills {
		if end := samplesBeforeKill(samples, kill); end > 0 {
			peak = max(peak, settledPeak(samples[:end]))
			samples = samples[end:]
		}
	}
	// The cgroup of a pod that is being stopped is still sampled while it empties.
	for n := len(samples); r.Ended && n > 1 && (samples[n-1].Bytes <= noiseFloor || samples[n-1].Bytes < samples[n-2].Bytes/2); n-- {
		samples = samples[:n-1]
	}
	settled := settledPeak(samples)
	if rising := Above(samples, settled); !r.Finite && len(rising) >= MinSamples {
		return max(peak, settled)
	}
	for _, sample := range samples {
		peak = max(peak, sample.Bytes)
	}
	return peak
}

// samplesBeforeKill returns how many of the samples were taken before a kill, or zero if they do not show the kill.
func samplesBeforeKill(samples []snapshot.Sample, kill time.Time) int {
	for i, sample := range samples {
		// Each sample is the maximum of one step, so a drop in usage can appear one step late.
		tolerance := sustained
		if i > 0 {
			tolerance += sample.Time.Sub(samples[i-1].Time)
		}
		if sample.Time.Sub(kill).Abs() <= tolerance && (i == len(samples)-1 || samples[i+1].Bytes < sample.Bytes/2) {
			return i + 1
		}
	}
	return 0
}

// settledPeak returns the highest level at which usage was steady, or from which it fell by itself.
func settledPeak(samples []snapshot.Sample) (peak int64) {
	if len(samples) == 0 {
		return 0
	}
	lowestLater := samples[len(samples)-1].Bytes
	for i, sample := range slices.Backward(samples) {
		if sample.Bytes > peak && (isOverLevel(sample.Bytes, lowestLater) || isSteady(samples, i)) {
			peak = sample.Bytes
		}
		lowestLater = min(lowestLater, sample.Bytes)
	}
	return peak
}

// IsHigher reports whether a usage is far enough above a level to count as growth.
func IsHigher(bytes, level int64) bool { return bytes > level+max(level/growthBand, noiseFloor) }

func isOverLevel(bytes, level int64) bool { return bytes > level+max(level/levelBand, noiseFloor) }

// isSteady reports whether usage levelled off at a sample. A leak leaves each level about as fast as it reached it.
func isSteady(samples []snapshot.Sample, i int) bool {
	level := samples[i]
	first, last := i, i
	for first > 0 && !isOverLevel(level.Bytes, samples[first-1].Bytes) {
		first--
	}
	for last < len(samples)-1 && !isOverLevel(samples[last+1].Bytes, level.Bytes) {
		last++
	}
	if last == i {
		return false
	}
	// The band was entered at some time in the step before its first sample. A gap in the samples is not counted as climbing.
	reached := level.Time.Sub(samples[first].Time) + samples[i+1].Time.Sub(level.Time)
	return samples[last].Time.Sub(level.Time) >= max(sustained, steadyFactor*reached)
}

// IsRising reports whether usage has clearly risen in the last two minutes of the samples.
func IsRising(samples []snapshot.Sample) bool {
	last := samples[len(samples)-1]
	for _, sample := range slices.Backward(samples) {
		if age := last.Time.Sub(sample.Time); age >= sustained {
			return age < 2*sustained && last.Bytes > sample.Bytes+noiseFloor
		}
	}
	return false
}

// Above returns the latest stretch in which usage stayed clearly above a level. A stretch that is too short to be
// more than a spike does not count.
func Above(samples []snapshot.Sample, level int64) (stretch []snapshot.Sample) {
	start := 0
	for i, sample := range samples {
		if !IsHigher(sample.Bytes, level) {
			start = i + 1
		} else if sample.Time.Sub(samples[start].Time) >= sustained {
			stretch = samples[start : i+1]
		}
	}
	return stretch
}
