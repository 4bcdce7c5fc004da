package advice

import (
	"slices"
	"sort"
	"time"

	"k8s.io/utils/ptr"
)

// evictionLog answers questions about a node's evictions since any time without going through them again.
type evictionLog struct {
	// times has the time of each eviction, oldest first. since has one more entry, for the time after the last.
	times []time.Time
	since []evicted
	// justFreed is the usage of the pods that were evicted in the last minute.
	justFreed int64
}

// evicted sums up some evictions.
type evicted struct {
	usage int64
	// These have the largest overage among the containers with a limit and among those without. They may be nil.
	limited, unlimited *suspect
}

func (a *Advisor) logOf(node string) *evictionLog {
	if a.logs[node] != nil {
		return a.logs[node]
	}
	deaths := a.evictions[node]
	log := &evictionLog{times: make([]time.Time, len(deaths)), since: make([]evicted, len(deaths)+1)}
	for i, death := range slices.Backward(deaths) {
		sum := log.since[i+1]
		sum.usage += ptr.Deref(death.UsageBytes, 0)
		if a.snap.TakenAt.Sub(death.Time) < time.Minute {
			log.justFreed += ptr.Deref(death.UsageBytes, 0)
		}
		if death.UsageBytes != nil {
			sum.include(a.suspectOf(death))
		}
		log.times[i], log.since[i] = death.Earliest(), sum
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

// sinceIncident sums up the evictions from the start of the incident that was under way at a time.
func (l *evictionLog) sinceIncident(at time.Time) evicted {
	return l.since[sort.Search(len(l.times), func(i int) bool { return !l.times[i].Before(at.Add(-oneIncident)) })]
}

func (e evicted) suspects() (suspects []suspect) {
	for _, s := range []*suspect{e.unlimited, e.limited} {
		if s != nil {
			suspects = append(suspects, *s)
		}
	}
	return suspects
}
