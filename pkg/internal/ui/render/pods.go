package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// detailRows is the most rows of a list in a detail view, so that the answer above the list stays on the screen.
const detailRows = 12

func podFields() []string {
	return []string{
		"metadata.namespace", "metadata.name", "node", "rank", "queueLength", "exempt", "unranked", "nearTie",
		"qosClass", "priority", "usageBytes", "requestBytes", "overageBytes", "basis", "resource", "usageCount",
	}
}

func podItem(pod *report.Pod) item { return item{"pod/" + pod.Metadata.Name, pod} }

// Pods prints the answer of `pods`. namespace is empty when the pods come from all namespaces.
func (p *Printer) Pods(list *report.PodList, namespace string) error {
	a := answer{
		document:   list,
		notes:      list.Notes,
		at:         list.ObservedAt,
		items:      itemsOf(list.Items, podItem),
		namespace:  namespace,
		fields:     podFields(),
		lastFields: []string{"stale"},
		empty:      "No running pods found.",
	}
	if !list.Since.IsZero() {
		a.lastFields = append(a.lastFields, "peakBytes")
	}
	name := func(pod *report.Pod) string { return pod.Metadata.Ref().String() }
	if namespace != "" {
		a.empty = "No running pods found in namespace " + namespace + "; -A looks in all."
		name = func(pod *report.Pod) string { return pod.Metadata.Name }
	}
	a.human = func(out *page) {
		if len(list.Groups) > 0 {
			table(out, withTimeColumn(out, list.ObservedAt, workloadColumns(list, namespace)), list.Groups)
		} else if len(list.Items) > 0 {
			out.pods(list, col("POD", name))
		}
	}
	return p.print(a)
}

// pods writes the pod table. If the terminal is too narrow for a NODE column, each node's name becomes a heading.
func (p *page) pods(list *report.PodList, name column[report.Pod]) {
	rows := pointers(list.Items)
	columns := p.podColumns(name, rows)
	if !list.Since.IsZero() {
		usage := slices.IndexFunc(columns, func(c column[report.Pod]) bool { return c.header == "USAGE" })
		columns = slices.Insert(columns, usage+1, col("PEAK", peak))
	}
	withNode := withTimeColumn(p, list.ObservedAt, slices.Concat([]column[report.Pod]{col("NODE", nodeName)}, columns))
	if headings := nodeHeadings(rows); headings != nil && p.limitsWidth() && !p.noHeaders && p.isTooWide(newGrid(p, withNode, rows)) {
		p.narrowTable(newGrid(p, columns, rows), headings)
		return
	}
	table(p, withNode, list.Items)
}

func nodeName(pod *report.Pod) string { return cmp.Or(pod.Node, none) }

// nodeHeadings maps the index of each node's first row to the node's name. It returns nil if the rows are not grouped by node.
func nodeHeadings(rows []*report.Pod) map[int]string {
	headings := map[int]string{}
	seen := map[string]bool{}
	for i, pod := range rows {
		if i > 0 && rows[i-1].Node == pod.Node {
			continue
		}
		if seen[pod.Node] {
			return nil
		}
		seen[pod.Node] = true
		headings[i] = cmp.Or(pod.Node, "On no node")
	}
	return headings
}

// evictionOrder writes a node's eviction order under a detail view, and marks the pod self.
func (p *page) evictionOrder(node *report.Node, self report.Ref) {
	if len(node.Queue) == 0 {
		return
	}
	isSelf := func(pod report.Pod) bool { return pod.Metadata.Ref() == self }
	rows := node.Queue
	if !p.wide && len(rows) > detailRows {
		// Show the first pods, and self with the two pods before and after it.
		end := max(min(slices.IndexFunc(rows, isSelf)+3, len(rows)), detailRows)
		rows = slices.Concat(rows[:detailRows-5], rows[end-5:end])
	}
	name := col("POD", func(pod *report.Pod) string {
		if isSelf(*pod) {
			return self.String() + " <"
		}
		return pod.Metadata.Ref().String()
	}).tinted(func(pod *report.Pod) tint {
		if isSelf(*pod) {
			return bold
		}
		return plain
	})
	p.blank()
	table(p, p.podColumns(name, pointers(rows)), rows)
	if hidden := len(node.Queue) - len(rows); hidden > 0 {
		p.say(faint, fmt.Sprintf("%d more; -o wide shows them all.", hidden))
	}
}

func (p *page) podColumns(name column[report.Pod], pods []*report.Pod) []column[report.Pod] {
	columns := []column[report.Pod]{
		col("RANK", rank).tinted(rankTint),
		name,
		col("QOS", func(pod *report.Pod) string { return cmp.Or(pod.QOSClass, unknown) }),
		col("PRIORITY", func(pod *report.Pod) string {
			if pod.Unranked == report.PriorityUnknown {
				return unknown
			}
			return strconv.Itoa(int(pod.Priority))
		}).optional(1),
	}
	if isCountedResource(pods[0].Resource) {
		header := "INODES"
		if pods[0].Resource == "pids" {
			header = "PROCESSES"
		}
		columns = append(columns, col(header, func(pod *report.Pod) string { return podUsageValue(pod, pod.UsageCount, "") }))
	} else {
		columns = append(columns,
			col("USAGE", func(pod *report.Pod) string { return podUsageValue(pod, pod.UsageBytes, "") }).optional(2),
			col("REQUEST", func(pod *report.Pod) string { return size(pod.RequestBytes) }).optional(3),
			col("OVERAGE", func(pod *report.Pod) string { return podUsageValue(pod, pod.OverageBytes, "+") }).tinted(overageTint),
		)
	}
	if p.wide {
		columns = append(columns,
			col("TURN", growthUntilEviction),
			col("WORKLOAD", func(pod *report.Pod) string {
				if pod.Workload == nil {
					return none
				}
				return pod.Workload.Kind + "/" + pod.Workload.Name
			}),
			col("SOURCE", func(pod *report.Pod) string { return cmp.Or(pod.Source, none) }),
			col("AGE", func(pod *report.Pod) string { return age(pod.Sample) }),
		)
	}
	columns = append(columns, labelColumns(p, func(pod *report.Pod) report.Metadata { return pod.Metadata })...)
	if slices.ContainsFunc(pods, func(pod *report.Pod) bool { return remarks(pod) != "" }) {
		columns = append(columns, col("NOTE", remarks).tinted(func(*report.Pod) tint { return faint }))
	}
	return columns
}

func rank(pod *report.Pod) string {
	switch pod.Unranked {
	case "":
		return approx(strconv.Itoa(pod.Rank), pod.Basis)
	case report.NoUsage, report.OtherPodsUnknown, report.PriorityUnknown:
		return unknown
	}
	return none
}

func rankTint(pod *report.Pod) tint {
	if pod.Rank == 1 {
		return red
	}
	return plain
}

func overageTint(pod *report.Pod) tint {
	if pod.OverageBytes != nil && *pod.OverageBytes > 0 {
		return yellow
	}
	return plain
}

// podUsageValue formats a value that is computed from the pod's usage. sign is put before a positive value.
func podUsageValue(pod *report.Pod, n *int64, sign string) string {
	switch {
	case n == nil && (pod.Rule == report.NoStats || pod.Unranked == report.Finished || pod.Unranked == report.Unscheduled):
		return none
	case n == nil || *n <= 0:
		sign = ""
	}
	return approx(sign+amount(pod.Resource, n), pod.Basis)
}

// growthUntilEviction is how much the node's pods can grow before the kubelet evicts this pod.
func growthUntilEviction(pod *report.Pod) string {
	switch {
	case pod.Turn == nil && pod.Exposure == report.Shielded && pod.Rank > 0 && isMemory(pod.Resource):
		return string(report.Shielded)
	case pod.Turn == nil:
		return none
	case pod.Rank > 1 && freedIsLowerBound(pod.Resource):
		return ">=" + units.Amount(pod.Resource, max(*pod.Turn, 0))
	case *pod.Turn < 0:
		return "now"
	}
	return approx(units.Amount(pod.Resource, *pod.Turn), report.Estimated)
}

func remarks(pod *report.Pod) string {
	var all []string
	add := func(applies bool, remark string) {
		if applies {
			all = append(all, remark)
		}
	}
	add(pod.Exempt, "exempt")
	add(pod.Unranked == report.Finished, pod.Phase)
	add(pod.Unranked == report.Unscheduled, "unscheduled")
	add(pod.Unranked == report.NotApplicable, "n/a")
	add(pod.Rule == report.NoStats, "no stats")
	add(pod.NearTie, "near tie")
	add(pod.Terminating, "terminating")
	if pod.Stale {
		all = append(all, age(pod.Sample)+" old")
	}
	return strings.Join(all, ", ")
}
