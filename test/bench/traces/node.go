package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// pod is one replica on a node, with its usage in MiB over time.
type pod struct {
	workload       string
	replica        int
	background     series
	request, limit float64
	// leak adds so many MiB in an hour, from leakFrom on.
	leak     float64
	leakFrom time.Duration
}

func (p *pod) name() string { return fmt.Sprintf("%s-%s-%05d", p.workload, templateHash, p.replica) }

func (p *pod) at(t time.Duration) float64 {
	return p.background.at(t) + p.leak*max(t-p.leakFrom, 0).Hours()
}

// node is the node under test. Two empty nodes of the same size stand beside it.
type node struct {
	allocatable float64
	pods        []*pod
	// evicted is nil unless the kubelet has evicted a pod, at evictedAt.
	evicted   *pod
	evictedAt time.Duration
}

func nodeOf(all []series) *node {
	n := &node{}
	for i, one := range all {
		n.pods = append(n.pods, &pod{workload: fmt.Sprintf("app%c", 'a'+i), background: one})
	}
	return n
}

func (n *node) at(t time.Duration) (sum float64) {
	for _, p := range n.pods {
		sum += p.at(t)
	}
	return sum
}

// setResources gives 35% of the workloads a request under their median, and half of them a limit that they do not reach until a time.
// The requests fit in allocatable.
func (n *node) setResources(random *rand.Rand, until time.Duration) {
	medians, peaks, replicas := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, p := range n.pods {
		seen := p.background.between(until-7*day, until)
		medians[p.workload] += percentile(seen, 50)
		peaks[p.workload] = max(peaks[p.workload], slices.Max(seen)+p.at(until)-p.background.at(until))
		replicas[p.workload]++
	}
	requests, limits, sum := map[string]float64{}, map[string]float64{}, 0.0
	for _, name := range slices.Sorted(maps.Keys(medians)) {
		factor := uniform(random, 1, 1.3)
		if random.Float64() < 0.35 {
			factor = uniform(random, 0.3, 0.9)
		}
		requests[name] = factor * medians[name] / replicas[name]
		sum += factor * medians[name]
		if random.IntN(2) == 0 {
			limits[name] = math.Ceil(max(peaks[name], requests[name]) * uniform(random, 1.2, 3))
		}
	}
	for _, p := range n.pods {
		p.request, p.limit = max(math.Floor(requests[p.workload]*min(n.allocatable/sum, 1)), 1), limits[p.workload]
	}
}

// scrape is the interval at which the usage is sampled.
const scrape = 30 * time.Second

// evictBetween finds when the node first passes its allocatable, and reports whether it does.
func (n *node) evictBetween(from, to time.Duration) bool {
	for t := from.Truncate(scrape); t <= to; t += scrape {
		if n.at(t) > n.allocatable {
			n.evictedAt = t
			return true
		}
	}
	return false
}

func (n *node) chooseVictim() {
	overage := func(p *pod) float64 { return p.at(n.evictedAt) - p.request }
	n.evicted = slices.MaxFunc(n.pods, func(a, b *pod) int { return cmp.Compare(overage(a), overage(b)) })
}
