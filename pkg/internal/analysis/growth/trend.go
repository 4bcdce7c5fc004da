// Package growth fits a line to a node's recent headroom, where one fits.
package growth

import (
	"math"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// Kept is how many samples a series holds, which keeps a long watch's memory flat.
	Kept = 30

	// MinSamples is how many a steady rate takes.
	MinSamples = 5
	minSpan    = 30 * time.Second
	// minFit is the share of the variance that the line must explain.
	minFit = 0.93
	// minPace is the share of the line's slope that the last paceSamples must keep up.
	minPace     = 0.25
	paceSamples = 3
	// roughSpread is how far the two paces of a rough rate may differ. More is one jump, as when a pod starts.
	roughSpread = 4
	// MinBytes is the smallest change that is not a quiet node's drift.
	MinBytes = 16 * units.Mi
)

// Sample is a figure at the time that its source took it.
type Sample struct {
	Time  time.Time
	Value int64
}

// Series is the latest samples, oldest first.
type Series []Sample

// Add ignores a sample that has been seen: sources refresh less often than they may be asked.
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

// Rate returns the change a second over the longest recent stretch that is steady, if one is.
func (s Series) Rate(least int64) (perSecond float64, steady bool) {
	for stretch := s; len(stretch) >= MinSamples; stretch = stretch[1:] {
		if slope, ok := stretch.steadySlope(least); ok {
			return slope, true
		}
	}
	return 0, false
}

// RoughFall returns the fall a second over the last three samples, if each is well under the one before.
func (s Series) RoughFall(least int64) (perSecond float64, falling bool) {
	if len(s) < paceSamples {
		return 0, false
	}
	last := s.Last(paceSamples)
	earlier, later := -last[:2].Pace(), -last[1:].Pace()
	largeEnough := last[0].Value-last[1].Value >= least && last[1].Value-last[2].Value >= least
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

// Pace returns that change a second. It is zero with fewer than two samples.
func (s Series) Pace() float64 {
	if len(s) < 2 {
		return 0
	}
	return float64(s.Change()) / s.last().Time.Sub(s[0].Time).Seconds()
}

// KeptPace is Pace, but at most twice that of either of the last two steps, so that a jump or a climb that is over counts for little.
func (s Series) KeptPace() float64 {
	if len(s) < paceSamples {
		return 0
	}
	last := s.Last(paceSamples)
	return min(s.Pace(), 2*last[:2].Pace(), 2*last[1:].Pace())
}

// Last returns the latest samples, up to that many.
func (s Series) Last(count int) Series { return s[max(len(s)-count, 0):] }

// After returns the series with the samples of another that are older than its own put first.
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

// steadySlope returns the slope of the whole series, and whether it is a trend that moves by least or more.
func (s Series) steadySlope(least int64) (slope float64, steady bool) {
	span := s.last().Time.Sub(s[0].Time)
	slope, fit := s.line()
	recentSlope, _ := s.Last(paceSamples).line()

	longEnough := span >= minSpan
	largeEnough := math.Abs(slope*span.Seconds()) >= float64(least)
	straight := fit >= minFit
	underWay := recentSlope/slope > minPace
	return slope, longEnough && largeEnough && straight && underWay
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
