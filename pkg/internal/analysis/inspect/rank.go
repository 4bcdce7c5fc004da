package inspect

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// evictionOrderRows returns a row for every active pod on the node: first the ranked pods in eviction order, then the pods that cannot be
// ranked, then the pods that are never evicted.
func evictionOrderRows(view *nodeview.View, growth map[snapshot.Ref]int64) []report.Pod {
	order := view.Order.Candidates
	indexes := make(map[*snapshot.Pod]int, len(order))
	for index, candidate := range order {
		indexes[candidate.Pod] = index
	}
	rows := make([]report.Pod, len(order), len(view.Pods))
	var neverEvicted []report.Pod
	for i := range view.Pods {
		pod := &view.Pods[i]
		row := describeUsage(view, pod)
		if perMinute, known := growth[pod.Pod.Ref()]; known {
			row.GrowthPerMinute = new(perMinute)
		}
		if index, ranked := indexes[pod.Pod]; ranked {
			rows[index] = row
			continue
		}
		row.Unranked = whyUnranked(view, pod.Pod)
		row.Exempt = row.Unranked == report.StaticPod || row.Unranked == report.CriticalPriority
		if row.Exempt {
			neverEvicted = append(neverEvicted, row)
		} else {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows[len(order):], byOwnRisk)
	addRanks(view, rows)
	return append(rows, neverEvicted...)
}

// byOwnRisk orders pods that have no rank by the kubelet's keys, as far as those are known. Pods with no usage come first.
func byOwnRisk(a, b report.Pod) int {
	if a.OverageBytes == nil || b.OverageBytes == nil {
		return cmp.Compare(oneIf(a.OverageBytes != nil), oneIf(b.OverageBytes != nil))
	}
	return cmp.Or(cmp.Compare(oneIf(*a.OverageBytes <= 0), oneIf(*b.OverageBytes <= 0)),
		cmp.Compare(a.Priority, b.Priority), cmp.Compare(*b.OverageBytes, *a.OverageBytes))
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// addRanks sets the rank and related fields. The rows must start with the ranked pods, in eviction order.
func addRanks(view *nodeview.View, rows []report.Pod) {
	order := view.Order.Candidates
	var freed int64
	for i, candidate := range order {
		row := &rows[i]
		row.Rank = i + 1
		row.QueueLength = len(order)
		row.Rule = ruleOf(view, candidate)
		if i > 0 && eviction.NearTie(order[i-1], candidate, eviction.Drift(view.Resource)) {
			rows[i-1].NearTie = true
			row.NearTie = true
		}
		// A pod that uses more than was measured may be evicted before the pods that are ranked ahead of it.
		if len(view.Order.Margins) > 0 && (i == 0 || !row.UsageIsPartial) {
			if turn := eviction.GrowthUntilEvicted(view.Order.Margins, freed); view.CanEvict(candidate, turn) {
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

// describeInactivePod describes a pod that is finished or has no node.
func describeInactivePod(pod *snapshot.Pod) report.Pod {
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
	rows := slices.DeleteFunc(evictionOrderRows(view, nil), func(row report.Pod) bool { return row.UsageBytes == nil && row.UsageCount == nil })
	slices.SortStableFunc(rows, byUsage)
	return rows[:min(len(rows), count)]
}
