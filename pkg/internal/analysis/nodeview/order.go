package nodeview

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// EvictionOrder lists the pods that the kubelet can evict, in the order in which it would evict them.
type EvictionOrder struct {
	Candidates []eviction.Candidate
	// Ranked is false if the order is unknown. This tells an unknown order from a node with no evictable pods.
	Ranked bool
	// Margins are the distances to the thresholds that come nearer when the pods grow.
	Margins []eviction.Margin

	order eviction.Order
}

func newEvictionOrder(f facts, pods []Pod, margins []eviction.Margin) EvictionOrder {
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

// Rank returns a pod's position in the order, counted from 1, or zero if the pod is not in the order.
func (q EvictionOrder) Rank(pod *snapshot.Pod) int {
	return 1 + slices.IndexFunc(q.Candidates, func(c eviction.Candidate) bool { return c.Pod == pod })
}

// With returns the order as it would be if one pod had the given usage, request and priority.
func (q EvictionOrder) With(changed eviction.Candidate) EvictionOrder {
	if rank := q.Rank(changed.Pod); rank > 0 {
		q.Candidates = slices.Clone(q.Candidates)
		q.Candidates[rank-1] = changed
		q.order.Sort(q.Candidates)
	}
	return q
}

// Victims returns the pods that are evicted if usage suddenly rises by growth.
func (q EvictionOrder) Victims(growth int64) []eviction.Candidate {
	return q.Candidates[:eviction.Victims(q.Candidates, q.Margins, growth)]
}

// EvictedFirst returns the first pod in the order. It returns nil if the order is empty, or if the kubelet has no threshold.
func (v *View) EvictedFirst() *snapshot.Pod {
	if len(v.Order.Candidates) == 0 || v.Focus().NoThreshold() {
		return nil
	}
	return v.Order.Candidates[0].Pod
}
