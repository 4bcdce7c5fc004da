package render

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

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
