package growth

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Join merges the curves of two sources. Where both have a pod, the spans of the later source replace those from its first span on.
// Each source has its own idea of what is not a pod, so of those curves only one is kept.
func Join(earlier, later []snapshot.Curve) []snapshot.Curve {
	if len(earlier) == 0 {
		return later
	}
	joined := slices.Clone(earlier)
	places := make(map[snapshot.Consumer]int, len(joined))
	for i := range joined {
		places[joined[i].Consumer] = i
	}
	for _, curve := range later {
		place, isInBoth := places[curve.Consumer]
		switch {
		case !isInBoth:
			joined = append(joined, curve)
		case curve.Pod != "" && len(curve.Spans) > 0:
			curve.Spans = slices.Concat(spans(joined[place].Spans).until(curve.Spans[0].From-1), curve.Spans)
			curve.Starts = slices.Concat(joined[place].Starts, curve.Starts)
			joined[place] = curve
		}
	}
	return joined
}

// mostSpans bounds the memory of a long watch.
const mostSpans = 96

// Add returns a copy of a curve's spans with a new measurement. Measurements that hardly differ share a span, and so do old ones.
func Add(recorded []snapshot.Span, resource snapshot.Resource, next snapshot.Span) []snapshot.Span {
	s := append(spans(slices.Clip(recorded)), next)
	// The first and the last measurement stay as they are.
	if n := len(s); n > 3 && s[n-2].From-s[n-3].To <= minute {
		if both := s[n-3].Join(s[n-2]); policyFor(resource).isFlat(both) {
			s = slices.Replace(s, n-3, n-1, both)
		}
	}
	if len(s) <= mostSpans {
		return s
	}
	coarseness := func(i int) float64 { return float64(s[i+1].To-s[i].From) / float64(next.To-s[i+1].To+1) }
	finest := 0
	for i := range len(s) - 2 {
		if coarseness(i) < coarseness(finest) {
			finest = i
		}
	}
	return slices.Replace(s, finest, finest+2, s[finest].Join(s[finest+1]))
}

func (p policy) isFlat(span snapshot.Span) bool {
	const leastChange = 16
	return span.High-span.Low <= p.noise/leastChange
}

// withoutLongSpans splits each long, flat span that Add has made, so that a period never has to begin or end in the middle of one.
// The parts are shortest at the two ends of the span.
func (p policy) withoutLongSpans(s spans) spans {
	const shortest, divisor = 20, 8
	isLong := func(span snapshot.Span) bool { return span.To-span.From > minute && p.isFlat(span) }
	if !slices.ContainsFunc(s, isLong) {
		return s
	}
	var split spans
	for _, span := range s {
		part := span
		for isLong(span) && span.To-part.From > 2*shortest {
			part.To = part.From + max(min(part.From-span.From, span.To-part.From)/divisor, shortest)
			split = append(split, part)
			part.From, part.To = part.To, span.To
		}
		split = append(split, part)
	}
	return split
}

// RecentRate returns the change in a second over the last 40 seconds of some spans, and false if there are too few.
func RecentRate(recorded []snapshot.Span, resource snapshot.Resource) (perSecond float64, known bool) {
	const length, driftDivisor = 40, 8
	all := spans(recorded)
	if len(all) < 2 {
		return 0, false
	}
	first, last := all[min(all.indexAt(all.end()-length), len(all)-2)], all.last()
	if change := last.High - first.High; max(change, -change) >= policyFor(resource).noise/driftDivisor {
		return float64(change) / float64(max(last.To-first.To, 1)), true
	}
	return 0, true
}
