// Package trend fits a line to a node's recent headroom, and says when there is no line to fit.
package trend

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// Kept is how many samples a series holds, which keeps a long watch's memory flat.
	Kept = 30

	minSamples = 5
	minSpan    = 30 * time.Second
	// minFit is the share of the variance that the line must explain.
	minFit = 0.93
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
	if sample.Time.IsZero() || len(s) > 0 && !sample.Time.After(s[len(s)-1].Time) {
		return s
	}
	return append(slices.Delete(s, 0, max(len(s)+1-kept, 0)), sample)
}

// Rate returns the change a second over the longest recent stretch that is steady, if one is:
// long enough, changing by at least least, close to a line, and still under way.
func (s Series) Rate(least int64) (perSecond float64, steady bool) {
	for start := 0; len(s)-start >= minSamples; start++ {
		stretch := s[start:]
		span := stretch[len(stretch)-1].Time.Sub(stretch[0].Time)
		slope, fit := stretch.line()
		lately, _ := stretch[len(stretch)-3:].line()
		if change := slope * span.Seconds(); span >= minSpan && fit >= minFit && max(change, -change) >= float64(least) && lately/slope > 0.25 {
			return slope, true
		}
	}
	return 0, false
}

// line returns the least-squares slope and its R squared.
func (s Series) line() (slope, fit float64) {
	var x, y, xx, xy, yy float64
	for _, sample := range s {
		t, v := sample.Time.Sub(s[0].Time).Seconds(), float64(sample.Value-s[0].Value)
		x, y, xx, xy, yy = x+t, y+v, xx+t*t, xy+t*v, yy+v*v
	}
	n := float64(len(s))
	if xx, xy, yy = xx-x*x/n, xy-x*y/n, yy-y*y/n; xx <= 0 || yy <= 0 {
		return 0, 0
	}
	return xy / xx, xy * xy / (xx * yy)
}
