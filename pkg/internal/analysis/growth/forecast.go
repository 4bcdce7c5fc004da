package growth

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Forecast says how fast a node's consumers use up its headroom.
type Forecast struct {
	// PerSecond is the total rate of the consumers that rise beyond their normal usage. It is zero if there are none.
	PerSecond float64
	// Fastest is the pod of the workload that rises fastest, with its replicas summed. It is empty if no pod stands out.
	Fastest snapshot.Ref
	// Rough is true if a rate rests on only three samples.
	Rough bool

	rises []rise
	// recurring is how much the other consumers add when they return to their recent peaks.
	recurring int64
	// lingering is the memory of a pod that has just stopped, which the node's metrics still count.
	lingering int64
}

// Unlimited is the room of a consumer that has no limit.
const Unlimited = math.MaxInt64

// rise is one consumer whose usage is going up.
type rise struct {
	curve     *snapshot.Curve
	family    family
	perSecond float64
	// room is how much more the consumer can use before its limit stops it.
	room int64
	// isLasting is false while the rise may be a start-up, or the first part of a cycle.
	isLasting, isRough bool
}

// Forecast follows each consumer on a node. A consumer that has been this high before is expected to turn at its earlier peak.
// roomOf gives how much more a pod can use under its limit, or Unlimited. It returns false for a pod in which no container runs.
func (h *History) Forecast(node string, resource snapshot.Resource, roomOf func(snapshot.Ref) (int64, bool)) (f Forecast) {
	if h == nil {
		return f
	}
	p := policyFor(resource)
	curves := keep(h.onNode[node], func(c *snapshot.Curve) bool { return c.Resource == resource && c.Part == snapshot.Part{} })
	if !slices.ContainsFunc(curves, func(c *snapshot.Curve) bool { return spans(c.Spans).last().Low-spans(c.Spans).lowest() >= p.noise }) {
		return f
	}
	var pods []rise
	var hasStopped bool
	for _, curve := range curves {
		key := h.familyOf(curve)
		profile, r := h.latestRun(key, curve)
		room, isRunning := roomOf(curve.Ref())
		if r == nil || !r.running || !isRunning {
			hasStopped = hasStopped || r != nil
			continue
		}
		// The rest of a node's memory is a difference of values that are sampled at different times, so three samples of it prove nothing.
		found, isRising := p.riseOf(r, profile, curve.Pod != "" || resource != snapshot.MemoryResource || len(curves) == 1)
		found.curve, found.family, found.room = curve, key, room
		if isRising && curve.Pod != "" {
			pods = append(pods, found)
		}
		// The kubelet measures a pod's disk only once a minute, so the node's own curve gives the rate.
		switch {
		case resource != snapshot.MemoryResource && curve.Pod != "":
		case isRising:
			f.rises = append(f.rises, found)
			f.PerSecond += found.perSecond
			f.Rough = f.Rough || found.isRough
		case curve.Pod != "":
			f.recurring += max(p.recurringPeak(r)-r.spans.last().High, 0)
		case curve.Cgroup == "":
			f.lingering = r.spans.last().High - r.spans.since(r.spans.end()-minute).lowest()
		}
	}
	if !hasStopped {
		f.lingering = 0
	}
	f.Fastest = fastestOf(pods, f.PerSecond)
	return f
}

// riseOf returns the rise of a run, if that goes beyond the healthy peak of its workload.
func (p policy) riseOf(r *run, profile *Profile, allowsRough bool) (found rise, isRising bool) {
	c := r.climb
	// A leak that has become faster still fits its old climb for a while.
	if sudden := p.suddenClimb(r.spans); allowsRough && sudden != nil && (c == nil || !c.ongoing || sudden.perSecond > p.unusualFactor*c.perSecond) {
		if p.isAbove(sudden.top, profile.HealthyPeak) {
			c, found.isRough = sudden, true
		}
	}
	if c == nil || !c.ongoing || !r.isGrowth && !p.isAbove(c.top, profile.HealthyPeak) {
		return found, false
	}
	found.perSecond = c.perSecond
	found.isLasting = r.isGrowth || c.length() >= p.settling && c.to-r.started >= p.startUp
	return found, true
}

// recurringPeak returns the level that a run has reached more than once lately, or zero.
func (p policy) recurringPeak(r *run) int64 {
	recent := r.spans.since(r.spans.end() - p.proof)
	if recent.falls(recent.lowest(), recent.peak()) < 2 {
		return 0
	}
	return recent.peak()
}

// fastestOf prefers a lasting rise, and then a pod that no limit stops. It returns no pod if the pods make too little of the total rate.
func fastestOf(pods []rise, total float64) snapshot.Ref {
	const leastShare = 0.2
	rates := map[family]float64{}
	for _, each := range pods {
		rates[each.family] += each.perSecond
	}
	pods = keep(pods, func(each rise) bool { return each.isLasting || rates[each.family] >= leastShare*total })
	if len(pods) == 0 {
		return snapshot.Ref{}
	}
	weight := func(each rise) (weight int) {
		if each.isLasting {
			weight += 2
		}
		if each.room == Unlimited {
			weight++
		}
		return weight
	}
	return slices.MaxFunc(pods, func(a, b rise) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(rates[a.family], rates[b.family]), cmp.Compare(a.perSecond, b.perSecond))
	}).curve.Ref()
}

// Horizon is the longest time that a forecast gives.
const Horizon = 30 * 24 * time.Hour

// TimeToUse returns when the consumers have used this much more, or Horizon if they never do.
// With lastingOnly, it leaves out the rises that may be a start-up or the first part of a cycle.
func (f Forecast) TimeToUse(amount int64, lastingOnly bool) time.Duration {
	rises := keep(f.rises, func(each rise) bool { return each.isLasting || !lastingOnly })
	secondsToLimit := func(each rise) float64 { return float64(each.room) / each.perSecond }
	slices.SortFunc(rises, func(a, b rise) int { return cmp.Compare(secondsToLimit(a), secondsToLimit(b)) })
	var rate float64
	for _, each := range rises {
		rate += each.perSecond
	}
	left := float64(amount + f.lingering)
	if slices.ContainsFunc(rises, func(each rise) bool { return each.isLasting }) {
		left -= float64(f.recurring)
	}
	for _, each := range rises {
		if needed := max(left, 0) / rate; needed <= secondsToLimit(each) {
			return time.Duration(min(needed, Horizon.Seconds()) * float64(time.Second))
		}
		left, rate = left-float64(each.room), rate-each.perSecond
	}
	return Horizon
}
