package eviction

import "math"

// Victims returns how many pods from the start of the eviction order are evicted if usage suddenly rises by growth.
// It follows managerImpl.synchronize, which evicts one pod per cycle until every crossed threshold is cleared by its minimum reclaim.
func Victims(ranked []Candidate, margins []Margin, growth int64) (count int) {
	var needed int64
	for _, m := range margins {
		if shortfall := growth - m.Headroom; shortfall > 0 {
			needed = max(needed, shortfall+m.MinReclaim)
		}
	}
	for ; needed > 0 && count < len(ranked); count++ {
		needed -= ranked[count].Usage
	}
	return count
}

// GrowthUntilEvicted returns how much usage can grow before a pod is evicted. freedAhead is what evicting all earlier pods frees.
// The result is negative if the pod would be evicted now. margins must not be empty.
func GrowthUntilEvicted(margins []Margin, freedAhead int64) int64 {
	turn := int64(math.MaxInt64)
	for _, m := range margins {
		turn = min(turn, m.Headroom+max(freedAhead-m.MinReclaim, 0))
	}
	return turn
}

// Freed returns the total usage that evicting the pods frees.
func Freed(victims []Candidate) (total int64) {
	for _, victim := range victims {
		total += victim.Usage
	}
	return total
}
