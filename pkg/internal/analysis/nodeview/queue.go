package nodeview

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// EvictionOrder is the pods that the kubelet can evict, in its order.
type EvictionOrder struct {
	Candidates []eviction.Candidate
	// Ranked is false when the order is unknown, which an empty queue does not show.
	Ranked bool
	// Margins are the distances that growth uses up.
	Margins []eviction.Margin

	order eviction.Order
}

func newQueue(f facts, pods []Pod, margins []eviction.Margin) EvictionOrder {
	q := EvictionOrder{Margins: margins, order: eviction.OrderFor(f.options.Resource)}
	if !f.podsKnown() || f.node.Serverless() != "" {
		return q
	}
	q.Candidates = make([]eviction.Candidate, 0, len(pods))
	evictable := 0
	for i := range pods {
		if eviction.Critical(pods[i].Pod) {
			continue
		}
		evictable++
		if pods[i].Rankable {
			q.Candidates = append(q.Candidates, pods[i].Candidate)
		}
	}
	q.order.Sort(q.Candidates)
	q.Ranked = len(q.Candidates) > 0 || evictable == 0
	return q
}

// Rank returns a pod's place, counted from 1, or zero if it has none.
func (q EvictionOrder) Rank(pod *snapshot.Pod) int {
	return 1 + slices.IndexFunc(q.Candidates, func(c eviction.Candidate) bool { return c.Pod == pod })
}

// With returns the queue as it would be with one pod's figures changed.
func (q EvictionOrder) With(changed eviction.Candidate) EvictionOrder {
	if rank := q.Rank(changed.Pod); rank > 0 {
		q.Candidates = slices.Clone(q.Candidates)
		q.Candidates[rank-1] = changed
		q.order.Sort(q.Candidates)
	}
	return q
}

// Victims returns the pods that go if usage rises by growth at once.
func (q EvictionOrder) Victims(growth int64) []eviction.Candidate {
	return q.Candidates[:eviction.Victims(q.Candidates, q.Margins, growth)]
}

// EvictedFirst returns the head of the queue, or nil if there is none or the kubelet never evicts.
func (v *View) EvictedFirst() *snapshot.Pod {
	if len(v.Order.Candidates) == 0 || v.Focus().NoThreshold() {
		return nil
	}
	return v.Order.Candidates[0].Pod
}
