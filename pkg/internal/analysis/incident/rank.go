package incident

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// possiblyEvicted returns the pods that left the node at an eviction which only the kubelet's counter shows.
func (in *Incident) possiblyEvicted(t *termination.Termination) []*snapshot.Pod {
	for _, counted := range in.snap.TerminationHistory.Evictions {
		if t.Metadata.Name == "" && counted.Node == t.Node && counted.Time.Equal(t.Time) {
			return counted.DeletedPods
		}
	}
	return nil
}

// addRank gives a termination the rank and the usage that its pod had in a view of the node just before it.
func (in *Incident) addRank(t *termination.Termination, view *nodeview.View) {
	order := in.orderAt(t, view)
	identifyEvicted(t, order, in.possiblyEvicted(t))
	isTerminated := func(pod *snapshot.Pod) bool { return pod.Ref() == snapshot.Ref(t.Metadata.Ref()) }
	i := slices.IndexFunc(view.Pods, func(pod nodeview.Pod) bool { return isTerminated(pod.Pod) })
	if i < 0 {
		return
	}
	pod := &view.Pods[i]
	if rank := 1 + slices.IndexFunc(order, isTerminated); rank > 0 && t.Rank == 0 && t.Cause != report.CauseNodeOOM {
		t.Rank, t.RankBasis = rank, pod.Usage.Basis
	}
	if t.UsageBytes == nil && t.Message == "" && t.Container == "" {
		t.UsageBytes, t.RequestBytes = pod.Charge, new(pod.Candidate.Request)
		t.UsageIsPartial = pod.Rankable && pod.Usage.Basis == report.Estimated && pod.Charge != nil
	}
}

// orderAt returns the eviction order that the kubelet saw. It leaves out pods that were already evicted, because their status lags.
// It also leaves out other pods that had just started, because the kubelet's statistics lag behind those in Prometheus.
func (in *Incident) orderAt(t *termination.Termination, view *nodeview.View) (order []*snapshot.Pod) {
	for _, candidate := range view.Order.Candidates {
		ref := report.Ref(candidate.Pod.Ref())
		wasEvicted := in.has(func(other termination.Termination) bool {
			return other.Metadata.Ref() == ref && other.Signal != "" && other.Time.Before(t.Time) && t.Time.Sub(other.Time) < time.Minute
		})
		if ref == t.Metadata.Ref() || !wasEvicted && t.Time.Sub(candidate.Pod.Created) >= time.Minute {
			order = append(order, candidate.Pod)
		}
	}
	return order
}

// identifyEvicted picks, of several pods that left the node at once, the one that was first in the eviction order.
func identifyEvicted(t *termination.Termination, order, possible []*snapshot.Pod) {
	place := func(pod *snapshot.Pod) int {
		return slices.IndexFunc(order, func(ranked *snapshot.Pod) bool { return ranked.Ref() == pod.Ref() })
	}
	isFirst := func(pod *snapshot.Pod) bool { return place(pod) == 0 }
	isUnranked := func(pod *snapshot.Pod) bool { return place(pod) < 0 }
	if !slices.ContainsFunc(possible, isFirst) || slices.ContainsFunc(possible, isUnranked) {
		return
	}
	t.Metadata = report.Metadata{Namespace: order[0].Namespace, Name: order[0].Name}
	t.Workload = (*report.Workload)(order[0].Controller())
	t.Deleted = true
	t.Confidence = report.Likely
	t.Evidence = message.Paragraph(t.Evidence, message.WhyRankedFirst())
}
