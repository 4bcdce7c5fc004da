package scheduling

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Preemption is a node and the pods that must leave it, most important first.
type Preemption struct {
	Node    *Node
	Victims []*Pod
	// Violations counts the victims whose disruption budget does not allow it.
	Violations int
}

// startOf takes a pod that has not started for the newest (util.GetPodStartTime).
func startOf(p *Pod) time.Time { return cmp.Or(p.Started, time.Unix(math.MaxInt32<<4, 0)) }

// byImportance mirrors util.MoreImportantPod.
func byImportance(a, b *Pod) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), startOf(a).Compare(startOf(b)))
}

// selectVictims mirrors SelectVictimsOnNode. shuffle, if given, picks one of the orders that the
// scheduler's unstable sort may give to equally important pods.
func (a *attempt) selectVictims(node *Node, shuffle *rand.Rand) (Preemption, bool) {
	t := a.newTrial(node)
	var lower []*Pod
	for _, p := range node.Pods {
		if p.Priority < a.pod.Priority {
			lower = append(lower, p)
			t.apply(p, -1)
		}
	}
	if len(lower) == 0 || t.check().Reason != "" {
		return Preemption{}, false
	}
	if shuffle != nil {
		shuffle.Shuffle(len(lower), func(i, j int) { lower[i], lower[j] = lower[j], lower[i] })
	}
	slices.SortStableFunc(lower, byImportance)

	// The pods that a budget protects are the first to be put back.
	protected, others := a.splitByBudget(lower)
	result := Preemption{Node: node}
	for i, p := range slices.Concat(protected, others) {
		if t.apply(p, 1); t.check().Reason != "" {
			t.apply(p, -1)
			if result.Victims = append(result.Victims, p); i < len(protected) {
				result.Violations++
			}
		}
	}
	slices.SortStableFunc(result.Victims, byImportance)
	return result, len(result.Victims) > 0
}

// splitByBudget mirrors filterPodsWithPDBViolation.
func (c *Cluster) splitByBudget(pods []*Pod) (protected, others []*Pod) {
	spent := map[int]int32{}
	for _, p := range pods {
		violates := false
		for i := range c.budgets {
			b := &c.budgets[i]
			if !b.covers(p) || b.selector.Empty() || len(p.Labels) == 0 {
				continue
			}
			if _, counted := b.Disrupted[p.Name]; !counted {
				spent[i]++
				violates = violates || spent[i] > b.Allowed
			}
		}
		if violates {
			protected = append(protected, p)
		} else {
			others = append(others, p)
		}
	}
	return protected, others
}

func (b *budget) covers(p *Pod) bool {
	return b.Namespace == p.Namespace && b.selector.Matches(p.Labels)
}

// byHarm mirrors pickOneNodeForPreemption. Zero is a tie, which the scheduler leaves to chance.
func byHarm(a, b Preemption) int {
	sum := func(p Preemption) (total int64) {
		for _, victim := range p.Victims {
			total += int64(victim.Priority) + math.MaxInt32 + 1
		}
		return total
	}
	return cmp.Or(
		cmp.Compare(a.Violations, b.Violations),
		cmp.Compare(a.Victims[0].Priority, b.Victims[0].Priority),
		cmp.Compare(sum(a), sum(b)),
		cmp.Compare(len(a.Victims), len(b.Victims)),
		startOf(b.Victims[0]).Compare(startOf(a.Victims[0])),
	)
}

// Alternatives returns the other preemptions that chance could give: nodes that tie, and other
// victims among pods of equal priority and start time, whose orders are sampled.
func (d *Decision) Alternatives() []Preemption {
	const nodesExplored, ordersTried = 20, 100
	if len(d.options) == 0 {
		return nil
	}
	shuffle := rand.New(rand.NewPCG(1, 1))
	var outcomes []Preemption
	// No outcome is possible that is worse than the worst that some other node can give.
	var bar *Preemption
	for _, option := range d.options[:min(len(d.options), nodesExplored)] {
		own := []Preemption{option}
		for tries := 0; tries < ordersTried && hasEquals(option.Node.Pods, d.attempt.pod.Priority); tries++ {
			if other, found := d.attempt.selectVictims(option.Node, shuffle); found && !slices.ContainsFunc(own, other.same) {
				own = append(own, other)
			}
		}
		if worst := slices.MaxFunc(own, byHarm); bar == nil || byHarm(worst, *bar) < 0 {
			bar = &worst
		}
		outcomes = append(outcomes, own...)
	}
	outcomes = append(outcomes, d.options[min(len(d.options), nodesExplored):]...)
	return slices.DeleteFunc(outcomes[1:], func(p Preemption) bool { return byHarm(p, *bar) > 0 })
}

func (p Preemption) same(other Preemption) bool {
	byName := func(a, b *Pod) int { return snapshot.ComparePods(a.Pod, b.Pod) }
	return p.Violations == other.Violations &&
		slices.Equal(slices.SortedFunc(slices.Values(p.Victims), byName), slices.SortedFunc(slices.Values(other.Victims), byName))
}

func hasEquals(pods []*Pod, below int32) bool {
	for i, p := range pods {
		if p.Priority < below && slices.ContainsFunc(pods[i+1:], func(other *Pod) bool { return byImportance(p, other) == 0 }) {
			return true
		}
	}
	return false
}
