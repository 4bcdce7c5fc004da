// Package growth tells a leak from a busy workload. It is the only model of usage over time: causes, findings, forecasts and sizes all
// come from it. docs/dev/growth.md explains the model.
//
// A curve is cut into runs at each restart. The floor of a run at some time is the lowest usage from then on. A run ends in a climb if its
// floor rises steadily, which a cycle, a spike and a single step do not cause. A climb is growth if it goes beyond the workload's own past.
package growth

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// seconds is a Unix time, or a duration, as in snapshot.Span.
type seconds = int64

const (
	minute seconds = 60
	hour           = 60 * minute
)

func timeOf(at seconds) time.Time { return time.Unix(at, 0).UTC() }

func durationOf(length seconds) time.Duration { return time.Duration(length) * time.Second }

// policy holds the numbers that can be tuned. Change one only if the whole score of test/bench/traces improves.
type policy struct {
	// noise is the smallest change in usage that counts.
	noise int64
	// steadyShare is the part of a climb's rise that each quarter of the climb must have. A straight line has 0.25.
	steadyShare float64
	// looseFit is how straight every growth must be, and closeFit how straight it must be if its level alone proves nothing.
	looseFit, closeFit float64
	// leastDailyRise is the slowest growth, as a part of the usage at its start.
	leastDailyRise float64
	// margin is how far a climb must rise above the workload's past, as a part of that past level.
	margin float64
	// unusualFactor is how many times larger than usual something must be, where the level alone proves nothing.
	unusualFactor float64

	// settling is how long usage must last to be more than a spike. It is also the shortest growth.
	settling seconds
	// startUp is how long after a container's start a climb may begin and still be part of that start.
	startUp seconds
	// proof is how long a climb must last if nothing else shows it to be unusual. A pause of this length ends a climb.
	proof seconds
	// longClimb is the length from which a climb is unusual by its shape, even under an earlier peak.
	longClimb seconds

	// leastCause is the part of a node's capacity by which a cause must be above its usual level.
	leastCause float64
	// spikeWeight is how much a spike above all earlier peaks counts in a cause, beside usage that lasts.
	spikeWeight float64

	// A request is the peak plus these parts of it: always, for a spread of 100%, and for no history at all.
	requestMargin, spreadMargin, doubtMargin float64
}

func policyFor(resource snapshot.Resource) policy {
	p := policy{
		noise:          16 * units.Mi,
		steadyShare:    0.1,
		looseFit:       0.7,
		closeFit:       0.93,
		leastDailyRise: 0.12,
		margin:         0.08,
		unusualFactor:  2,
		settling:       2 * minute,
		startUp:        5 * minute,
		proof:          40 * minute,
		longClimb:      50 * minute,
		leastCause:     0.01,
		spikeWeight:    0.25,
		requestMargin:  0.09,
		spreadMargin:   0.2,
		doubtMargin:    0.18,
	}
	switch resource {
	case snapshot.MemoryResource:
	case snapshot.DiskResource:
		// A limit on disk is as high as the node can hold, so it stops only a pod that would be evicted anyway. Less proof is needed.
		p.settling, p.startUp, p.proof = minute, 0, minute
	default:
		p.noise = 20 // Inodes and PIDs are counts.
	}
	return p
}

// isAbove reports whether a usage is clearly above a level.
func (p policy) isAbove(usage, level int64) bool {
	return usage > level+max(p.noise, scaled(level, p.margin))
}

func scaled(amount int64, factor float64) int64 { return int64(float64(amount) * factor) }

// Request returns the memory request for a workload with a peak and a usual usage, which were seen over some time.
// A usual usage of zero is unknown. The margin over the peak is larger if usage varies more, and if the history is shorter.
func Request(peak, usual int64, seenFor time.Duration) int64 {
	p := policyFor(snapshot.MemoryResource)
	spread := 1 - float64(min(cmp.Or(usual, peak), peak))/float64(max(peak, 1))
	doubt := 1 / (1 + seenFor.Hours())
	request := peak + scaled(peak, p.requestMargin+p.spreadMargin*spread+p.doubtMargin*doubt)
	if request > 4*units.Gi {
		return units.RoundUp(request, 64*units.Mi)
	}
	return units.RoundUp(request, 16*units.Mi)
}
