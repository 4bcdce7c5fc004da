package growth

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// pastOf returns the normal usage that a run is compared with. That is the pod's own past, and that of the pods which came before it.
// A container that has only just started has no past of its own, so the replicas beside it count too.
func pastOf(r *run, all []*run) (earlier past) {
	for _, other := range all {
		isBefore := other == r || other.spans.end() <= r.spans.start()+restartLag && !other.running
		if len(other.settled) > 0 && (isBefore || len(r.settled) == 0) {
			earlier = append(earlier, other.settled)
		}
	}
	return earlier
}

// isGrowth reports whether the climb at the end of a run goes beyond the workload's past.
func (p policy) isGrowth(r *run, all []*run) bool {
	c := r.climb
	if c == nil || c.length() < p.settling || !p.looksLikeALeak(r) {
		return false
	}
	// The floor of noisy usage always rises towards the end, because fewer and fewer samples can lower it. So the usage must rise too.
	straightness := r.shape.straightness(c.from, c.to)
	if straightness < p.looseFit {
		return false
	}
	earlier := pastOf(r, all)
	if p.mayBeWarmingUp(r, earlier) {
		return false
	}
	if c.length() < p.proof {
		return p.isFarAbove(r, earlier)
	}
	// A past that is shorter than the climb says little, so the bursts during the first half of the climb count as normal usage too.
	wasReached := r.curve.Resource == snapshot.MemoryResource && c.held <= r.spans.until(c.from+c.length()/2).since(c.from).peak()
	if earlier.length() < c.length()/2 && (straightness < p.closeFit || wasReached) {
		return false
	}
	if len(earlier) == 0 {
		// Many Jobs use more and more memory until they finish.
		return r.curve.Resource == snapshot.DiskResource || c.held > scaled(c.base, p.unusualFactor) && !r.isFinite
	}
	held := earlier.highestOf(func(s spans) int64 { return s.highestHeld(c.length() / holdDivisor) })
	climbed := earlier.highestOf(func(s spans) int64 { return p.largestClimb(s, c.length()) })
	// A workload that has made such a climb before, as in a daily wave, must go well beyond it.
	if p.isAbove(c.held, held) && c.held-held > max(c.rise()/holdDivisor, climbed/2) {
		return true
	}
	// Under an earlier peak, only a long and straight climb that the workload has never made before is growth.
	return c.length() >= p.longClimb && straightness >= p.closeFit && c.held-c.base > max(held/quarters, scaled(climbed, p.unusualFactor))
}

// mayBeWarmingUp reports whether a climb looks like a cache or a heap that fills. Such a climb only returns to a level that the workload
// used to hold, or it slows down.
func (p policy) mayBeWarmingUp(r *run, earlier past) bool {
	if r.curve.Resource != snapshot.MemoryResource {
		return false
	}
	c, f, usual := r.climb, floorOf(r.spans), earlier.usual()
	leftUsual := r.spans[max(f.firstReaching(usual+(c.top-usual)/pauseDivisor)-1, 0)].To
	if c.held <= usual || f.beganSteeply(max(leftUsual, c.from-c.length(), r.started+p.startUp), c.to) {
		return true
	}
	if c.from-r.started >= max(p.startUp, c.length()) {
		return false
	}
	lasting := earlier.highestOf(func(s spans) int64 { return s.highestHeld(p.proof) })
	return !p.isAbove(c.held, lasting) || f.levelsOff(r.spans.start(), c.to)
}

// keepsClimbing reports whether a run ends in a long and fairly straight climb, at whatever level and rate.
func (p policy) keepsClimbing(r *run) bool {
	c := r.climb
	return c != nil && c.ongoing && c.length() >= p.proof && r.shape.straightness(c.from, c.to) >= p.looseFit
}

// isUndecided reports whether the climb of a run that is no growth goes on, and may yet turn out to be a leak.
func (p policy) isUndecided(r *run, all []*run) bool {
	c, earlier := r.climb, pastOf(r, all)
	if c == nil || !r.running || !c.ongoing || c.top <= earlier.peak()+p.noise {
		return false
	}
	return c.length() < p.proof || p.looksLikeALeak(r) && p.keepsClimbing(r)
}

// isFarAbove reports whether a short climb is too high to be a larger burst, or the start-up of a release that needs more than the last.
func (p policy) isFarAbove(r *run, earlier past) bool {
	peak := earlier.peak()
	allowance := max(peak*3/quarters, scaled(peak-earlier.usual(), p.unusualFactor))
	if p.climbsFromStart(r) || r.climb.length() < 2*p.startUp {
		allowance = max(allowance, peak)
	}
	return len(earlier) > 0 && r.climb.held > peak+max(allowance, p.noise)
}

// looksLikeALeak reports whether the climb of a run is large enough and fast enough, whatever the workload did before.
func (p policy) looksLikeALeak(r *run) bool {
	const mostOfTheTime = 0.8
	c, f := r.climb, floorOf(r.spans)
	// Usage that drifts up for days is a workload that gets busier.
	isFast := c.perSecond*float64(24*hour) >= p.leastDailyRise*float64(c.base)
	// After a large step, a cache or a heap goes on filling for a while.
	step := c.base - f.at(min(max(c.from-c.length()/2, r.started+p.startUp), c.from))
	swing := past{r.spans.since(c.from)}.percentile(mostOfTheTime, func(span snapshot.Span) int64 { return span.Low - f.at(span.To) })
	return p.isAbove(c.held, c.base) && isFast && c.held-c.base > max(step, swing)
}
