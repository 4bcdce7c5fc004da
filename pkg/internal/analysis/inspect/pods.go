package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// PodQuery picks and arranges the rows of `pods`. It filters after ranking.
type PodQuery struct {
	Pods snapshot.PodQuery
	Node string
	// ByQOS lists each node's pods by QoS class and overage. Their ranks stay the kubelet's.
	ByQOS bool
	// SortBy is a key of PodOrders, or empty for node by node.
	SortBy string
	// GroupBy is ByWorkload, or empty.
	GroupBy string
}

// selection is the pods that a query picks.
type selection struct {
	// active are those that hold resources, on nodes.
	active map[report.Ref]bool
	nodes  []string
	// outOfQueue are a workload's finished and unscheduled pods.
	outOfQueue []*snapshot.Pod
}

func (query PodQuery) pick(snap *snapshot.Snapshot) (selection, error) {
	if query.Node != "" {
		if _, err := lookup.Node(snap, query.Node); err != nil {
			return selection{}, err
		}
	}
	isWorkload := query.Pods.Workload != snapshot.Owner{}
	picked := selection{active: map[report.Ref]bool{}}
	for _, pod := range snap.Pods {
		if !query.Pods.Matches(pod) || query.Node != "" && pod.Node != query.Node {
			continue
		}
		if pod.Active() {
			picked.active[ref(pod)] = true
			picked.nodes = append(picked.nodes, pod.Node)
		} else if isWorkload {
			picked.outOfQueue = append(picked.outOfQueue, pod)
		}
	}
	found := len(picked.active)+len(picked.outOfQueue) > 0
	if isWorkload && !found && query.Pods.Selector == nil && query.Node == "" {
		return selection{}, lookup.WorkloadNotFound(snap, query.Pods)
	}
	slices.Sort(picked.nodes)
	picked.nodes = slices.Compact(picked.nodes)
	return picked, nil
}

// sortWorstFirst puts views in the order of the rows of `nodes`.
func (q *inquiry) sortWorstFirst(views []*nodeview.View) {
	rows := make(map[*nodeview.View]*report.Node, len(views))
	for _, view := range views {
		rows[view] = q.describeNode(view)
	}
	slices.SortFunc(views, func(a, b *nodeview.View) int { return worstFirst(rows[a], rows[b]) })
}

// Pods gives the queues of the nodes that the picked pods are on, worst node first.
func Pods(input Input, query PodQuery) (*report.PodList, error) {
	q := newInquiry(input)
	picked, err := query.pick(q.snap)
	if err != nil {
		return nil, err
	}
	q.noteUndumpedPods()
	var views []*nodeview.View
	for _, name := range picked.nodes {
		views = append(views, q.view(name))
	}
	q.sortWorstFirst(views)

	items := make([]report.Pod, 0, len(picked.active)+len(picked.outOfQueue))
	for _, view := range views {
		rows := slices.DeleteFunc(queueRows(view, q.input.Growth), func(p report.Pod) bool { return !picked.active[p.Metadata.Ref()] })
		if query.ByQOS {
			slices.SortStableFunc(rows, byQOS)
		}
		items = append(items, rows...)
	}
	for _, pod := range picked.outOfQueue {
		items = append(items, outOfQueue(pod))
	}
	q.noteSelector(query.Pods.Selector)
	q.addPeaks(items)
	if order := PodOrders()[query.SortBy]; order != nil {
		slices.SortStableFunc(items, order)
	}
	list := &report.PodList{TypeMeta: report.Type("PodHeadroomList"), Context: q.context(), Items: items, GroupBy: query.GroupBy}
	if query.GroupBy != "" {
		list.Groups = groupByWorkload(items)
	}
	return list, nil
}
