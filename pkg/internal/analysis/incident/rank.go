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

// addUsage completes a termination from a view of the node just before it. The eviction order may identify the pod, and the view has its usage.
func (in *Incident) addUsage(t *termination.Termination, view *nodeview.View) {
	identifyEvicted(t, in.orderAt(t, view), in.possiblyEvicted(t))
	i := slices.IndexFunc(view.Pods, func(pod nodeview.Pod) bool { return pod.Pod.Ref() == snapshot.Ref(t.Metadata.Ref()) })
	if i < 0 {
		return
	}
	pod := &view.Pods[i]
	if t.UsageBytes == nil && t.Message == "" && t.Container == "" {
		t.UsageBytes, t.RequestBytes = pod.Charge, new(pod.Candidate.Request)
		t.UsageIsPartial = pod.Rankable && pod.Usage.Basis == report.Estimated && pod.Charge != nil
	}
}

// orderAt returns the eviction order that the kubelet saw. It leaves out pods that were already evicted, because their status lags.
// It also leaves out pods that had just started, because the kubelet's statistics lag behind those in Prometheus.
func (in *Incident) orderAt(t *termination.Termination, view *nodeview.View) (order []*snapshot.Pod) {
	for _, candidate := range view.Order.Candidates {
		ref := report.Ref(candidate.Pod.Ref())
		wasEvicted := in.has(func(other termination.Termination) bool {
			isStopping := t.Time.Sub(other.Time) < time.Minute || other.Ended.After(t.Time)
			return other.Metadata.Ref() == ref && other.Signal != "" && other.DecidedAt().Before(t.Time) && isStopping
		})
		if !wasEvicted && t.Time.Sub(candidate.Pod.Created) >= time.Minute {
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
	if t.Rank > 0 {
		t.RankBasis = report.Estimated
	}
	t.Evidence = message.Paragraph(t.Evidence, message.WhyRankedFirst())
}
