package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// scoreLimits counts the limits that `plan` sets on tight nodes with no leak, and those that the trace passes afterwards.
func scoreLimits(set *traceSet, random *rand.Rand) ([]score, error) {
	const nodes = 150
	counts := tally{}
	for i := range nodes {
		n := nodeOf(set.draw(random, podsOnANode))
		n.allocatable = math.Ceil(n.at(set.known) / uniform(random, 0.91, 0.97))
		n.setResources(random, set.known)
		plan, err := ask[report.Plan](n, set.known, true, "plan", "-A")
		if err != nil {
			return nil, err
		}
		var isLimited, kills bool
		for _, p := range n.pods {
			if limit := newLimit(plan, p); limit > 0 {
				isLimited = true
				kills = kills || slices.Max(p.background.between(set.known, p.background.length())) > limit
			}
		}
		counts.count("limited", isLimited)
		counts.count("kills", kills)
		if isLimited {
			if err := keepMiss("limits", set, i, n, set.known); err != nil {
				return nil, err
			}
		}
	}
	return []score{
		{"Nodes with a new or lower limit", share(counts["limited"], nodes)},
		{"Nodes with a limit that later kills", share(counts["kills"], nodes)},
	}, nil
}

// newLimit returns the new or lower limit that a plan gives a pod, or zero.
func newLimit(plan report.Plan, p *pod) float64 {
	for _, item := range plan.Items {
		for _, change := range append(item.IfALeak, item) {
			if change.Metadata.Name == p.workload && change.Change == report.ChangeLimit && (p.limit == 0 || mibOf(*change.ToBytes) < p.limit) {
				return mibOf(*change.ToBytes)
			}
		}
	}
	return 0
}

// scoreRequests has `plan` size every series, on nodes with room for all. krr's default is the peak plus 15%.
func scoreRequests(set *traceSet, _ *rand.Rand) ([]score, error) {
	counts := tally{}
	var ours, krr, used float64
	for few := range slices.Chunk(set.series, podsOnANode) {
		n := nodeOf(few)
		n.allocatable = 1 << 20
		for _, p := range n.pods {
			p.request = 1
		}
		plan, err := ask[report.Plan](n, set.known, true, "plan", "-A")
		if err != nil {
			return nil, err
		}
		for _, p := range n.pods {
			request, baseline := p.request, 1.15*slices.Max(p.background.between(0, set.known))
			for _, item := range plan.Items {
				if item.Metadata.Name == p.workload && item.Change == report.ChangeRequest {
					request = mibOf(*item.ToBytes)
				}
			}
			later := p.background.between(set.known, p.background.length())
			counts.count("ours", slices.Max(later) > request)
			counts.count("krr", slices.Max(later) > baseline)
			ours, krr, used = ours+request, krr+baseline, used+mean(later)
		}
	}
	return []score{
		{"Workloads that later exceed their request", share(counts["ours"], len(set.series))},
		{"The same with krr", share(counts["krr"], len(set.series))},
		{"Requests, as a multiple of the mean usage", fmt.Sprintf("%.2f", ours/used)},
		{"The same with krr", fmt.Sprintf("%.2f", krr/used)},
	}, nil
}

// scoreCheck asks `check` about ten workloads on a node with much room. In 6 hours, one of them has added half of its earlier maximum.
func scoreCheck(set *traceSet, random *rand.Rand) ([]score, error) {
	const length = 6 * time.Hour
	counts := tally{}
	for i := range trials {
		n := nodeOf(set.draw(random, 10))
		earliest := min(day, set.known/2)
		start := earliest + time.Duration(random.Int64N(int64(set.series[0].length()-length-earliest)))
		now, leaking := (start + length).Truncate(scrape), n.pods[0]
		leaking.workload, leaking.leakFrom = leaker, start
		leaking.leak = slices.Max(leaking.background.between(start-7*day, start)) / 2 / length.Hours()
		n.allocatable = math.Ceil(3 * n.at(now))
		n.setResources(random, now)
		list, err := ask[report.FindingList](n, now, true, "check")
		if err != nil {
			return nil, err
		}
		var right, wrong int
		for _, finding := range list.Items {
			switch {
			case finding.ID != "memory-leak":
			case finding.Metadata.Name == leaker:
				right++
			default:
				wrong++
			}
		}
		counts["right"] += right
		counts["wrong"] += wrong
		if right == 0 || wrong > 0 {
			if err := keepMiss(fmt.Sprintf("check%d", right), set, i, n, now); err != nil {
				return nil, err
			}
		}
	}
	return []score{
		{"Precision of memory-leak", share(counts["right"], counts["right"]+counts["wrong"])},
		{"Recall of memory-leak", share(counts["right"], trials)},
	}, nil
}
