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
	if c == nil || c.length() < p.settling || !p.isAbove(c.held, c.base) {
		return false
	}
	earlier := pastOf(r, all)
	isProved := c.length() >= p.proof
	switch {
	case len(earlier) == 0 || len(earlier) == 1 && len(earlier[0]) == 1:
		// Many Jobs use more and more memory until they finish.
		return isProved && c.rise() > c.base/quarters && !(r.isFinite && r.curve.Resource == snapshot.MemoryResource)
	case !isProved && p.climbsFromStart(r):
		// A new release often needs more than the last one.
		return c.held > scaled(earlier.peak(), p.unusualFactor)+p.noise
	case !isProved:
		// A workload that has had bursts may be in a larger one.
		peak := earlier.peak()
		return p.isAbove(c.held, peak) && c.held-peak > scaled(peak-earlier.usual(), p.unusualFactor)
	}
	held := earlier.highestOf(func(s spans) int64 { return s.highestHeld(c.length() / holdDivisor) })
	if p.isAbove(c.held, held) && c.held-held > c.rise()/quarters {
		return true
	}
	climbed := func(s spans) int64 { return p.largestClimb(s, c.length()) }
	return c.length() >= p.longClimb && c.held-c.base > max(held/quarters, scaled(earlier.highestOf(climbed), p.unusualFactor))
}
