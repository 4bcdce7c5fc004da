package analysis

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// PodQuery picks and arranges the rows of `pods`. It filters after ranking.
type PodQuery struct {
	snapshot.PodQuery
	Node string
	// ByQOS lists each node's pods by QoS class and overage. Their ranks stay the kubelet's.
	ByQOS bool
	// SortBy is a key of PodOrders, or empty for node by node.
	SortBy string
}

// PodOrders returns the orders of --sort-by. Each puts the pods of most concern first.
func PodOrders() map[string]func(a, b report.Pod) int {
	return map[string]func(a, b report.Pod) int{
		"rank": func(a, b report.Pod) int { return cmp.Compare(uint(a.Rank-1), uint(b.Rank-1)) }, // No rank wraps round to last.
		"name": func(a, b report.Pod) int {
			return cmp.Or(cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
		},
		"priority": func(a, b report.Pod) int { return cmp.Compare(a.Priority, b.Priority) },
		"usage": func(a, b report.Pod) int {
			return compareKnown(cmp.Or(b.UsageBytes, b.UsageCount), cmp.Or(a.UsageBytes, a.UsageCount))
		},
		"request": func(a, b report.Pod) int { return compareKnown(b.RequestBytes, a.RequestBytes) },
		"overage": func(a, b report.Pod) int { return compareKnown(b.OverageBytes, a.OverageBytes) },
	}
}

// Pods gives the queues of the nodes that the picked pods are on, worst node first.
func Pods(snap *snapshot.Snapshot, query PodQuery, options Options) (*report.PodList, error) {
	if query.Node != "" && snap.Node(query.Node) == nil {
		return nil, nodeNotFound(snap, query.Node)
	}
	a := newAnalyzer(snap, options)
	isWorkload := query.Workload != snapshot.Owner{}
	picked := map[report.Ref]bool{}
	var nodeNames []string
	var elsewhere []report.Pod
	for _, pod := range snap.Pods {
		switch {
		case !query.Matches(pod) || query.Node != "" && pod.Node != query.Node:
		case pod.Node != "" && !pod.Finished():
			picked[ref(pod)], nodeNames = true, append(nodeNames, pod.Node)
		case isWorkload:
			elsewhere = append(elsewhere, outOfQueue(pod))
		}
	}
	if isWorkload && len(picked)+len(elsewhere) == 0 && query.Selector == nil && query.Node == "" {
		return nil, workloadNotFound(snap, query.PodQuery)
	}
	slices.Sort(nodeNames)

	var nodes []*report.Node
	for _, name := range slices.Compact(nodeNames) {
		v := a.view(name)
		node := v.report()
		node.Queue = slices.DeleteFunc(v.rows(), func(p report.Pod) bool { return !picked[p.Metadata.Ref()] })
		if query.ByQOS {
			slices.SortStableFunc(node.Queue, byQOS)
		}
		nodes = append(nodes, &node)
	}
	slices.SortFunc(nodes, worstFirst)

	items := make([]report.Pod, 0, len(picked)+len(elsewhere))
	for _, node := range nodes {
		items = append(items, node.Queue...)
		node.Queue = nil
	}
	items = append(items, elsewhere...)
	if order := PodOrders()[query.SortBy]; order != nil {
		slices.SortStableFunc(items, order)
	}
	return &report.PodList{TypeMeta: report.Type("PodHeadroomList"), Context: a.context(), Items: items}, nil
}

func byQOS(a, b report.Pod) int {
	classes := []corev1.PodQOSClass{corev1.PodQOSBestEffort, corev1.PodQOSBurstable, corev1.PodQOSGuaranteed}
	class := func(p *report.Pod) int { return slices.Index(classes, corev1.PodQOSClass(p.QOSClass)) }
	return cmp.Or(cmp.Compare(class(&a), class(&b)), compareKnown(b.OverageBytes, a.OverageBytes))
}

// rows returns every active pod on the node: the queue, then the pods that cannot be ranked, then the exempt.
func (v *view) rows() []report.Pod {
	queue, _ := v.queue()
	place := make(map[*snapshot.Pod]int, len(queue))
	for i, c := range queue {
		place[c.Pod] = i
	}
	rows := make([]report.Pod, len(queue), len(v.tenants))
	var exempt []report.Pod
	for _, t := range v.tenants {
		row := v.row(t)
		if i, ranked := place[t.pod]; ranked {
			rows[i] = row
		} else if row.Exempt {
			exempt = append(exempt, row)
		} else {
			rows = append(rows, row)
		}
	}

	limits := v.margins()
	var freed int64
	for i, c := range queue {
		row := &rows[i]
		row.Rank, row.QueueLength, row.Unranked, row.Rule = i+1, len(queue), "", rule(c)
		if v.Resource != eviction.Memory && v.Resource != eviction.Disk && !c.NoStats {
			row.Rule = "" // Nothing requests inodes or PIDs.
		}
		if i > 0 && eviction.NearTie(queue[i-1], c, eviction.Drift(v.Resource)) {
			rows[i-1].NearTie, row.NearTie = true, true
		}
		if len(limits) > 0 {
			row.Turn = new(eviction.Turn(limits, freed))
		}
		freed += c.Usage
	}
	return append(rows, exempt...)
}

func rule(c eviction.Candidate) report.Rule {
	return [...]report.Rule{
		eviction.NoStats: report.NoStats, eviction.OverRequest: report.OverRequest, eviction.WithinRequest: report.WithinRequest,
	}[c.Group()]
}

// row describes a pod on this node as if it had no rank.
func (v *view) row(t *tenant) report.Pod {
	c, known := v.candidate(t)
	row := describe(t.pod)
	row.Resource, row.Sample = string(v.Resource), v.sample(t.source, t.sampled)
	if v.Resource == eviction.Inodes || v.Resource == eviction.PIDs {
		row.UsageCount = v.usageOf(t)
	} else if row.RequestBytes, row.UsageBytes = new(c.Request), v.usageOf(t); row.UsageBytes != nil {
		row.OverageBytes = new(c.Overage())
	}
	if known {
		if row.Basis = report.Estimated; t.source == snapshot.Kubelet {
			row.Basis = report.Measured
		}
	}
	switch {
	case v.node.Serverless() != "":
		row.Unranked = report.NotApplicable
	case t.pod.Static:
		row.Exempt, row.Unranked = true, report.StaticPod
	case eviction.Critical(t.pod):
		row.Exempt, row.Unranked = true, report.CriticalPriority
	case !v.podsKnown():
		row.Unranked = report.OtherPodsUnknown
	default:
		row.Unranked = report.NoUsage
	}
	return row
}

// outOfQueue describes a pod that is finished or has no node.
func outOfQueue(pod *snapshot.Pod) report.Pod {
	row := describe(pod)
	row.RequestBytes = new(pod.Reserves(corev1.ResourceMemory))
	if row.Unranked = report.Unscheduled; pod.Finished() {
		row.Unranked = report.Finished
	}
	return row
}

func describe(pod *snapshot.Pod) report.Pod {
	return report.Pod{
		TypeMeta:      report.Type("PodHeadroom"),
		Metadata:      report.Metadata{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels},
		Node:          pod.Node,
		Phase:         string(pod.Phase),
		Terminating:   pod.Terminating(),
		QOSClass:      string(pod.QOS),
		Priority:      pod.Priority,
		PriorityClass: pod.PriorityClass,
		Workload:      workload(pod),
	}
}

func workload(pod *snapshot.Pod) *report.Workload {
	if pod.Static || pod.Owner == (snapshot.Owner{}) {
		return nil
	}
	return new(report.Workload(pod.Workload()))
}
