package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// PodQuery selects and sorts the rows of `pods`. The selection does not change the ranks.
type PodQuery struct {
	Pods snapshot.PodQuery
	Node string
	// ByQOS sorts each node's pods by QoS class and overage. The ranks still follow the kubelet's order.
	ByQOS bool
	// SortBy is a key of PodOrders. If it is empty, the pods are listed node by node.
	SortBy string
	// GroupBy is ByWorkload, or empty.
	GroupBy string
}

// selection holds the pods that a query selects.
type selection struct {
	// active are the pods that are scheduled and not finished. nodes are their nodes.
	active map[report.Ref]bool
	nodes  []string
	// inactive are a workload's finished and unscheduled pods.
	inactive []*snapshot.Pod
}

func (query PodQuery) selectPods(snap *snapshot.Snapshot) (selection, error) {
	if query.Node != "" {
		if _, err := lookup.Node(snap, query.Node); err != nil {
			return selection{}, err
		}
	}
	isWorkload := query.Pods.Workload != snapshot.Owner{}
	selected := selection{active: map[report.Ref]bool{}}
	for _, pod := range snap.Pods {
		if !query.Pods.Matches(pod) || query.Node != "" && pod.Node != query.Node {
			continue
		}
		if pod.Active() {
			selected.active[ref(pod)] = true
			selected.nodes = append(selected.nodes, pod.Node)
		} else if isWorkload {
			selected.inactive = append(selected.inactive, pod)
		}
	}
	found := len(selected.active)+len(selected.inactive) > 0
	if isWorkload && !found && query.Pods.Selector == nil && query.Node == "" {
		return selection{}, lookup.WorkloadNotFound(snap, query.Pods)
	}
	slices.Sort(selected.nodes)
	selected.nodes = slices.Compact(selected.nodes)
	return selected, nil
}

// sortWorstFirst puts views in the order of the rows of `nodes`.
func (b *builder) sortWorstFirst(views []*nodeview.View) {
	rows := make(map[*nodeview.View]*report.Node, len(views))
	for _, view := range views {
		rows[view] = b.describeNode(view)
	}
	slices.SortFunc(views, func(a, b *nodeview.View) int { return worstFirst(rows[a], rows[b]) })
}

// Pods returns the selected pods in eviction order, node by node, worst node first.
func Pods(input Input, query PodQuery) (*report.PodList, error) {
	b := newBuilder(input)
	selected, err := query.selectPods(b.snap)
	if err != nil {
		return nil, err
	}
	b.notePodsMissingFromDump()
	var views []*nodeview.View
	for _, name := range selected.nodes {
		views = append(views, b.view(name))
	}
	b.sortWorstFirst(views)

	items := make([]report.Pod, 0, len(selected.active)+len(selected.inactive))
	for _, view := range views {
		rows := slices.DeleteFunc(evictionOrderRows(view, b.input.Growth), func(p report.Pod) bool { return !selected.active[p.Metadata.Ref()] })
		if query.ByQOS {
			slices.SortStableFunc(rows, byQOS)
		}
		items = append(items, rows...)
	}
	for _, pod := range selected.inactive {
		items = append(items, describeInactivePod(pod))
	}
	b.noteSelector(query.Pods.Selector)
	b.addPeaks(items)
	if order := PodOrders()[query.SortBy]; order != nil {
		slices.SortStableFunc(items, order)
	}
	list := &report.PodList{TypeMeta: report.Type("PodHeadroomList"), Context: b.context(), Items: items, GroupBy: query.GroupBy}
	for _, view := range views {
		state := report.NodeState{Name: view.Node.Name, State: view.State, Headroom: view.Focus().LeastHeadroom(), Basis: view.Basis}
		list.Nodes = append(list.Nodes, state)
	}
	list.Next = b.afterPods(items)
	if query.GroupBy != "" {
		list.Groups = groupByWorkload(items)
	}
	return list, nil
}
