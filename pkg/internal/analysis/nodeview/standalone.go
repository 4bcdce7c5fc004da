package nodeview

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// StandsAlone reports whether the node's gauges, state and notes are the same whatever other pods are on it
// than those in the view. Its queue, and the sums over its pods, never are.
func (v *View) StandsAlone() bool {
	if v.Node.Serverless() != "" {
		return v.Node.Summary == nil
	}
	summary := v.Usage.Summary
	if summary == nil || v.Usage.Summed || !MayStandAlone(v.Rules) {
		return false
	}
	// Without one of the node's own pods in it, the Summary may yet prove to be another machine's.
	witnessed := slices.ContainsFunc(v.Pods, func(pod Pod) bool { return summary.Lists(pod.Pod) })
	return witnessed && !slices.ContainsFunc(summary.Pods, v.earnsNote)
}

// MayStandAlone is false under the rules by which ruleGaps looks at every pod.
func MayStandAlone(rules eviction.Rules) bool { return !rules.AllocatedPodLevel }

// earnsNote is true of the figures for which summaryOfPod names a pod.
func (v *View) earnsNote(stats snapshot.PodStats) bool {
	return stats.WorkingSet == nil || *stats.WorkingSet != 0 && !v.Node.CanHold(*stats.WorkingSet)
}
