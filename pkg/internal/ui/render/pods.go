package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// detailRows is the most rows of a list in a detail view, so that the answer above the list stays on the screen.
const detailRows = 8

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
		a.empty = "No running pods found in namespace " + namespace + ". Add -A for all namespaces."
		name = func(pod *report.Pod) string { return pod.Metadata.Name }
	}
	a.human = func(out *page) {
		if len(list.Groups) > 0 {
			columns := withTimeColumn(out, list.ObservedAt, workloadColumns(list, namespace))
			out.list(tableOf(out, columns, mayFit(out, list.Groups)), len(list.Groups), "workload", func(d *page, _ int) {
				d.blank()
				d.say(faint, "Each row has the rank and the usage of the workload's pod that is most at risk, on that pod's node.")
				d.next(list.Next)
			})
		} else if len(list.Items) > 0 {
			out.pods(list, col("POD", name))
		}
	}
	return p.print(a)
}

// pods writes the pod table. On a terminal, each node's pods stand under a heading with the node's state.
func (p *page) pods(list *report.PodList, name column[report.Pod]) {
	shown := list.Items
	if p.maxLines > 0 && len(shown) > p.maxLines/2 && isGroupedByNode(shown) {
		states := map[string]report.State{}
		for _, node := range list.Nodes {
			states[node.Name] = node.State
		}
		shown = shortBeforeUnread(shown, 0, func(pod *report.Pod) (report.State, bool) { return states[pod.Node], false })
	}
	shown = mayFit(p, shown)
	columns := p.podColumns(name, pointers(shown))
	if !list.Since.IsZero() {
		usage := slices.IndexFunc(columns, func(c column[report.Pod]) bool { return c.header == "USAGE" })
		columns = slices.Insert(columns, usage+1, number("PEAK", peak))
	}
	var t Table
	if p.limitsWidth() && !p.noHeaders && isGroupedByNode(list.Items) {
		t = tableOf(p, columns, shown)
		for i := range shown {
			if i == 0 || shown[i-1].Node != shown[i].Node {
				t.Rows[i] = append(p.draft(func(d *page) { d.nodeHeading(list, shown[i].Node) }), t.Rows[i]...)
			}
		}
	} else {
		t = tableOf(p, withTimeColumn(p, list.ObservedAt, slices.Concat([]column[report.Pod]{col("NODE", nodeName)}, columns)), shown)
	}
	p.list(t, len(list.Items), "pod", func(d *page, _ int) {
		d.blank()
		d.say(faint, sentences(onlyIf(!isCountedResource(shown[0].Resource), orderRule),
			onlyIf(skipsRanks(shown), "A rank also counts the pods that are not listed.")))
		d.next(list.Next)
	})
}

const orderRule = "Pods over their request are evicted first: the lowest priority, and then the largest overage (usage minus request)."

// skipsRanks reports whether some pods of a node are listed without those that are evicted before them.
func skipsRanks(pods []report.Pod) bool {
	listed := map[string]int{}
	for i := range pods {
		listed[pods[i].Node]++
	}
	return slices.ContainsFunc(pods, func(pod report.Pod) bool { return pod.Rank > listed[pod.Node] })
}

func (p *page) nodeHeading(list *report.PodList, name string) {
	p.blank()
	i := slices.IndexFunc(list.Nodes, func(n report.NodeState) bool { return n.Name == name })
	switch {
	case name == "":
		p.say(bold, "On no node")
	case i < 0:
		p.say(bold, "Node "+name)
	default:
		n := list.Nodes[i]
		headroom := onlyIf(n.Headroom != nil, ", with "+approx(amount(list.Items[0].Resource, n.Headroom), n.Basis)+" of headroom")
		p.flow("", []string{p.paint(bold, "Node "+p.withShortNodeNames(name)+": "), p.paint(stateTint(n.State), string(n.State)) + headroom})
	}
}

func nodeName(pod *report.Pod) string { return cmp.Or(pod.Node, none) }

// isGroupedByNode reports whether the pods of each node are next to each other.
func isGroupedByNode(pods []report.Pod) bool {
	seen := map[string]bool{}
	for i := range pods {
		if node := pods[i].Node; i == 0 || pods[i-1].Node != node {
			if seen[node] {
				return false
			}
			seen[node] = true
		}
	}
	return true
}

// evictionOrder writes a node's eviction order under a detail view, and marks the pod self.
func (p *page) evictionOrder(node *report.Node, self report.Ref) {
	var rows []report.Pod
	var neverEvicted []string
	for _, pod := range node.Queue {
		if pod.Exempt && !p.wide {
			neverEvicted = append(neverEvicted, pod.Metadata.Ref().String())
		} else {
			rows = append(rows, pod)
		}
	}
	isSelf := func(pod *report.Pod) bool { return pod.Metadata.Ref() == self }
	name := col("POD", func(pod *report.Pod) string { return pod.Metadata.Ref().String() + onlyIf(isSelf(pod), " <") })
	name = name.tinted(func(pod *report.Pod) tint { return tint(onlyIf(isSelf(pod), string(bold))) })
	if len(node.Queue) > 0 {
		p.blank()
	}
	if shown := p.firstRows(len(rows), detailRows); shown > 0 {
		rule := "over request first, then lowest priority, then largest overage"
		if isCountedResource(node.Resource) {
			rule = "lowest priority first, then largest usage"
		}
		p.say(plain, "Eviction order ("+rule+"):")
		table(p, p.podColumns(name, pointers(rows[:shown])), rows[:shown])
		p.say(faint, onlyIf(shown < len(rows), moreInWide(len(rows)-shown)))
	}
	p.sayIndented("", "  ", plain, onlyIf(neverEvicted != nil, "Never evicted (static or critical): "+units.Names(neverEvicted)))
}

// firstRows returns how many rows of a list to show: at most some, unless -o wide is given.
func (p *page) firstRows(count, most int) int {
	if p.wide {
		return count
	}
	return min(count, most)
}

func (p *page) podColumns(name column[report.Pod], pods []*report.Pod) []column[report.Pod] {
	columns := []column[report.Pod]{
		number("RANK", rank).tinted(rankTint),
		name,
		col("QOS", func(pod *report.Pod) string { return cmp.Or(pod.QOSClass, unknown) }),
		number("PRIORITY", func(pod *report.Pod) string {
			if pod.Unranked == report.PriorityUnknown {
				return unknown
			}
			return strconv.Itoa(int(pod.Priority))
		}).optional(2),
	}
	if isCountedResource(pods[0].Resource) {
		header := "INODES"
		if pods[0].Resource == "pids" {
			header = "PROCESSES"
		}
		columns = append(columns, number(header, func(pod *report.Pod) string { return podUsageValue(pod, pod.UsageCount, "") }))
	} else {
		columns = append(columns,
			number("USAGE", func(pod *report.Pod) string { return podUsageValue(pod, pod.UsageBytes, "") }).optional(1),
			number("REQUEST", func(pod *report.Pod) string { return size(pod.RequestBytes) }).optional(1),
			number("OVERAGE", func(pod *report.Pod) string { return podUsageValue(pod, overageOf(pod), "+") }).tinted(overageTint),
		)
	}
	if p.wide {
		columns = append(columns,
			number("EVICTED-AFTER", growthUntilEviction),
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
		note := col("NOTE", remarks).tinted(func(*report.Pod) tint { return faint })
		if !slices.ContainsFunc(pods, func(pod *report.Pod) bool { return remarks(pod) != "" && remarks(pod) != nearTie }) {
			note = note.optional(3)
		}
		columns = append(columns, note)
	}
	return columns
}

func rank(pod *report.Pod) string {
	switch pod.Unranked {
	case "":
		return approx(strconv.Itoa(pod.Rank), pod.Basis)
	case report.NoUsage, report.OtherPodsUnknown, report.PriorityUnknown:
		return unknown
	case report.StaticPod, report.CriticalPriority:
		return "never"
	}
	return none
}

func rankTint(pod *report.Pod) tint {
	if pod.Rank == 1 {
		return red
	}
	return plain
}

// overageOf returns the difference of a pod's usage and its request, as those two are printed.
func overageOf(pod *report.Pod) *int64 {
	if pod.OverageBytes == nil || pod.UsageBytes == nil || max(*pod.OverageBytes, -*pod.OverageBytes) < units.Mi {
		return pod.OverageBytes
	}
	return new(units.NearestMi(*pod.UsageBytes) - units.NearestMi(*pod.UsageBytes-*pod.OverageBytes))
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
		return "within-request"
	case pod.Turn == nil:
		return none
	case pod.Rank > 1 && freedIsLowerBound(pod.Resource):
		return ">=" + units.Amount(pod.Resource, max(*pod.Turn, 0))
	case *pod.Turn < 0:
		return "now"
	}
	return approx(units.Amount(pod.Resource, *pod.Turn), report.Estimated)
}

const nearTie = "order may change"

func remarks(pod *report.Pod) string {
	var all []string
	add := func(applies bool, remark string) {
		if applies {
			all = append(all, remark)
		}
	}
	add(pod.Unranked == report.Finished, pod.Phase)
	add(pod.Unranked == report.Unscheduled, "unscheduled")
	add(pod.Unranked == report.NotApplicable, "n/a")
	add(pod.Rule == report.NoStats, "no metrics")
	add(pod.NearTie, nearTie)
	add(pod.Terminating, "terminating")
	if pod.Stale {
		all = append(all, age(pod.Sample)+" old")
	}
	return strings.Join(all, ", ")
}
