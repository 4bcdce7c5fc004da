package eviction

import "math"

// Victims returns how many pods from the head of the queue go if usage rises by growth at once.
// It follows managerImpl.synchronize, which evicts one pod a cycle until every threshold that was
// met is cleared by its minimum reclaim.
func Victims(queue []Candidate, margins []Margin, growth int64) (count int) {
	var needed int64
	for _, m := range margins {
		if shortfall := growth - m.Headroom; shortfall > 0 {
			needed = max(needed, shortfall+m.MinReclaim)
		}
	}
	for ; needed > 0 && count < len(queue); count++ {
		needed -= queue[count].Usage
	}
	return count
}

// Turn returns the most that usage can grow before a pod is evicted, given what evicting the pods
// ahead of it frees. It is negative when the pod is already due. There must be a margin.
func Turn(margins []Margin, freedAhead int64) int64 {
	turn := int64(math.MaxInt64)
	for _, m := range margins {
		turn = min(turn, m.Headroom+max(freedAhead-m.MinReclaim, 0))
	}
	return turn
}

// Freed returns what evicting the victims gives back.
func Freed(victims []Candidate) (total int64) {
	for _, victim := range victims {
		total += victim.Usage
	}
	return total
}
