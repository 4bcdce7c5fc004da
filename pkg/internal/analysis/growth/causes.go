package growth

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Shortage is a moment at which a node had little or nothing left of a resource.
type Shortage struct {
	Node     string
	Resource snapshot.Resource
	Time     time.Time
	Capacity int64
	// Room is the headroom at the last sample. If it is large, the node filled up between two samples.
	Room int64
	// PodsOnly is true if the pods cgroup ran out of memory. Daemons are outside that cgroup, so they cannot be the cause.
	PodsOnly bool
}

// Excess is how far the replicas of one workload on a node, or one daemon, were above their usual level.
type Excess struct {
	// Curve is that of the replica with the largest excess.
	Curve    *snapshot.Curve
	Workload snapshot.Subject
	Profile  *Profile
	Replicas int
	// From and To are the total usage of the replicas at the time Since, and at the shortage. PodUsage is the part of To that is Curve's.
	From, To, PodUsage int64
	Since              time.Time
	// IsGrowth is true if the excess is growth, and not a step or a spike.
	IsGrowth bool

	score, podScore int64
}

// Explanation says what used up a node. If it has no cause and the node was not overcommitted, there is not enough data.
type Explanation struct {
	// Causes are most likely first.
	Causes []Excess
	// Trigger is the last spike before the shortage. It is nil if there was none, or if it was a cause.
	Trigger *Excess
	// Overcommitted is true if the node was full although every workload was at a level that is normal for it.
	Overcommitted bool
}

const (
	// A scrape that shows a sudden spike can come this long after the eviction.
	scrapeLag = 45
	// A cause is named if its excess is at least this fraction of the largest excess, and of the headroom at the last sample.
	causeDivisor = 3
	mostCauses   = 3
)

// Explain finds the workloads that were above their own usual level at a shortage. Usage that lasted counts for more than a spike.
func (h *History) Explain(s Shortage) (explanation Explanation) {
	if h == nil {
		return explanation
	}
	p, then := policyFor(s.Resource), h.asOf(s.Time.Unix())
	excesses, spikes := map[family]*Excess{}, map[family]*Excess{}
	var unknown int64
	sampled := sets.New[snapshot.Ref]()
	for _, curve := range h.onNode[s.Node] {
		// For other resources than memory, the curve of the node includes its pods.
		isLeftOut := curve.Pod == "" && (s.PodsOnly || s.Resource != snapshot.MemoryResource)
		if curve.Resource != s.Resource || curve.Part != (snapshot.Part{}) || isLeftOut {
			continue
		}
		key := h.familyOf(curve)
		profile, r := then.latestRun(key, curve)
		if r == nil {
			continue
		}
		if curve.Pod != "" {
			sampled.Insert(curve.Ref())
		}
		recent := r.spans.since(r.spans.end() - p.settling)
		top := max(r.spans.since(r.spans.end()-scrapeLag).peak(), spans(curve.Spans).since(then.now).until(then.now+2*scrapeLag).peak())
		earlier := pastOf(r, profile.runs)
		if len(earlier) == 0 {
			unknown += top
		}
		addTo(excesses, key, profile, p.excessOf(r, earlier, top))
		addTo(spikes, key, profile, Excess{Curve: curve, From: recent.lowest(), To: top, Since: timeOf(recent.start()), score: top - recent.lowest()})
	}

	least := max(scaled(s.Capacity, p.leastCause), p.noise)
	explanation.Causes = largest(excesses, max(least, s.Room/causeDivisor))
	explanation.Causes = explanation.Causes[:min(len(explanation.Causes), mostCauses)]
	for _, cause := range explanation.Causes {
		delete(spikes, h.familyOf(cause.Curve))
	}
	var lastSpike int64
	if all := largest(spikes, least); len(all) > 0 && all[0].Curve.Pod != "" {
		explanation.Trigger, lastSpike = &all[0], all[0].score
	}
	const fullDivisor = 10
	wasFull := s.Room-lastSpike < s.Capacity/fullDivisor
	lacksSamples := func(pod *snapshot.Pod) bool {
		wasRunning := pod.Node == s.Node && pod.Phase == corev1.PodRunning && pod.Created.Unix() < then.now-longestSilence
		return wasRunning && !sampled.Has(pod.Ref())
	}
	explanation.Overcommitted = len(sampled) > 0 && len(explanation.Causes) == 0 && wasFull && unknown < s.Capacity/fullDivisor &&
		!slices.ContainsFunc(h.snap.Pods, lacksSamples)
	return explanation
}

// latestRun returns the run of a curve at the moment of the history, or nil. A run that has just been killed counts, because the kubelet
// may evict more pods before its metrics show the memory that was freed.
func (h *History) latestRun(key family, curve *snapshot.Curve) (profile *Profile, latest *run) {
	if seen := h.spansOf(curve); len(seen) == 0 || h.now-seen.end() > longestSilence {
		return nil, nil
	}
	profile = h.analyse(key).Part(curve.Part)
	for _, r := range profile.runs {
		isCurrent := r.running || h.now-r.spans.end() <= 2*scrapeLag
		if r.curve == curve && isCurrent && (latest == nil || r.spans.last().High > latest.spans.last().High) {
			latest = r
		}
	}
	return profile, latest
}

// excessOf returns how far a run is above its workload's past. top is its usage at the shortage.
func (p policy) excessOf(r *run, earlier past, top int64) Excess {
	e := Excess{Curve: r.curve, To: top, IsGrowth: r.isGrowth}
	if r.isGrowth {
		e.From, e.Since = r.climb.base, timeOf(r.climb.from)
		e.score = scaled(r.climb.held-r.climb.base, p.unusualFactor)
		return e
	}
	const usualShare = 0.95
	usual, peak := earlier.percentile(usualShare, low), earlier.peak()
	f := floorOf(r.spans)
	dayBefore := r.spans.end() - 24*hour
	if len(earlier) == 0 {
		// With no past, only the rise that was seen in the last day counts.
		usual = f.at(dayBefore)
		if r.started > dayBefore && r.started < r.spans.start() && r.spans.start()-r.started < p.startUp {
			usual = 0
		}
		peak = usual
	}
	lasting := f.at(r.spans.end() - p.startUp)
	if r.climb != nil && r.climb.length() >= p.startUp {
		lasting = r.climb.held
	}
	e.score = max(lasting-usual, 0)
	if len(earlier) > 0 && p.keepsClimbing(r) {
		e.score = scaled(e.score, p.unusualFactor)
	}
	e.score += scaled(max(top-max(peak, lasting), 0), p.spikeWeight)
	since := max(f.firstReaching(usual+p.noise)-1, 0)
	e.From, e.Since = min(f.levels[since], usual), timeOf(r.spans[since].To)
	return e
}

// addTo adds the excess of one replica to that of its workload.
func addTo(sums map[family]*Excess, key family, profile *Profile, one Excess) {
	if one.score <= 0 {
		return
	}
	sum := sums[key]
	if sum == nil {
		sum = &Excess{Workload: key.workload, Profile: profile, Since: one.Since}
		sums[key] = sum
	}
	if one.score > sum.podScore {
		sum.Curve, sum.podScore, sum.PodUsage, sum.Since = one.Curve, one.score, one.To, one.Since
	}
	sum.Replicas++
	sum.From, sum.To, sum.score = sum.From+one.From, sum.To+one.To, sum.score+one.score
	sum.IsGrowth = sum.IsGrowth || one.IsGrowth
}

// largest returns the excesses that reach a least score and are not much smaller than the largest, largest first.
func largest(sums map[family]*Excess, least int64) (all []Excess) {
	for _, sum := range sums {
		all = append(all, *sum)
		least = max(least, sum.score/causeDivisor)
	}
	slices.SortFunc(all, func(a, b Excess) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Curve.Pod, b.Curve.Pod), cmp.Compare(a.Curve.Cgroup, b.Curve.Cgroup))
	})
	return keep(all, func(e Excess) bool { return e.score >= least })
}
