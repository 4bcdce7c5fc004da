package simulation

import (
	"math/rand/v2"
	"slices"
)

// The bounds on OtherOrders. Work is pods made times nodes.
const (
	mostOrders = 24
	mostWork   = 300_000
)

// OtherOrders plays a story again several times, with the actors out of step and the scheduler's ties broken by
// chance, as in a real cluster. The larger the story, the fewer the plays. They are seeded, and so always the same.
func (c *ControlPlane) OtherOrders(usual *Result, play func() *Result) (stories []*Result) {
	made := 0
	for _, p := range usual.Pods {
		made += oneIf(p.New)
	}
	if made == 0 {
		return nil
	}
	defer func() { c.chance, c.cluster.Chance = nil, nil }()
	for seed := range min(mostOrders, mostWork/(made*max(len(c.cluster.Nodes), 1))) {
		c.chance = rand.New(rand.NewPCG(1, uint64(seed)))
		c.cluster.Chance = c.chance
		stories = append(stories, play())
	}
	return stories
}

// happens is false in the usual order, and in any other true so many times in a hundred.
func (r *run) happens(percent int) bool { return r.chance != nil && r.chance.IntN(100) < percent }

// mixed returns a list as it is or, in another order of events, shuffled.
func mixed[Item any](r *run, items []Item) []Item {
	if r.chance != nil {
		r.chance.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
	return items
}

// due takes from a kubelets' list the pods whose turn it is: all of them or, in another order of events, some.
func (r *run) due(list *[]*pod) []*pod {
	all := mixed(r, *list)
	count := len(all)
	if r.chance != nil && count > 0 {
		count = 1 + r.chance.IntN(count)
	}
	*list = slices.Clone(all[count:])
	return all[:count]
}

// outOfTurn lets a slower actor go first, now and then.
func (r *run) outOfTurn() bool {
	if r.chance == nil {
		return false
	}
	switch roll := r.chance.IntN(100); {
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

// untilNextApply is what happens between two objects of a release: the control plane answers the first. In
// another order of events it may not get to, or kubelets may act too.
func (r *run) untilNextApply() {
	if r.pace == InTurn {
		r.settle()
		return
	}
	if !r.happens(40) {
		r.reactFully()
	}
	for r.happens(40) {
		if !r.stopPods() {
			r.startPods()
		}
		r.reactFully()
	}
}
