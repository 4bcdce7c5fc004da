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
	// noise is a change that means nothing, on any node.
	noise = 4 * units.Mi
	// approachShare is the part of a node's memory whose filling is the approach to a death.
	approachShare = 10
	// A grower is named if it has this part of the largest one's growth: on the approach, and in all.
	recentShare, wholeShare = 3, 5
)

// Rest is the name of the grower that is whatever a node uses outside its pods and its known daemons.
const Rest = "system"

// Grower is a pod, or a daemon with no namespace, that grew on the approach to a death.
type Grower struct {
	snapshot.Ref
	Series snapshot.Series
	// From is where its climb began, and To where it had got to.
	From, To snapshot.Sample

	// recent is its growth on the approach.
	recent int64
}

// Grew returns the size of the whole climb.
func (g Grower) Grew() int64 { return g.To.Bytes - g.From.Bytes }

// Scene is what is known of a node at its last sample before a death.
type Scene struct {
	Time     time.Time
	Capacity int64
	// Room is what was still left then. Where that is much, the growth came between two scrapes or is not all seen.
	Room int64
	// PodsOnly is true when it was the pods' own cgroup that filled, of which no daemon takes a byte.
	PodsOnly bool
}

// Growers returns who used up a node's memory, likeliest first. It takes the last tenth of the node to fill,
// finds who filled that, and then follows each of them back to where its own climb began.
func Growers(leadUp *snapshot.UsageHistory, scene Scene) []Grower {
	curves := consumers(leadUp, scene.PodsOnly)
	line := newTimeline(curves)
	if len(line.times) == 0 {
		return nil
	}
	approach := line.approach(curves, scene.Time, scene.Capacity/approachShare)
	seen := scene.Room < scene.Capacity/approachShare

	var growers []Grower
	for _, curve := range curves {
		top := snapshot.Sample{Time: scene.Time, Bytes: line.level(curve, scene.Time)}
		if !seen {
			top = highestAfter(curve, top)
		}
		grower := Grower{Ref: curve.Ref, Series: curve.Series, To: top, recent: top.Bytes - line.level(curve, approach)}
		if usual := line.predecessorsLevel(curve, curves, approach); usual > 0 {
			grower.recent = min(grower.recent, top.Bytes-usual-usual/10)
		}
		lately := scene.Time.Add(-max(line.slack, scene.Time.Sub(approach)/4))
		// With much still left, only one that was still growing, and fast enough, can have used that up.
		couldFill := top.Bytes-line.level(curve, lately) > noise && grower.recent > scene.Room/recentShare
		if grower.recent > noise && (seen || couldFill) {
			grower.From = line.climbStart(curve, approach, top)
			growers = append(growers, grower)
		}
	}
	return leading(growers)
}

// leading keeps those that grew about as much as the one that grew most.
func leading(growers []Grower) []Grower {
	if len(growers) == 0 {
		return nil
	}
	slices.SortStableFunc(growers, func(a, b Grower) int { return cmp.Compare(b.recent, a.recent) })
	first := growers[0]
	return slices.DeleteFunc(growers, func(g Grower) bool {
		return g.recent*recentShare < first.recent || g.Grew()*wholeShare < first.Grew()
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

// consumers returns curves that add up to what the node used.
func consumers(leadUp *snapshot.UsageHistory, podsOnly bool) []snapshot.Curve {
	if podsOnly {
		return leadUp.Pods
	}
	daemons := slices.DeleteFunc(slices.Clone(leadUp.Daemons), func(parent snapshot.Curve) bool {
		return slices.ContainsFunc(leadUp.Daemons, func(c snapshot.Curve) bool { return strings.HasPrefix(c.Name, parent.Name+"/") })
	})
	known := slices.Concat(leadUp.Pods, daemons)
	if len(leadUp.Pods) == 0 {
		return known // The rest would be the pods.
	}
	line := newTimeline(known)
	rest := snapshot.Curve{Ref: snapshot.Ref{Name: Rest}}
	for _, sample := range leadUp.Node.Samples {
		if sample.Time.Sub(line.times[0]) >= line.slack {
			sample.Bytes = max(sample.Bytes-line.total(known, sample.Time), 0)
			rest.Samples = append(rest.Samples, sample)
		}
	}
	if len(rest.Samples) == 0 {
		return known
	}
	return append(known, steadied(rest))
}

// steadied takes the middle of each three samples. A difference of figures that were not sampled together jumps whenever a pod does.
func steadied(curve snapshot.Curve) snapshot.Curve {
	raw := curve.Samples
	curve.Samples = slices.Clone(raw)
	for i := 1; i < len(raw)-1; i++ {
		three := []int64{raw[i-1].Bytes, raw[i].Bytes, raw[i+1].Bytes}
		slices.Sort(three)
		curve.Samples[i].Bytes = three[1]
	}
	return curve
}
