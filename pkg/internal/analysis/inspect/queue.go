package inspect

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// queueRows returns every active pod on the node: the queue, then the pods that cannot be ranked, then the exempt.
func queueRows(view *nodeview.View, growth map[snapshot.Ref]int64) []report.Pod {
	queue := view.Order.Candidates
	places := make(map[*snapshot.Pod]int, len(queue))
	for place, candidate := range queue {
		places[candidate.Pod] = place
	}
	rows := make([]report.Pod, len(queue), len(view.Pods))
	var exempt []report.Pod
	for i := range view.Pods {
		pod := &view.Pods[i]
		row := describeUsage(view, pod)
		if perMinute, known := growth[pod.Pod.Ref()]; known {
			row.GrowthPerMinute = new(perMinute)
		}
		if place, ranked := places[pod.Pod]; ranked {
			rows[place] = row
			continue
		}
		row.Unranked = whyUnranked(view, pod.Pod)
		row.Exempt = row.Unranked == report.StaticPod || row.Unranked == report.CriticalPriority
		if row.Exempt {
			exempt = append(exempt, row)
		} else {
			rows = append(rows, row)
		}
	}
	addRanks(view, rows)
	return append(rows, exempt...)
}

// addRanks completes the rows, whose first are those of the queue.
func addRanks(view *nodeview.View, rows []report.Pod) {
	queue := view.Order.Candidates
	var freed int64
	for i, candidate := range queue {
		row := &rows[i]
		row.Rank = i + 1
		row.QueueLength = len(queue)
		row.Rule = ruleOf(view, candidate)
		if i > 0 && eviction.NearTie(queue[i-1], candidate, eviction.Drift(view.Resource)) {
			rows[i-1].NearTie = true
			row.NearTie = true
		}
		// A pod that uses more than was measured may be evicted before the pods that are ranked ahead of it.
		if len(view.Order.Margins) > 0 && (i == 0 || !row.UsageIsPartial) {
			if turn := eviction.Turn(view.Order.Margins, freed); view.Reaches(candidate, turn) {
				row.Turn = &turn
			}
		}
		freed += candidate.Usage
	}
}

func ruleOf(view *nodeview.View, candidate eviction.Candidate) report.Rule {
	switch {
	case candidate.Group() == eviction.NoStats:
		return report.NoStats
	case view.Resource.Counted():
		return ""
	case candidate.Group() == eviction.OverRequest:
		return report.OverRequest
	case view.Pod(candidate.Pod).ChargeIsPartial:
		return ""
	}
	return report.WithinRequest
}

func whyUnranked(view *nodeview.View, pod *snapshot.Pod) report.Unranked {
	switch {
	case view.Node.Serverless() != "":
		return report.NotApplicable
	case pod.Static:
		return report.StaticPod
	case eviction.Critical(pod):
		return report.CriticalPriority
	case !view.PodsKnown:
		return report.OtherPodsUnknown
	case pod.PriorityUnknown:
		return report.PriorityUnknown
	}
	return report.NoUsage
}

func describeUsage(view *nodeview.View, pod *nodeview.Pod) report.Pod {
	row := describePod(pod.Pod)
	row.Resource = string(view.Resource)
	row.Exposure = pod.Exposure
	row.Sample = describeSample(pod.Usage.Sample, pod.Usage.Basis)
	if pod.Rankable {
		row.Basis = pod.Usage.Basis
	}
	if view.Resource.Counted() {
		row.UsageCount = pod.Charge
		return row
	}
	row.RequestBytes = new(pod.Candidate.Request)
	row.UsageBytes = pod.Charge
	row.UsageIsPartial = pod.ChargeIsPartial
	if pod.Charge != nil && (!pod.ChargeIsPartial || pod.Candidate.Overage() > 0) {
		row.OverageBytes = new(pod.Candidate.Overage())
	}
	return row
}

// outOfQueue describes a pod that is finished or has no node.
func outOfQueue(pod *snapshot.Pod) report.Pod {
	row := describePod(pod)
	row.RequestBytes = new(pod.Reserves(corev1.ResourceMemory))
	row.Unranked = report.Unscheduled
	if pod.Finished() {
		row.Unranked = report.Finished
	}
	return row
}

func describePod(pod *snapshot.Pod) report.Pod {
	return report.Pod{
		TypeMeta:      report.Type("PodHeadroom"),
		Metadata:      metadataOf(pod),
		Node:          pod.Node,
		Phase:         string(pod.Phase),
		Terminating:   pod.Terminating(),
		QOSClass:      string(pod.QOS),
		Priority:      pod.Priority,
		PriorityClass: pod.PriorityClass,
		Workload:      (*report.Workload)(pod.Controller()),
	}
}

func metadataOf(pod *snapshot.Pod) report.Metadata {
	return report.Metadata{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels}
}

// LargestPods returns the rows of the pods that use most of a node's resource, including those that are never evicted.
func LargestPods(view *nodeview.View, count int) []report.Pod {
	rows := slices.DeleteFunc(queueRows(view, nil), func(row report.Pod) bool { return row.UsageBytes == nil && row.UsageCount == nil })
	slices.SortStableFunc(rows, byUsage)
	return rows[:min(len(rows), count)]
}
