package simulation

import (
	"math/rand/v2"
	"slices"
)

// Limits for OtherOrders. The work of one simulation is the number of created pods times the number of nodes.
const (
	maxOrders = 24
	maxWork   = 300_000
)

// RandomOrders repeats a simulation several times. As in a real cluster, the components act in a random order and the scheduler breaks
// ties at random. A larger simulation is repeated fewer times. The seeds are fixed, so the results are reproducible.
func (c *ControlPlane) RandomOrders(defaultOrder *Result, simulate func() *Result) (results []*Result) {
	made := 0
	for _, p := range defaultOrder.Pods {
		made += oneIf(p.New)
	}
	if made == 0 {
		return nil
	}
	defer func() { c.random, c.cluster.Random = nil, nil }()
	for seed := range min(maxOrders, maxWork/(made*max(len(c.cluster.Nodes), 1))) {
		c.random = rand.New(rand.NewPCG(1, uint64(seed)))
		c.cluster.Random = c.random
		results = append(results, simulate())
	}
	return results
}

// withProbability is always false in the default order of events. In a random order, it is true in that percentage of calls.
func (r *run) withProbability(percent int) bool {
	return r.random != nil && r.random.IntN(100) < percent
}

// maybeShuffled shuffles a list in place if the order of events is random, and returns the list.
func maybeShuffled[Item any](r *run, items []Item) []Item {
	if r.random != nil {
		r.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
	return items
}

// takeBatch removes and returns the pods that the kubelets handle next: all of them in the default order, or a random subset otherwise.
func (r *run) takeBatch(list *[]*pod) []*pod {
	all := maybeShuffled(r, *list)
	count := len(all)
	if r.random != nil && count > 0 {
		count = 1 + r.random.IntN(count)
	}
	*list = slices.Clone(all[count:])
	return all[:count]
}

// stepOutOfOrder sometimes runs a slower component before the faster ones, if the order of events is random.
func (r *run) stepOutOfOrder() bool {
	if r.random == nil {
		return false
	}
	switch roll := r.random.IntN(100); {
	case roll < 40:
		return r.schedule()
	case roll < 58:
		return r.replenish()
	case roll < 62:
		return r.stopPods()
	case roll < 66:
		return r.startPods()
	}
	return false
}

// untilNextApply runs what happens between applying two objects. By default, the control plane finishes its work on the first object.
// In a random order of events it may not start that work, or the kubelets may act too.
func (r *run) untilNextApply() {
	if r.pace == InTurn {
		r.runUntilStable()
		return
	}
	if !r.withProbability(40) {
		r.finishControlPlaneWork()
	}
	for r.withProbability(40) {
		if !r.stopPods() {
			r.startPods()
		}
		r.finishControlPlaneWork()
	}
}
