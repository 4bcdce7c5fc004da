package inspect

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// adviceOn returns the recommendation about one resource of a pod, or nil. The advisor may be nil.
func adviceOn(pod *snapshot.Pod, resource eviction.Resource, advisor *advice.Advisor) *advice.Recommendation {
	owner := (*report.Workload)(pod.Controller())
	switch {
	case advisor == nil:
	case resource == eviction.Memory:
		return advisor.For(ref(pod), owner)
	case resource == eviction.Disk:
		return advisor.ForDisk(ref(pod), owner)
	}
	return nil
}

// addBehaviour adds to a pod's row what the samples of its workload show, and returns the pod's usage over time. usage may be nil.
func addBehaviour(row *report.Pod, pod *snapshot.Pod, usage *growth.Workload) *report.UsageTimeline {
	whole := usage.Part(snapshot.Part{})
	if whole == nil || whole.PeakOf(pod.Ref()) == 0 {
		return nil
	}
	peak := cmp.Or(row.PeakBytes, new(max(whole.PeakOf(pod.Ref()), ptr.Deref(row.UsageBytes, 0))))
	row.Behaviour = whole.Behaviour()
	row.Pattern, row.PeakBytes, row.PeakBasis = usage.Whole().Pattern, peak, cmp.Or(row.PeakBasis, row.UsageBasis)
	if row.Pattern == report.Growing {
		current := usage.Whole().Current()
		own := max(slices.IndexFunc(current, func(g growth.Growth) bool { return g.Ref() == pod.Ref() }), 0)
		row.GrowthBytesPerHour = &current[own].PerHour
	}
	line := whole.Timeline(pod.Ref())
	if limit := eviction.PodLimit(pod); line != nil && limit > 0 && row.Resource == string(eviction.Memory) {
		line.LimitBytes = &limit
	}
	return line
}
