package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	trials = 160
	// askAfter is how long after an eviction `why` is asked.
	askAfter = 2 * time.Minute
	leaker   = "leaker"
)

// fullNode returns a node whose highest usage in the day before a random time was in a range of its allocatable.
// The trace has the given time left after that.
func fullNode(set *traceSet, random *rand.Rand, from, to float64, timeLeft time.Duration) (*node, time.Duration) {
	drawn := set.draw(random, podsOnANode)
	earliest := min(day, set.known/2)
	start := earliest + time.Duration(random.Int64N(int64(drawn[0].length()-timeLeft-earliest)))
	n := nodeOf(drawn)
	n.allocatable = math.Ceil(slices.Max(sumOf(drawn).between(start-day, start)) / uniform(random, from, to))
	return n, start
}

// leakingNode returns a node that has evicted a pod because of a leak, and would not have done so without it.
func leakingNode(set *traceSet, random *rand.Rand) *node {
	length := min([]time.Duration{time.Hour, 6 * time.Hour, day}[random.IntN(3)], set.known)
	replicas := []int{1, 3}[random.IntN(2)]
	for {
		n, start := fullNode(set, random, 0.90, 0.98, length+time.Hour)
		perHour := (n.allocatable - n.at(start+length)) / length.Hours()
		if n.evictBetween(start, start+length+scrape) {
			continue
		}
		for i, p := range n.pods[:replicas] {
			p.workload, p.replica, p.leak, p.leakFrom = leaker, i, perHour/float64(replicas), start
		}
		if n.evictBetween(start, start+length+scrape) {
			n.setResources(random, n.evictedAt+askAfter)
			n.chooseVictim()
			return n
		}
	}
}

// causesOn returns the probable causes that `why` gives for a node's eviction.
func causesOn(n *node, withSamples bool) ([]report.Culprit, error) {
	list, err := ask[report.DeathList](n, n.evictedAt+askAfter, withSamples, "why", "node/"+nodeName)
	if err != nil || len(list.Items) != 1 {
		return nil, cmp.Or(err, fmt.Errorf("why finds %d terminations, and not one", len(list.Items)))
	}
	return list.Items[0].Culprits, nil
}

func namesTheLeak(causes []report.Culprit) bool {
	return len(causes) > 0 && strings.HasPrefix(causes[0].Name, leaker)
}

// grewMostInAnHour is the baseline for the cause.
func (n *node) grewMostInAnHour() string {
	grew := func(p *pod) float64 { return p.at(n.evictedAt) - p.at(n.evictedAt-time.Hour) }
	return slices.MaxFunc(n.pods, func(a, b *pod) int { return cmp.Compare(grew(a), grew(b)) }).workload
}

// canHoldALimit reports whether the node has room for each leaking replica at a quarter above the workload's peak without the leak.
func (n *node) canHoldALimit() bool {
	const leastHeadroom = 64
	var need, replicas, others float64
	for _, p := range n.pods {
		switch {
		case p.workload == leaker:
			need = max(need, p.request, 1.25*slices.Max(p.background.between(n.evictedAt-7*day, n.evictedAt)))
			replicas++
		case p != n.evicted:
			others += p.at(n.evictedAt + askAfter)
		}
	}
	return need*replicas+others+leastHeadroom <= n.allocatable
}

// tally counts how often each measure held.
type tally map[string]int

func (t tally) count(measure string, holds bool) {
	if holds {
		t[measure]++
	}
}

func hasChange(plan report.Plan, workload string, kind report.ChangeKind) bool {
	return slices.ContainsFunc(plan.Items, func(c report.Change) bool { return c.Metadata.Name == workload && c.Change == kind })
}

func scoreCauses(set *traceSet, random *rand.Rand) ([]score, error) {
	counts := tally{}
	for i := range trials {
		n := leakingNode(set, random)
		causes, err := causesOn(n, true)
		weak, weakErr := causesOn(n, false)
		plan, planErr := ask[report.Plan](n, n.evictedAt+askAfter, true, "plan", "-A")
		if err := errors.Join(err, weakErr, planErr); err != nil {
			return nil, err
		}
		isGrowing := slices.ContainsFunc(causes, func(c report.Culprit) bool { return strings.HasPrefix(c.Name, leaker) && c.Pattern == report.Growing })
		// A limit that the workload has already is enough if the node can hold it.
		isLimited := hasChange(plan, leaker, report.ChangeLimit) ||
			slices.ContainsFunc(plan.Held, func(h report.Held) bool { return h.Name == leaker && h.ReasonID == "limit-protects-neighbours" })
		counts.count("first", namesTheLeak(causes))
		counts.count("one sample", namesTheLeak(weak))
		counts.count("baseline", n.grewMostInAnHour() == leaker)
		counts.count("growing", isGrowing)
		counts.count("can hold", n.canHoldALimit())
		counts.count("limited", n.canHoldALimit() && isLimited && isGrowing)
		counts.count("larger request", hasChange(plan, leaker, report.ChangeRequest))
		for kind, isMiss := range map[string]bool{"cause": !namesTheLeak(causes), "growing": !isGrowing, "limit": isGrowing && n.canHoldALimit() && !isLimited} {
			if isMiss {
				err = errors.Join(err, keepMiss(kind, set, i, n, n.evictedAt+askAfter))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return []score{
		{"The first cause is the leak", share(counts["first"], trials)},
		{"The same from one sample", share(counts["one sample"], trials)},
		{"Baseline: the largest growth in an hour", share(counts["baseline"], trials)},
		{"The leak is Growing", share(counts["growing"], trials)},
		{"It gets a limit, where the node can hold one", share(counts["limited"], counts["can hold"])},
		{"It gets a larger request", share(counts["larger request"], trials)},
	}, nil
}

func scoreEvictionsWithoutLeak(set *traceSet, random *rand.Rand) ([]score, error) {
	counts := tally{}
	for i := 0; i < trials; {
		n, start := fullNode(set, random, 0.90, 1, time.Hour)
		if !n.evictBetween(start, min(start+3*day, set.series[0].length()-time.Hour)) {
			continue
		}
		i++
		n.setResources(random, n.evictedAt+askAfter)
		n.chooseVictim()
		causes, err := causesOn(n, true)
		isGrowing := slices.ContainsFunc(causes, func(c report.Culprit) bool { return c.Pattern == report.Growing })
		if err == nil && isGrowing {
			err = keepMiss("no-leak", set, i, n, n.evictedAt+askAfter)
		}
		if err != nil {
			return nil, err
		}
		counts.count("growing", isGrowing)
		counts.count("no cause", len(causes) == 0)
	}
	return []score{
		{"Evictions that call a workload Growing", share(counts["growing"], trials)},
		{"Evictions with no probable cause", share(counts["no cause"], trials)},
	}, nil
}
