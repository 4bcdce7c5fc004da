// Package growth analyses usage over time: the trend of a node's headroom, the pods that grew before a termination, and a container's
// normal peak.
package growth

import (
	"math"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// Kept is the maximum number of samples in a series. It bounds the memory of a long watch.
	Kept = 30

	// MinSamples is the number of samples that a steady rate needs.
	MinSamples = 5
	minSpan    = 30 * time.Second
	// minFit is the share of the variance that the line must explain.
	minFit = 0.93
	// minPace is the fraction of the line's slope that the last paceSamples samples must still have.
	minPace     = 0.25
	paceSamples = 3
	// roughSpread is the largest factor by which the two steps of a rough rate may differ. A larger difference is a single jump, such as a
	// pod that starts.
	roughSpread = 4
	// MinBytes is the smallest change that counts as a trend. An idle node varies by less.
	MinBytes = 16 * units.Mi
)

// Sample is a value and the time at which its source measured it.
type Sample struct {
	Time  time.Time
	Value int64
}

// Series is the latest samples, oldest first.
type Series []Sample

// Add appends a sample and keeps the latest kept samples. It ignores a sample that is not newer than the last, because a source can be
// polled more often than it refreshes.
func (s Series) Add(sample Sample, kept int) Series {
	seen := len(s) > 0 && !sample.Time.After(s.last().Time)
	if seen || sample.Time.IsZero() {
		return s
	}
	surplus := max(len(s)+1-kept, 0)
	s = slices.Delete(s, 0, surplus)
	return append(s, sample)
}

func (s Series) last() Sample { return s[len(s)-1] }

// Rate returns the change per second over the longest recent range of samples that is steady. The total change in that range must be at
// least minChange.
func (s Series) Rate(minChange int64) (perSecond float64, steady bool) {
	for stretch := s; len(stretch) >= MinSamples; stretch = stretch[1:] {
		if slope, ok := stretch.steadySlope(minChange); ok {
			return slope, true
		}
	}
	return 0, false
}

// RoughFall returns the decrease per second over the last three samples. falling is true if both steps decrease by at least minChange and
// at a similar rate.
func (s Series) RoughFall(minChange int64) (perSecond float64, falling bool) {
	if len(s) < paceSamples {
		return 0, false
	}
	last := s.Last(paceSamples)
	earlier, later := -last[:2].Pace(), -last[1:].Pace()
	largeEnough := last[0].Value-last[1].Value >= minChange && last[1].Value-last[2].Value >= minChange
	alike := max(earlier, later) <= roughSpread*min(earlier, later)
	return -last.Pace(), largeEnough && alike
}

// Change returns how far the last sample is above the first.
func (s Series) Change() int64 {
	if len(s) == 0 {
		return 0
	}
	return s.last().Value - s[0].Value
}

// Pace returns Change per second. It is zero with fewer than two samples.
func (s Series) Pace() float64 {
	if len(s) < 2 {
		return 0
	}
	return float64(s.Change()) / s.last().Time.Sub(s[0].Time).Seconds()
}

// KeptPace returns Pace, capped at twice the pace of each of the last two steps. So a single jump, or growth that has stopped, gives a low
// value.
func (s Series) KeptPace() float64 {
	if len(s) < paceSamples {
		return 0
	}
	last := s.Last(paceSamples)
	return min(s.Pace(), 2*last[:2].Pace(), 2*last[1:].Pace())
}

// Last returns at most count of the latest samples.
func (s Series) Last(count int) Series { return s[max(len(s)-count, 0):] }

// After returns the series, preceded by those samples of older that are before its first sample.
func (s Series) After(older Series) (joined Series) {
	for _, sample := range older {
		if len(s) == 0 || sample.Time.Before(s[0].Time) {
			joined = joined.Add(sample, Kept)
		}
	}
	for _, sample := range s {
		joined = joined.Add(sample, Kept)
	}
	return joined
}

// steadySlope returns the slope of the whole series, and whether the series is a continuing linear trend that changes by at least
// minChange.
func (s Series) steadySlope(minChange int64) (slope float64, steady bool) {
	span := s.last().Time.Sub(s[0].Time)
	slope, fit := s.line()
	recentSlope, _ := s.Last(paceSamples).line()

	longEnough := span >= minSpan
	largeEnough := math.Abs(slope*span.Seconds()) >= float64(minChange)
	straight := fit >= minFit
	continues := recentSlope/slope > minPace
	return slope, longEnough && largeEnough && straight && continues
}

// line returns the least-squares slope and its R squared.
func (s Series) line() (slope, fit float64) {
	var sumX, sumY, sumXX, sumXY, sumYY float64
	for _, sample := range s {
		x := sample.Time.Sub(s[0].Time).Seconds()
		y := float64(sample.Value - s[0].Value)
		sumX += x
		sumY += y
		sumXX += x * x
		sumXY += x * y
		sumYY += y * y
	}
	// Each of these is n times too large, which cancels out.
	n := float64(len(s))
	varianceX := sumXX - sumX*sumX/n
	varianceY := sumYY - sumY*sumY/n
	covariance := sumXY - sumX*sumY/n
	if varianceX <= 0 || varianceY <= 0 {
		return 0, 0
	}
	return covariance / varianceX, covariance * covariance / (varianceX * varianceY)
}
