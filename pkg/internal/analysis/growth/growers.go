package growth

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// noiseFloor is the largest change in usage that is ignored, on a node of any size.
	noiseFloor = 4 * units.Mi
	// The window before a termination is the time in which the node's usage rose by the last 1/windowDivisor of its capacity.
	windowDivisor = 10
	// A grower is reported if it grew at least 1/recentDivisor as much as the top grower in the window, and at least 1/totalDivisor as
	// much in total.
	recentDivisor, totalDivisor = 3, 5
)

// OtherSystemUsage is the Grower name for the memory that a node uses outside its pods and its known daemons.
const OtherSystemUsage = "system"

// Grower is a pod or a system daemon whose usage grew in the window before a termination. A daemon has no namespace.
type Grower struct {
	snapshot.Ref
	Series snapshot.Series
	// From and To are the samples at the start and the end of the growth.
	From, To snapshot.Sample

	// recent is the growth within the window.
	recent int64
}

// Grew returns the total growth in bytes.
func (g Grower) Grew() int64 { return g.To.Bytes - g.From.Bytes }

// NodeState is the state of a node at its last sample before a termination.
type NodeState struct {
	Time     time.Time
	Capacity int64
	// Room is the headroom at that sample. If it is large, the growth happened between two scrapes or was only partly measured.
	Room int64
	// PodsOnly is true if the pods cgroup ran out of memory. Daemons are outside that cgroup, so they cannot be the cause.
	PodsOnly bool
}

// Growers returns the pods and daemons that used up a node's memory, most probable first. It finds the window in which the last tenth of
// the node's memory was filled, and selects those that grew in that window. It then finds when each of them started to grow.
func Growers(history *snapshot.UsageHistory, scene NodeState) []Grower {
	curves := consumers(history, scene.PodsOnly)
	line := newTimeline(curves)
	if len(line.times) == 0 {
		return nil
	}
	windowStart := line.windowStart(curves, scene.Time, scene.Capacity/windowDivisor)
	isFillObserved := scene.Room < scene.Capacity/windowDivisor

	var growers []Grower
	for _, curve := range curves {
		top := snapshot.Sample{Time: scene.Time, Bytes: line.usageAt(curve, scene.Time)}
		if !isFillObserved {
			top = highestAfter(curve, top)
		}
		grower := Grower{Ref: curve.Ref, Series: curve.Series, To: top, recent: top.Bytes - line.usageAt(curve, windowStart)}
		if usual := line.predecessorUsage(curve, curves, windowStart); usual > 0 {
			grower.recent = min(grower.recent, top.Bytes-usual-usual/10)
		}
		recently := scene.Time.Add(-max(line.maxGap, scene.Time.Sub(windowStart)/4))
		// If much headroom was left at the last sample, only a consumer that was still growing fast can have used it up.
		couldFill := top.Bytes-line.usageAt(curve, recently) > noiseFloor && grower.recent > scene.Room/recentDivisor
		if grower.recent > noiseFloor && (isFillObserved || couldFill) {
			grower.From = line.growthStart(curve, windowStart, top)
			growers = append(growers, grower)
		}
	}
	return largestGrowers(growers)
}

// largestGrowers sorts the growers, and drops those that grew much less than the top grower.
func largestGrowers(growers []Grower) []Grower {
	if len(growers) == 0 {
		return nil
	}
	slices.SortStableFunc(growers, func(a, b Grower) int { return cmp.Compare(b.recent, a.recent) })
	first := growers[0]
	return slices.DeleteFunc(growers, func(g Grower) bool {
		return g.recent*recentDivisor < first.recent || g.Grew()*totalDivisor < first.Grew()
	})
}

func highestAfter(curve snapshot.Curve, top snapshot.Sample) snapshot.Sample {
	from := top.Time
	for _, sample := range curve.Samples {
		if sample.Time.After(from) && sample.Bytes > top.Bytes {
			top = sample
		}
	}
	return top
}

// consumers returns one curve for each pod, each daemon and OtherSystemUsage, which add up to the node's usage. With podsOnly it returns only the
// pods.
func consumers(history *snapshot.UsageHistory, podsOnly bool) []snapshot.Curve {
	if podsOnly {
		return history.Pods
	}
	daemons := slices.DeleteFunc(slices.Clone(history.Daemons), func(parent snapshot.Curve) bool {
		return slices.ContainsFunc(history.Daemons, func(c snapshot.Curve) bool { return strings.HasPrefix(c.Name, parent.Name+"/") })
	})
	known := slices.Concat(history.Pods, daemons)
	if len(history.Pods) == 0 {
		return known // Without pod curves, OtherSystemUsage would include the pods' usage.
	}
	line := newTimeline(known)
	rest := snapshot.Curve{Ref: snapshot.Ref{Name: OtherSystemUsage}}
	for _, sample := range history.Node.Samples {
		if sample.Time.Sub(line.times[0]) >= line.maxGap {
			sample.Bytes = max(sample.Bytes-line.total(known, sample.Time), 0)
			rest.Samples = append(rest.Samples, sample)
		}
	}
	if len(rest.Samples) == 0 {
		return known
	}
	return append(known, medianFiltered(rest))
}

// medianFiltered replaces each sample with the median of itself and its two neighbours. OtherSystemUsage is a difference of series that are sampled at
// different times, so it has a false spike whenever a pod's usage jumps.
func medianFiltered(curve snapshot.Curve) snapshot.Curve {
	raw := curve.Samples
	curve.Samples = slices.Clone(raw)
	for i := 1; i < len(raw)-1; i++ {
		three := []int64{raw[i-1].Bytes, raw[i].Bytes, raw[i+1].Bytes}
		slices.Sort(three)
		curve.Samples[i].Bytes = three[1]
	}
	return curve
}
