package render

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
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
	hasGrowth := false
	for i := range list.Items {
		hasGrowth = hasGrowth || list.Items[i].Growth != nil
	}
	if len(list.Items) > 0 && !isMemory(list.Items[0].Resource) {
		a.fields = append(a.fields, `resources[?(@.name=="`+list.Items[0].Resource+`")].headroom`)
	}
	if hasGrowth {
		a.fields = append(a.fields, "growth.evicted[*].name", "growth.headroomAfter", "growth.exhausted")
	}
	hasHistory := !list.Since.IsZero()
	if hasHistory {
		a.lastFields = append(a.lastFields, historyFields()...)
	}
	a.metrics = func(out *page) { writeMetrics(out, list.Items, list.Context) }
	a.human = func(out *page) {
		switch {
		case len(list.Items) == 0:
		case list.GroupBy != "":
			table(out, groupColumns(list.GroupBy, list.Items[0].Resource), list.Groups)
		default:
			table(out, withTimeColumn(out, list.ObservedAt, out.nodeColumns(hasGrowth, list.Items[0].Trend != nil, hasHistory)), list.Items)
		}
		if !out.noHeaders && !out.appending && list.Tally.Nodes > 0 {
			if len(list.Items) > 0 {
				out.blank()
			}
			if hasHistory {
				out.say(plain, historySummary(list))
			} else {
				out.flow("", strings.SplitAfter(out.stateCounts(list.Tally), " "))
			}
		}
	}
	return p.print(a)
}

func (p *page) nodeColumns(hasGrowth, hasTrend, hasHistory bool) []column[report.Node] {
	columns := []column[report.Node]{
		col("NAME", func(n *report.Node) string { return n.Metadata.Name }),
		col("STATE", stateCell).tinted(nodeTint),
		col("HEADROOM", headroom).tinted(func(n *report.Node) tint { return stateTint(n.Focus().State) }),
		col("LIMITED-BY", limitedBy).optional(1),
	}
	switch {
	case hasHistory:
		columns = historyColumns()
	case hasGrowth:
		columns = append(columns, col("AFTER", headroomAfter), col("EVICTED", p.evictedByGrowth))
	case hasTrend:
		columns = append(columns[:len(columns)-1], trendColumns()...)
	default:
		columns = append(columns,
			col("AVAILABLE", available).optional(2),
			col("EVICTION-HARD", evictionHard).optional(3),
			col("FIRST-TO-GO", evictedFirst))
	}
	if p.wide {
		columns = append(columns,
			col("CAPACITY", func(n *report.Node) string { return size(n.Memory.CapacityBytes) }),
			col("KUBE-RESERVED", func(n *report.Node) string { return size(n.Memory.KubeReservedBytes) }),
			col("SYSTEM-RESERVED", func(n *report.Node) string { return size(n.Memory.SystemReservedBytes) }),
			col("ALLOCATABLE", func(n *report.Node) string { return size(n.Memory.AllocatableBytes) }),
			col("USAGE", func(n *report.Node) string { return approx(size(n.Memory.UsageBytes), n.UsageBasis) }),
			col("REQUESTS", func(n *report.Node) string { return size(n.Memory.RequestsBytes) }),
			col("PRESSURE", pressureNames),
			col("SOURCE", func(n *report.Node) string { return cmp.Or(n.Source, none) }),
			col("AGE", func(n *report.Node) string { return age(n.Sample) }),
		)
	}
	return append(columns, labelColumns(p, func(n *report.Node) report.Metadata { return n.Metadata })...)
}

func nodeTint(n *report.Node) tint {
	switch {
	case n.NotApplicable != "", n.Gone:
		return faint
	case n.KubeletError != "":
		return magenta
	}
	return stateTint(n.State)
}

func stateCell(n *report.Node) string { return strings.Join(stateAndConditions(n), ",") }

// stateAndConditions returns the node's state and then its other problems, as kubectl adds SchedulingDisabled to Ready.
func stateAndConditions(n *report.Node) []string {
	if n.NotApplicable != "" {
		return []string{"n/a", n.NotApplicable}
	}
	if n.Gone {
		return []string{"gone"}
	}
	conditions := []string{string(n.State)}
	if others := otherShortages(n); len(others) > 0 && isMemory(n.Resource) {
		var names []string
		if n.Focus().Short() {
			names = []string{n.Resource}
		}
		for _, g := range others {
			names = append(names, g.Name)
		}
		conditions[0] += "(" + strings.Join(names, "+") + ")"
	}
	if n.KubeletError != "" {
		conditions = append(conditions, kubeletCondition(n.KubeletCause))
	}
	if n.Ready != nil && !*n.Ready {
		conditions = append(conditions, "NotReady")
	}
	if n.Cordoned {
		conditions = append(conditions, "Cordoned")
	}
	for _, pressure := range n.Pressure {
		conditions = append(conditions, pressure.Condition)
	}
	if n.Stale {
		conditions = append(conditions, "Stale("+age(n.Sample)+")")
	}
	return conditions
}

// missingValue returns "?" if the node's value is unknown, and "-" if the value does not apply.
func missingValue(n *report.Node) string {
	if n.State == report.Unknown && n.NotApplicable == "" {
		return unknown
	}
	return none
}

func evictedFirst(n *report.Node) string {
	switch {
	case n.FirstToGoExposure == report.Shielded:
		return approx(n.FirstToGo.String(), n.UsageBasis) + " (shielded)"
	case n.FirstToGo != nil:
		return approx(n.FirstToGo.String(), n.UsageBasis)
	case n.OOMVictim != nil:
		return approx(n.OOMVictim.String(), report.Estimated)
	case n.QueueLength == nil && n.NotApplicable == "":
		return unknown
	}
	return none
}

func pressureNames(n *report.Node) string {
	if n.Ready == nil || !*n.Ready && n.Source == "" {
		return unknown
	}
	var names []string
	for _, pressure := range n.Pressure {
		names = append(names, strings.TrimSuffix(pressure.Condition, "Pressure"))
	}
	return cmp.Or(strings.Join(names, ","), "none")
}

func headroomAfter(n *report.Node) string {
	switch {
	case n.Growth == nil, n.Growth.GrowerGoes:
		return unknown
	case n.Growth.Exhausted && isMemory(n.Resource):
		return approx("OOM", n.Basis)
	case n.Growth.Exhausted:
		return "full"
	case n.Growth.HeadroomAfter == nil:
		return none
	case len(n.Growth.Evicted) > 0 && freedIsLowerBound(n.Resource):
		return ">=" + approx(amount(n.Resource, n.Growth.HeadroomAfter), n.Basis)
	}
	return approx(amount(n.Resource, n.Growth.HeadroomAfter), n.Basis)
}

func (p *page) evictedByGrowth(n *report.Node) string {
	if n.Growth == nil {
		return unknown
	}
	names := p.someNames(refNames(n.Growth.Evicted))
	switch {
	case n.Growth.GrowerGoes && names == "":
		names = "whoever grows"
	case n.Growth.GrowerGoes:
		names += ", then whoever grows"
	}
	return approx(cmp.Or(names, "none"), n.Basis)
}

func groupColumns(label, resource string) []column[report.Group] {
	count := func(header string, n func(report.Tally) int) column[report.Group] {
		return col(header, func(g *report.Group) string { return strconv.Itoa(n(g.Tally)) })
	}
	return []column[report.Group]{
		col(strings.ToUpper(path.Base(label)), func(g *report.Group) string { return cmp.Or(g.Value, "<none>") }),
		count("NODES", func(t report.Tally) int { return t.Nodes }),
		count("SILENT", func(t report.Tally) int { return t.Silent }),
		count("UNKNOWN", func(t report.Tally) int { return t.Unknown }),
		count("EVICTING", func(t report.Tally) int { return t.Evicting }),
		count("TIGHT", func(t report.Tally) int { return t.Tight }),
		count("NO-EVICTION", func(t report.Tally) int { return t.NoEviction }).optional(1),
		count("OK", func(t report.Tally) int { return t.OK }).optional(2),
		col("LEAST-HEADROOM", func(g *report.Group) string {
			if g.LeastHeadroom == nil && g.Tally.Unknown == 0 {
				return none
			}
			return approx(amount(resource, g.LeastHeadroom), g.Basis)
		}),
		col("WORST", func(g *report.Group) string { return cmp.Or(g.Tally.Worst, none) }).
			tinted(func(g *report.Group) tint { return stateTint(g.State) }),
	}
}

// stateCounts counts the nodes by state and names the worst one.
// It is printed last, because the worst rows may have scrolled off the screen.
func (p *page) stateCounts(t report.Tally) string {
	var counts []string
	for i, count := range []int{t.Unknown, t.Evicting, t.Tight, t.NoEviction, t.OK} {
		if state := report.States()[i]; count > 0 {
			counts = append(counts, p.paint(stateTint(state), fmt.Sprintf("%d %s", count, state)))
		}
	}
	if t.NotApplicable > 0 {
		counts = append(counts, fmt.Sprintf("%d n/a", t.NotApplicable))
	}
	line := units.Count(t.Nodes, "node") + ": " + strings.Join(counts, ", ")
	if silent := t.Silent - t.NotReached; silent > 0 {
		line += "; " + p.paint(magenta, units.Count(silent, "silent kubelet"))
	}
	if t.NotReached > 0 {
		line += "; " + p.paint(magenta, units.Count(t.NotReached, "kubelet")+" not reached")
	}
	line += "."
	if t.Nodes > 1 && t.Silent+t.Unknown+t.Evicting+t.Tight > 0 {
		line += " Worst: " + p.paint(bold, t.Worst)
	}
	return line
}
