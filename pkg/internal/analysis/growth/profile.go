package growth

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Profile is what the samples show about one part of a workload's pods, across its replicas, restarts and rollouts.
type Profile struct {
	Part    snapshot.Part
	Pattern report.Pattern
	// Usual is the median usage of one replica, and HealthyPeak the highest. Both are zero if usage has never settled.
	Usual, HealthyPeak int64
	// Highest is the highest usage that was not growth. Unlike HealthyPeak, it includes usage that ended in a kill or is still rising.
	Highest int64
	// SeenFor is the time from the first sample to the last.
	SeenFor time.Duration
	// Growths has the growth of each run, latest first.
	Growths []Growth
	// Rising has the climbs that go on, and cannot be told from a start-up or a cycle yet.
	Rising []Growth
	// Climbing has the long climbs that go on and are no growth, because they are slow or are under an earlier peak.
	Climbing []Growth

	runs []*run
}

// Growth is a steady rise in the usage of one pod.
type Growth struct {
	snapshot.Consumer
	From, To  time.Time
	Base, Top int64
	PerHour   int64
	// Ongoing is true if the pod still runs, and its usage still rises.
	Ongoing bool
	// Interrupted is true if the pod or its container has stopped, so the growth did not end by itself.
	Interrupted bool
}

func growthOf(r *run) Growth {
	c := r.climb
	return Growth{
		Consumer: r.curve.Consumer,
		From:     timeOf(c.from), To: timeOf(c.to),
		Base: c.base, Top: c.top,
		PerHour: int64(c.perSecond * float64(hour)),
		Ongoing: r.running && c.ongoing, Interrupted: !r.running,
	}
}

func (p policy) profileOf(part snapshot.Part, runs []*run, now seconds) *Profile {
	profile := &Profile{Part: part, runs: runs}
	var healthy past
	first, last := runs[0].spans.start(), runs[0].spans.end()
	for _, r := range runs {
		r.isGrowth = p.isGrowth(r, runs)
		first, last = min(first, r.spans.start()), max(last, r.spans.end())
		healthy = append(healthy, r.settled)
		profile.HealthyPeak = max(profile.HealthyPeak, p.healthyPeak(r))
		if r.isGrowth {
			profile.Growths = append(profile.Growths, growthOf(r))
			profile.Highest = max(profile.Highest, r.settled.peak())
			continue
		}
		profile.Highest = max(profile.Highest, r.spans.peak())
	}
	for _, r := range runs {
		switch {
		case r.isGrowth:
		case p.isUndecided(r, runs):
			profile.Rising = append(profile.Rising, growthOf(r))
		case now-r.spans.end() <= calmAfter && p.keepsClimbing(r):
			profile.Climbing = append(profile.Climbing, growthOf(r))
		}
	}
	slices.SortStableFunc(profile.Growths, func(a, b Growth) int { return cmp.Or(b.To.Compare(a.To), cmp.Compare(b.Top, a.Top)) })
	profile.Usual, profile.SeenFor = healthy.usual(), durationOf(last-first)
	profile.Pattern = p.patternOf(profile, healthy, now)
	return profile
}

// calmAfter is the least time after its last growth for which a workload still counts as growing.
const calmAfter = 30 * minute

func (p policy) patternOf(profile *Profile, healthy past, now seconds) report.Pattern {
	// A restart empties a leak, so a workload counts as growing until it has been calm for as long as it grew.
	isRecent := func(r *run) bool {
		end := r.spans.end()
		if r.isGrowth && r.running {
			end = r.climb.to
		}
		return r.isGrowth && now-end <= max(r.climb.length(), calmAfter)
	}
	running := keep(profile.runs, func(r *run) bool { return r.running })
	hasStarted := func(r *run) bool {
		return len(r.settled) > 0 || now-r.started >= p.proof && (r.climb == nil || !r.climb.ongoing)
	}
	isCurrent := func(r *run) bool { return now-r.spans.end() <= p.proof }

	// Usage is between bottom and top nearly all the time. Start-ups are under that range, and bursts are above it.
	bottom, top := healthy.percentile(0.1, low), healthy.percentile(0.8, middle)
	band := max(profile.Usual/quarters, p.noise)
	switch {
	case slices.ContainsFunc(profile.runs, isRecent):
		return report.Growing
	case slices.ContainsFunc(profile.runs, func(r *run) bool { return r.completed }):
		return report.Burst
	case !slices.ContainsFunc(profile.runs, isCurrent), slices.ContainsFunc(running, func(r *run) bool { return r.isUnmeasured }):
		return report.UnknownPattern
	case top-bottom > band && slices.ContainsFunc(profile.runs, func(r *run) bool { return r.spans.falls(bottom, top) >= 2 }):
		return report.Cyclic
	case len(running) > 0 && !slices.ContainsFunc(running, hasStarted):
		return report.Starting
	case profile.HealthyPeak == 0 || profile.SeenFor < durationOf(p.settling) || len(profile.Rising) > 0:
		return report.UnknownPattern
	case profile.Highest-top > band:
		return report.Burst
	}
	return report.Steady
}

// falls counts how often usage fell from the upper third of a range to its lower half.
func (s spans) falls(bottom, top int64) (count int) {
	isHigh := false
	for _, span := range s {
		if isHigh && span.Low <= (bottom+top)/2 {
			count++
			isHigh = false
		}
		isHigh = isHigh || span.High >= top-(top-bottom)/3
	}
	return count
}

// Current returns the growth of each pod that is growing now. If no pod is, it returns the latest growth.
func (p *Profile) Current() []Growth {
	if ongoing := slices.DeleteFunc(slices.Clone(p.Growths), func(g Growth) bool { return !g.Ongoing }); len(ongoing) > 0 {
		return ongoing
	}
	return p.Growths[:min(len(p.Growths), 1)]
}

// Behaviour returns the profile as it is printed. A nil profile has no behaviour.
func (p *Profile) Behaviour() (behaviour report.Behaviour) {
	if p == nil {
		return behaviour
	}
	behaviour.Pattern = p.Pattern
	var peak int64
	for _, r := range p.runs {
		peak = max(peak, r.spans.peak())
	}
	behaviour.PeakBytes = &peak
	if p.Usual > 0 {
		behaviour.UsualBytes = new(p.Usual)
	}
	if p.HealthyPeak > 0 {
		behaviour.HealthyPeakBytes = new(p.HealthyPeak)
	}
	if p.Pattern == report.Growing {
		behaviour.GrowthBytesPerHour = new(RateOf(p.Current()))
	}
	return behaviour
}

// RateOf returns the total growth in an hour.
func RateOf(growths []Growth) (perHour int64) {
	for _, g := range growths {
		perHour += g.PerHour
	}
	return perHour
}

// Peaks returns the highest usage of each run, without its growth.
func (p *Profile) Peaks() (peaks []snapshot.Peak) {
	for _, r := range p.runs {
		peak := snapshot.Peak{Ref: r.curve.Ref(), Container: p.Part.Container, Bytes: r.spans.peak(), Mean: p.Usual}
		if r.isGrowth {
			peak.Bytes = r.settled.peak()
		}
		peaks = append(peaks, peak)
	}
	return peaks
}
