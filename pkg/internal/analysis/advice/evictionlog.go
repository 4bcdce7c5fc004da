package advice

import (
	"slices"
	"sort"
	"time"

	"k8s.io/utils/ptr"
)

// evictionLog holds running totals of a node's evictions, so that a question about the evictions since some time needs no loop.
type evictionLog struct {
	// times has the time of each eviction, oldest first. since[i] sums up eviction i and all later ones, and ends with an empty entry.
	times []time.Time
	since []evicted
	// justFreed is the usage of the pods that were evicted in the last minute.
	justFreed int64
}

// evicted sums up some evictions.
type evicted struct {
	usage int64
	// These are the containers with the largest overage, among those with a limit and among those without. Either may be nil.
	limited, unlimited *suspect
}

func (a *Advisor) logOf(node string) *evictionLog {
	if a.logs[node] != nil {
		return a.logs[node]
	}
	terminations := a.evictions[node]
	log := &evictionLog{times: make([]time.Time, len(terminations)), since: make([]evicted, len(terminations)+1)}
	for i, terminated := range slices.Backward(terminations) {
		sum := log.since[i+1]
		sum.usage += ptr.Deref(terminated.UsageBytes, 0)
		if a.snap.TakenAt.Sub(terminated.Time) < time.Minute {
			log.justFreed += ptr.Deref(terminated.UsageBytes, 0)
		}
		if terminated.UsageBytes != nil {
			sum.include(a.suspectOf(terminated))
		}
		log.times[i], log.since[i] = terminated.Earliest(), sum
	}
	a.logs[node] = log
	return log
}

func (e *evicted) include(s suspect) {
	largest := &e.unlimited
	if s.limit > 0 {
		largest = &e.limited
	}
	if *largest == nil || s.overage() >= (*largest).overage() {
		*largest = &s
	}
}

// sinceIncident sums up the evictions from incidentWindow before a given time until now.
func (l *evictionLog) sinceIncident(at time.Time) evicted {
	return l.since[sort.Search(len(l.times), func(i int) bool { return !l.times[i].Before(at.Add(-incidentWindow)) })]
}

func (e evicted) suspects() (suspects []suspect) {
	for _, s := range []*suspect{e.unlimited, e.limited} {
		if s != nil {
			suspects = append(suspects, *s)
		}
	}
	return suspects
}
