package cause

import (
	"slices"
	"sort"
	"time"
)

// incidentWindow is how long the kubelet may keep evicting for one cause, because its usage metrics lag behind.
const incidentWindow = 2 * time.Minute

// evictionLog holds running totals of a node's evictions, so that a question about the evictions since some time needs no loop.
type evictionLog struct {
	// times has the time of each eviction, oldest first. since[i] sums up eviction i and all later ones, and ends with an empty entry.
	times []time.Time
	since []evicted
}

// evicted sums up some evictions.
type evicted struct {
	usage int64
	// worst is the container with the largest overage, or nil.
	worst *suspect
}

func (f *Finder) logOf(node string) *evictionLog {
	if f.logs[node] != nil {
		return f.logs[node]
	}
	terminations := f.evictions[node]
	log := &evictionLog{times: make([]time.Time, len(terminations)), since: make([]evicted, len(terminations)+1)}
	for i, t := range slices.Backward(terminations) {
		sum := log.since[i+1]
		if t.UsageBytes != nil {
			sum.usage += *t.UsageBytes
			if s := f.evictedSuspect(t); sum.worst == nil || s.overage() >= sum.worst.overage() {
				sum.worst = &s
			}
		}
		log.times[i], log.since[i] = t.DecidedAt(), sum
	}
	f.logs[node] = log
	return log
}

func (l *evictionLog) after(at time.Time) evicted {
	return l.since[sort.Search(len(l.times), func(i int) bool { return !l.times[i].Before(at) })]
}

// sinceIncident sums up the evictions from incidentWindow before a given time until now.
func (l *evictionLog) sinceIncident(at time.Time) evicted { return l.after(at.Add(-incidentWindow)) }

// JustFreed returns the usage of the pods that a node evicted in the last minute.
func (f *Finder) JustFreed(node string) int64 {
	return f.logOf(node).after(f.views.Snapshot().TakenAt.Add(-time.Minute)).usage
}
