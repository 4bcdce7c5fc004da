package main

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// tick is the interval of the scrapes, and the shortest interval of the rules.
	tick = 30 * time.Second
	// incidents is the number of nodes in each trial that ends with an eviction.
	incidents = 100
	// quietTime is the sum of the lives of the nodes that never evict.
	quietTime = 60 * 7 * day
)

func ticks(d time.Duration) int { return int(d / tick) }

// episode is a part of a node's life. If the node evicts, it does so one tick after the end.
type episode struct {
	// allocatable and headroom are in MiB.
	allocatable float64
	headroom    []float64
	// scoredFrom is the tick at which the leak starts, or at which the node is no longer new.
	scoredFrom int
}

// newNodeAge is how long a node counts as new: a day, or half of a trace that is shorter than two days.
func (set *traceSet) newNodeAge() time.Duration { return min(day, set.series[0].length()/2) }

// node draws the usage of a node, and an allocatable that makes it 60% to 95% full on average, or 20% to 70% for spiky traces.
func (set *traceSet) node(random *rand.Rand) (usage series, allocatable float64) {
	usage = sumOf(set.draw(random, podsOnANode))
	if set.isSpiky {
		return usage, mean(usage.mib) / uniform(random, 0.2, 0.7)
	}
	return usage, mean(usage.mib) / uniform(random, 0.6, 0.95)
}

// quietNode draws a node that never reaches its threshold.
func (set *traceSet) quietNode(random *rand.Rand) (usage series, allocatable float64) {
	for {
		if usage, allocatable = set.node(random); slices.Max(usage.mib) < allocatable {
			return usage, allocatable
		}
	}
}

// newEpisode samples the headroom between two times, and stops before the first tick that has none.
func newEpisode(usage func(time.Duration) float64, allocatable float64, from, scoredFrom, to time.Duration) episode {
	node := episode{allocatable: allocatable, scoredFrom: ticks(scoredFrom - from)}
	for t := from; t <= to && usage(t) < allocatable; t += tick {
		node.headroom = append(node.headroom, allocatable-usage(t))
	}
	return node
}

// quietNodes have no leak and no eviction, and live for up to ten days.
func (set *traceSet) quietNodes(random *rand.Rand) (all []episode) {
	life := min(10*day, set.series[0].length())
	for range quietTime / life {
		usage, allocatable := set.quietNode(random)
		from := randomTime(random, 0, usage.length()-life)
		all = append(all, newEpisode(usage.at, allocatable, from, from+set.newNodeAge(), from+life))
	}
	return all
}

// leakingNodes are quiet nodes with a leak that grows once in each period, and has used up the headroom when it has lasted that long.
// A spike can bring the eviction forward.
func (set *traceSet) leakingNodes(random *rand.Rand, lasts, period time.Duration) (all []episode) {
	for range incidents {
		usage, allocatable := set.quietNode(random)
		start := randomTime(random, set.newNodeAge(), usage.length()-lasts)
		size := allocatable - usage.at(start+lasts) + 1
		leaking := func(t time.Duration) float64 {
			return usage.at(t) + size*float64(max(t-start, 0).Truncate(period))/float64(lasts)
		}
		all = append(all, newEpisode(leaking, allocatable, max(start-remembered, 0), start, start+lasts))
	}
	return all
}

// overcommittedNodes reach their threshold with no leak, when they are no longer new.
func (set *traceSet) overcommittedNodes(random *rand.Rand) (all []episode) {
	for len(all) < incidents {
		usage, allocatable := set.node(random)
		first := slices.IndexFunc(usage.mib, func(mib float64) bool { return mib >= allocatable })
		end := (time.Duration(first) * usage.step).Truncate(tick)
		if end < set.newNodeAge() {
			continue
		}
		// A peak between two ticks is seen by the kubelet only, so the episode must not run past it.
		all = append(all, newEpisode(usage.at, allocatable, max(end-remembered, 0), end-6*time.Hour, end))
	}
	return all
}

// remembered is the history that an incident gets. It is at least as long as the rules look back.
const remembered = 30 * time.Hour

func randomTime(random *rand.Rand, from, to time.Duration) time.Duration {
	return time.Duration(uniform(random, float64(from), float64(to))).Truncate(tick)
}
