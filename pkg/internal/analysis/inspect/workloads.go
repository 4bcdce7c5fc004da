package inspect

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// ByWorkload is the only value of `pods --group-by`.
const ByWorkload = "workload"

// groupByWorkload gives each workload one entry, the most at risk first.
func groupByWorkload(pods []report.Pod) (groups []report.WorkloadGroup) {
	indexes := map[snapshot.Subject]int{}
	for _, pod := range pods {
		subject := snapshot.Subject{Kind: snapshot.KindPod, Namespace: pod.Metadata.Namespace, Name: pod.Metadata.Name}
		if pod.Workload != nil {
			subject.Kind, subject.Name = pod.Workload.Kind, pod.Workload.Name
		}
		if _, seen := indexes[subject]; !seen {
			indexes[subject] = len(groups)
			groups = append(groups, report.WorkloadGroup{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name, Worst: pod})
		}
		addToGroup(&groups[indexes[subject]], pod)
	}
	slices.SortStableFunc(groups, func(a, b report.WorkloadGroup) int { return byRisk(a.Worst, b.Worst) })
	return groups
}

func addToGroup(group *report.WorkloadGroup, pod report.Pod) {
	group.Pods++
	switch pod.Exposure {
	case report.Exposed:
		group.Exposed++
	case report.Shielded:
		group.Shielded++
	case report.Exempt:
		group.Exempt++
	}
	if byRisk(pod, group.Worst) < 0 {
		group.Worst = pod
	}
	if pod.PeakBytes != nil && (group.PeakBytes == nil || *pod.PeakBytes > *group.PeakBytes) {
		group.PeakBytes = pod.PeakBytes
	}
}

// byRisk orders pods by eviction risk: over their request, unknown, within their request, never evicted, and last the finished or
// unscheduled pods. Unknown comes second because such a pod may be over its request.
func byRisk(a, b report.Pod) int {
	class := func(pod *report.Pod) int {
		if pod.Unranked == report.Finished || pod.Unranked == report.Unscheduled {
			return 4
		}
		return slices.Index([]report.Exposure{report.Exposed, "", report.Shielded, report.Exempt}, pod.Exposure)
	}
	return cmp.Or(cmp.Compare(class(&a), class(&b)), units.CompareKnown(a.Turn, b.Turn), byRank(a, b))
}
