package growth

import (
	"cmp"
	"slices"
	"sort"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// spans is usage over time, oldest first.
type spans []snapshot.Span

func (s spans) start() seconds { return s[0].From }

func (s spans) end() seconds { return s[len(s)-1].To }

func (s spans) last() snapshot.Span { return s[len(s)-1] }

// indexAt returns the index of the first span that ends at a time or later. It is len(s) if there is none.
func (s spans) indexAt(at seconds) int {
	return sort.Search(len(s), func(i int) bool { return s[i].To >= at })
}

// until returns the spans that end at a time or earlier, and since returns those that end at that time or later.
func (s spans) until(at seconds) spans { return s[:s.indexAt(at+1)] }
func (s spans) since(at seconds) spans { return s[s.indexAt(at):] }

func (s spans) peak() (peak int64) {
	for _, span := range s {
		peak = max(peak, span.High)
	}
	return peak
}

func (s spans) lowest() int64 {
	return slices.MinFunc(s, func(a, b snapshot.Span) int { return cmp.Compare(a.Low, b.Low) }).Low
}

// floors returns, for each span, the lowest usage from that span on.
func (s spans) floors() []int64 {
	floors := make([]int64, len(s))
	lowest := s.last().High
	for i, span := range slices.Backward(s) {
		lowest = min(lowest, span.Low)
		floors[i] = lowest
	}
	return floors
}

// highestHeld returns the highest level that usage may have held for a given time.
// A span that is longer than that time counts with its peak, because it cannot show how long the peak lasted.
func (s spans) highestHeld(length seconds) (highest int64) {
	for i, span := range s {
		level := span.Low
		if span.To-span.From > length {
			level = span.High
		}
		for j := i - 1; j >= 0 && level > highest && span.To-s[j].From <= length; j-- {
			level = min(level, s[j].Low)
		}
		highest = max(highest, level)
	}
	return highest
}

// past is the healthy usage of some runs.
type past []spans

func (p past) highestOf(value func(spans) int64) (highest int64) {
	for _, s := range p {
		highest = max(highest, value(s))
	}
	return highest
}

func (p past) length() (total seconds) {
	for _, s := range p {
		total += s.end() - s.start()
	}
	return total
}

func (p past) peak() int64 { return p.highestOf(spans.peak) }

// percentile returns the value that the spans are under for a share of the time.
func (p past) percentile(share float64, value func(snapshot.Span) int64) int64 {
	type weighted struct{ value, weight int64 }
	var all []weighted
	var total int64
	for _, s := range p {
		for i, span := range s {
			// A single measurement stands for the time since the previous one, unless that is a gap.
			weight := max(span.To-span.From, min(span.To-s[max(i-1, 0)].To, minute), 1)
			all = append(all, weighted{value(span), weight})
			total += weight
		}
	}
	slices.SortFunc(all, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	left := scaled(total, share)
	for _, each := range all {
		if left -= each.weight; left <= 0 {
			return each.value
		}
	}
	return 0
}

func low(span snapshot.Span) int64    { return span.Low }
func middle(span snapshot.Span) int64 { return (span.Low + span.High) / 2 }

// usual returns the median usage.
func (p past) usual() int64 { return p.percentile(0.5, middle) }

// straightness returns how well a rising line fits the usage in a period, from 0 to 1. It is the R squared of the low values in each eighth
// of the period, so that spikes and short dips do not count.
func (s spans) straightness(from, to seconds) float64 {
	const parts, lowShare = 8, 0.25
	var n, sumX, sumY, sumXX, sumXY, sumYY float64
	for part := range seconds(parts) {
		if within := s.until(from + (to-from)*(part+1)/parts).since(from + (to-from)*part/parts); len(within) > 0 {
			x, y := float64(part), float64(past{within}.percentile(lowShare, low))
			n, sumX, sumY, sumXX, sumXY, sumYY = n+1, sumX+x, sumY+y, sumXX+x*x, sumXY+x*y, sumYY+y*y
		}
	}
	covariance := n*sumXY - sumX*sumY
	if covariance <= 0 {
		return 0
	}
	return covariance * covariance / ((n*sumXX - sumX*sumX) * (n*sumYY - sumY*sumY))
}
