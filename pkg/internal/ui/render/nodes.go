package render

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func nodeFields() []string {
	return []string{
		"metadata.name", "state", "headroomBytes", "headroomLowBytes", "oomHeadroomBytes", "limitedBy", "basis",
		"memory.availableBytes", "memory.evictionHardBytes", "memory.capacityBytes", "memory.allocatableBytes",
		"memory.usageBytes", "memory.requestsBytes", "firstToGo.namespace", "firstToGo.name",
		"ready", "cordoned", "kubeletError", "source", "ageSeconds",
	}
}

func nodeItem(node *report.Node) item { return item{"node/" + node.Metadata.Name, node} }

// Nodes prints the answer of `nodes`.
func (p *Printer) Nodes(list *report.NodeList) error {
	a := answer{
		document:   list,
		notes:      list.Notes,
		at:         list.ObservedAt,
		items:      itemsOf(list.Items, nodeItem),
		fields:     nodeFields(),
		lastFields: []string{"stale"},
		empty:      "No nodes found.",
	}
	if list.Tally.Nodes > 0 {
		a.empty = "No node is in that state."
	}
	if len(list.Items) > 0 && !isMemory(list.Items[0].Resource) {
		a.fields = append(a.fields, `resources[?(@.name=="`+list.Items[0].Resource+`")].headroom`)
	}
	if hasGrowth(list) {
		a.fields = append(a.fields, "growth.evicted[*].name", "growth.headroomAfter", "growth.exhausted")
	}
	if !list.Since.IsZero() {
		a.lastFields = append(a.lastFields, historyFields()...)
	}
	a.metrics = func(out *page) { writeMetrics(out, list.Items, list.Context) }
	a.human = func(out *page) {
		footer := func(d *page, shown int) { d.nodesFooter(list, shown) }
		switch {
		case len(list.Items) == 0:
			out.list(Table{}, 0, "node", footer)
		case list.GroupBy != "":
			t := tableOf(out, groupColumns(list), mayFit(out, list.Groups))
			out.list(t, len(list.Groups), "group", footer)
		default:
			if out.maxLines > 0 && !out.needsOneLineEach(list) {
				list = withShortNodesInSight(list)
			}
			out.list(out.nodeTable(list), len(list.Items), "node", footer)
		}
	}
	return p.print(a)
}

func hasGrowth(list *report.NodeList) bool {
	return slices.ContainsFunc(pointers(list.Items), func(n *report.Node) bool { return n.Growth != nil })
}

// needsOneLineEach is false if a node's further signals can have lines of their own. The list must not be empty.
func (p *page) needsOneLineEach(list *report.NodeList) bool {
	return !list.Since.IsZero() || hasGrowth(list) || list.Items[0].Trend != nil || !p.limitsWidth() || p.noHeaders
}

// nodeTable lays out the rows that may fit on the screen. The list must not be empty.
func (p *page) nodeTable(list *report.NodeList) Table {
	if !p.needsOneLineEach(list) {
		return p.signalTable(mayFit(p, list.Items))
	}
	columns := p.nodeColumns(hasGrowth(list), list.Items[0].Trend != nil, !list.Since.IsZero(), list.Items[0].Resource)
	return tableOf(p, withTimeColumn(p, list.ObservedAt, columns), mayFit(p, list.Items))
}

// withShortNodesInSight keeps the unread nodes at the start of a list from pushing the nodes that are short off the screen.
func withShortNodesInSight(list *report.NodeList) *report.NodeList {
	const unreadShownFirst = 2
	moved := *list
	moved.Items = shortBeforeUnread(list.Items, unreadShownFirst, func(n *report.Node) (report.State, bool) { return n.State, n.KubeletError != "" })
	return &moved
}

// shortBeforeUnread takes rows that start with those of unread nodes. It moves the rows of tight and evicting nodes that come next before
// all but the first few of those.
func shortBeforeUnread[Row any](rows []Row, few int, stateOf func(*Row) (state report.State, isUnread bool)) []Row {
	var unread, short []Row
	for i := range rows {
		if state, isUnread := stateOf(&rows[i]); state == report.Tight || state == report.Evicting {
			short = append(short, rows[i])
		} else if isUnread || state == report.Unknown {
			unread = append(unread, rows[i])
		} else {
			break
		}
	}
	if len(unread) <= few {
		return rows
	}
	return slices.Concat(unread[:few], short, unread[few:], rows[len(unread)+len(short):])
}
