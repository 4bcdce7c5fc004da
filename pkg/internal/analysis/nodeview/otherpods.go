package nodeview

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// IndependentOfOtherPods reports whether the node's gauges, state and notes would stay the same if more of its pods were listed.
// If so, `nodes` need not list them. The eviction order and the sums over pods always depend on all pods.
func (v *View) IndependentOfOtherPods() bool {
	if v.Node.Serverless() != "" {
		return v.Node.Summary == nil
	}
	summary := v.Usage.Summary
	if summary == nil || v.Usage.Summed {
		return false
	}
	// If the Summary lists none of the known pods, a full pod list could still show that it came from another machine.
	listsOwnPod := slices.ContainsFunc(v.Pods, func(pod Pod) bool { return summary.Lists(pod.Pod) })
	return listsOwnPod && !slices.ContainsFunc(summary.Pods, v.needsPodNote)
}

// needsPodNote reports whether summaryOfPod would write a note about a pod with these statistics.
func (v *View) needsPodNote(stats snapshot.PodStats) bool {
	return stats.WorkingSet == nil || *stats.WorkingSet != 0 && !v.Node.IsPlausibleUsage(*stats.WorkingSet)
}
