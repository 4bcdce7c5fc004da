package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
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
		footer := func(d *page, shown int) { d.nodesFooter(list, shown) }
		switch {
		case len(list.Items) == 0:
			out.list(Table{}, 0, "node", footer)
		case list.GroupBy != "":
			t := tableOf(out, groupColumns(list), mayFit(out, list.Groups))
			out.list(t, len(list.Groups), "group", footer)
		case hasHistory || hasGrowth || list.Items[0].Trend != nil || !out.limitsWidth() || out.noHeaders:
			columns := out.nodeColumns(hasGrowth, list.Items[0].Trend != nil, hasHistory, list.Items[0].Resource)
			out.list(tableOf(out, withTimeColumn(out, list.ObservedAt, columns), mayFit(out, list.Items)), len(list.Items), "node", footer)
		default:
			if out.maxLines > 0 {
				list = withShortNodesInSight(list)
			}
			out.list(out.signalTable(mayFit(out, list.Items)), len(list.Items), "node", footer)
		}
	}
	return p.print(a)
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

// nodesFooter explains the rows that are shown, counts all nodes by state, and gives the next step.
func (p *page) nodesFooter(list *report.NodeList, shown int) {
	const mostExplained = 2
	if list.Tally.Nodes == 0 {
		return
	}
	if len(list.Items) > 0 {
		p.blank()
	}
	if !list.Since.IsZero() {
		p.say(plain, historySummary(list))
		return
	}
	p.flow("", strings.SplitAfter(p.stateCounts(list.Tally), " "))
	if list.GroupBy == "" {
		explained := 0
		for i := range list.Items[:shown] {
			if text := explainRow(list, &list.Items[i]); text != "" && explained < mostExplained {
				p.sayIndented("", "  ", plain, list.Items[i].Metadata.Name+": "+text)
				explained++
			}
		}
		p.sayIndented("", "  ", faint, onlyIf(shown > 0 && list.Items[0].Growth == nil, explainSignals(list.Items[:shown])))
	}
	p.next(list.Next)
}

// explainRow returns "" for a node that needs no explanation.
func explainRow(list *report.NodeList, n *report.Node) string {
	if growth := n.Growth; growth != nil {
		return onlyIf(len(growth.Evicted) > 0 || growth.GrowerGoes || growth.Exhausted, describeGrowth(n))
	}
	// The notes say why a node is unknown.
	isWorthExplaining := needsAttention(n) && (n.State != report.Unknown || list.Notes == nil)
	return sentences(onlyIf(isWorthExplaining, stateReason(n)), n.Forecast)
}

func needsAttention(n *report.Node) bool { return n.State != report.OK && n.NotApplicable == "" }

// nodeColumns returns the columns of a table with one line for each node.
func (p *page) nodeColumns(hasGrowth, hasTrend, hasHistory bool, resource string) []column[report.Node] {
	columns := []column[report.Node]{col("NAME", func(n *report.Node) string { return n.Metadata.Name }), col("STATE", StateOf).tinted(nodeTint)}
	switch {
	case hasHistory:
		columns = historyColumns()
	case hasGrowth:
		columns = append(columns, headroomColumn(), col("WOULD-EVICT", p.evictedByGrowth), number("HEADROOM-AFTER", headroomAfter))
	case hasTrend:
		columns = slices.Concat(columns, []column[report.Node]{headroomColumn()}, trendColumns())
	default:
		columns = append(columns, nearestSignalColumns(1)...)
		if isMemory(resource) {
			columns = append(columns,
				number("MEMORY-AVAILABLE", func(n *report.Node) string { return wholeNodeLine(n).available }).optional(3),
				number("EVICTION-HARD", func(n *report.Node) string { return wholeNodeLine(n).threshold }).optional(3))
		}
		columns = append(columns, col("EVICTED-FIRST", evictedFirst).optional(2))
	}
	if p.wide {
		columns = append(columns,
			number("CAPACITY", func(n *report.Node) string { return size(n.Memory.CapacityBytes) }),
			number("KUBE-RESERVED", func(n *report.Node) string { return size(n.Memory.KubeReservedBytes) }),
			number("SYSTEM-RESERVED", func(n *report.Node) string { return size(n.Memory.SystemReservedBytes) }),
			number("ALLOCATABLE", func(n *report.Node) string { return size(n.Memory.AllocatableBytes) }),
			number("USAGE", func(n *report.Node) string { return approx(size(n.Memory.UsageBytes), n.UsageBasis) }),
			number("REQUESTS", func(n *report.Node) string { return size(n.Memory.RequestsBytes) }),
			col("PRESSURE", pressureNames),
			col("SOURCE", func(n *report.Node) string { return cmp.Or(n.Source, none) }),
			col("AGE", func(n *report.Node) string { return age(n.Sample) }),
		)
	}
	return append(columns, labelColumns(p, func(n *report.Node) report.Metadata { return n.Metadata })...)
}

func headroomColumn() column[report.Node] {
	return number("HEADROOM", func(n *report.Node) string { return nearestLine(n).headroom }).tinted(headroomTint)
}

// nearestSignalColumns returns the headroom, after the columns that explain it. Those are optional.
func nearestSignalColumns(dropOrder int) []column[report.Node] {
	return []column[report.Node]{
		col("SIGNAL", func(n *report.Node) string { return nearestLine(n).name }).optional(dropOrder),
		number("AVAILABLE", func(n *report.Node) string { return nearestLine(n).available }).optional(dropOrder),
		number("THRESHOLD", func(n *report.Node) string { return nearestLine(n).threshold }).optional(dropOrder),
		headroomColumn(),
	}
}

func headroomTint(n *report.Node) tint { return stateTint(n.Focus().State) }

func nodeTint(n *report.Node) tint {
	switch {
	case n.NotApplicable != "", n.Gone:
		return faint
	case evictsSoon(n):
		return red
	case n.KubeletError != "":
		return magenta
	}
	return stateTint(n.State)
}

func evictsSoon(n *report.Node) bool {
	return n.Trend != nil && n.Trend.Imminent && n.State != report.Evicting
}

// StateOf returns a node's state and conditions, as a table shows them.
func StateOf(n *report.Node) string { return strings.Join(stateAndConditions(n), ",") }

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
	if soon := "EvictsSoon"; evictsSoon(n) {
		if n.Focus().NoThreshold {
			soon = "RunsOutSoon"
		}
		conditions = slices.DeleteFunc(slices.Insert(conditions, 0, soon), func(word string) bool { return word == string(report.OK) })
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

// evictedFirst follows the resource that the node is shortest of, because each resource has an order of its own.
func evictedFirst(n *report.Node) string {
	others := otherShortages(n)
	switch i := slices.IndexFunc(others, func(g report.Gauge) bool { return g.State == n.State }); {
	case i >= 0 && n.Focus().State != n.State && others[i].FirstToGo != nil:
		return others[i].FirstToGo.String() + " (for " + others[i].Name + ")"
	case n.FirstToGo != nil:
		return probably(n.FirstToGo.String(), n.UsageBasis) + onlyIf(n.FirstToGoExposure == report.Shielded && needsAttention(n), " (within request)")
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
		return probably("OOM", n.Basis)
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
		names = "the pod that grows"
	case n.Growth.GrowerGoes:
		names += ", then the pod that grows"
	}
	return probably(cmp.Or(names, "none"), n.Basis)
}

func groupColumns(list *report.NodeList) []column[report.Group] {
	label, resource := list.GroupBy, list.Items[0].Resource
	count := func(header string, n func(report.Tally) int) column[report.Group] {
		c := number(header, func(g *report.Group) string { return strconv.Itoa(n(g.Tally)) })
		if n(list.Tally) == 0 {
			return c.optional(2)
		}
		return c
	}
	return []column[report.Group]{
		col(strings.ToUpper(path.Base(label)), func(g *report.Group) string { return cmp.Or(g.Value, "<none>") }),
		count("NODES", func(t report.Tally) int { return t.Nodes }),
		count("UNREAD", func(t report.Tally) int { return t.Silent }),
		count("UNKNOWN", func(t report.Tally) int { return t.Unknown }),
		count("EVICTING", func(t report.Tally) int { return t.Evicting }),
		count("TIGHT", func(t report.Tally) int { return t.Tight }),
		count("NO-EVICTION", func(t report.Tally) int { return t.NoEviction }),
		count("OK", func(t report.Tally) int { return t.OK }).optional(1),
		number("LEAST-HEADROOM", func(g *report.Group) string {
			if g.LeastHeadroom == nil && g.Tally.Unknown == 0 {
				return none
			}
			return approx(amount(resource, g.LeastHeadroom), g.Basis)
		}),
		col("WORST", func(g *report.Group) string { return cmp.Or(g.Tally.Worst, none) }).
			tinted(func(g *report.Group) tint { return stateTint(g.State) }),
	}
}

// stateCounts counts the nodes by state.
func (p *page) stateCounts(t report.Tally) string {
	var counts []string
	add := func(count int, t tint, state string) {
		if count > 0 {
			counts = append(counts, p.paint(t, fmt.Sprintf("%d %s", count, state)))
		}
	}
	for i, count := range []int{t.Unknown, t.Evicting, t.Tight, t.NoEviction, t.OK - t.OKButImminent} {
		state := report.States()[i]
		add(count, stateTint(state), string(state))
		if state == report.Evicting {
			add(t.OKButImminent, red, "about to evict")
		}
	}
	add(t.NotApplicable, plain, "n/a")
	line := units.Count(t.Nodes, "node") + ": " + strings.Join(counts, ", ") + "."
	if silent := t.Silent - t.NotReached; silent > 0 {
		line += " " + p.paint(magenta, units.Count(silent, "kubelet")+" did not answer.")
	}
	if t.NotReached > 0 {
		line += " " + p.paint(magenta, units.Count(t.NotReached, "kubelet")+" could not be reached.")
	}
	return line
}
