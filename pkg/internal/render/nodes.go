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
	a := answer{document: list, notes: list.Notes, items: itemsOf(list.Items, nodeItem), fields: nodeFields(), empty: "No nodes found."}
	if list.Tally.Nodes > 0 {
		a.empty = "No node is in that state."
	}
	grown := false
	for i := range list.Items {
		grown = grown || list.Items[i].Growth != nil
	}
	if grown {
		a.fields = append(a.fields, "growth.evicted[*].name", "growth.headroomAfter", "growth.outOfMemory")
	}
	a.human = func(out *page) {
		switch {
		case len(list.Items) == 0:
		case list.GroupBy != "":
			table(out, groupColumns(list.GroupBy), list.Groups)
		default:
			table(out, out.nodeColumns(grown), list.Items)
		}
		if !out.noHeaders && list.Tally.Nodes > 0 {
			if len(list.Items) > 0 {
				out.blank()
			}
			fmt.Fprintln(out, out.tally(list.Tally))
		}
	}
	return p.print(a)
}

func (p *page) nodeColumns(grown bool) []column[report.Node] {
	columns := []column[report.Node]{
		col("NAME", func(n *report.Node) string { return n.Metadata.Name }),
		col("STATE", stateWithMarks).tinted(nodeTint),
		col("HEADROOM", headroom).tinted(nodeTint),
		col("LIMITED-BY", limitedBy).spared(1),
	}
	if grown {
		columns = append(columns, col("AFTER", headroomAfter), col("EVICTED", p.evictedByGrowth))
	} else {
		columns = append(columns, col("AVAILABLE", available).spared(2), col("EVICTION-HARD", evictionHard).spared(3), col("FIRST-TO-GO", firstToGo))
	}
	if p.wide {
		columns = append(columns,
			col("CAPACITY", func(n *report.Node) string { return size(n.Memory.CapacityBytes) }),
			col("KUBE-RESERVED", func(n *report.Node) string { return size(n.Memory.KubeReservedBytes) }),
			col("SYSTEM-RESERVED", func(n *report.Node) string { return size(n.Memory.SystemReservedBytes) }),
			col("ALLOCATABLE", func(n *report.Node) string { return size(n.Memory.AllocatableBytes) }),
			col("USAGE", func(n *report.Node) string { return approx(size(n.Memory.UsageBytes), sourceBasis(n.Sample)) }),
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
	case n.NotApplicable != "":
		return faint
	case n.KubeletError != "":
		return magenta
	}
	return stateTint(n.State)
}

// stateWithMarks adds what else is amiss, as kubectl adds SchedulingDisabled to Ready.
func stateWithMarks(n *report.Node) string {
	if n.NotApplicable != "" {
		return "n/a," + n.NotApplicable
	}
	marks := []string{string(n.State)}
	if n.KubeletError != "" {
		marks = append(marks, "KubeletSilent")
	}
	if n.Ready != nil && !*n.Ready {
		marks = append(marks, "NotReady")
	}
	if n.Cordoned {
		marks = append(marks, "Cordoned")
	}
	for _, pressure := range n.Pressure {
		marks = append(marks, pressure.Condition)
	}
	if n.Stale {
		marks = append(marks, "Stale("+age(n.Sample)+")")
	}
	return strings.Join(marks, ",")
}

// absent is the placeholder for a figure that the node lacks.
func absent(n *report.Node) string {
	if n.State == report.Unknown && n.NotApplicable == "" {
		return unknown
	}
	return none
}

func headroom(n *report.Node) string {
	switch {
	case n.HeadroomBytes != nil:
		return approx(sizeRange(n.HeadroomLowBytes, n.HeadroomBytes), n.Basis)
	case n.OOMHeadroomBytes != nil:
		return approx(size(n.OOMHeadroomBytes), report.Estimated)
	}
	return absent(n)
}

func sizeRange(low, high *int64) string {
	if low == nil || size(low) == size(high) {
		return size(high)
	}
	return size(low) + ".." + size(high)
}

// limitingSignal returns the threshold that evicts first, or nil. A soft one may be further
// behind us than a hard one that is crossed too, but only the hard one acts at once.
func limitingSignal(n *report.Node) *report.Signal {
	var crossed *report.Signal
	for i, signal := range n.Signals {
		if signal.Kind == report.Hard && signal.Headroom != nil && *signal.Headroom < 0 && (crossed == nil || *signal.Headroom < *crossed.Headroom) {
			crossed = &n.Signals[i]
		}
	}
	if crossed != nil {
		return crossed
	}
	for i, signal := range n.Signals {
		if signal.Name == n.LimitedBy && signal.Headroom != nil && *signal.Headroom == *n.HeadroomBytes {
			return &n.Signals[i]
		}
	}
	return nil
}

func limitedBy(n *report.Node) string {
	signal := limitingSignal(n)
	switch {
	case signal == nil && n.OOMHeadroomBytes != nil:
		return "oom-killer"
	case signal == nil:
		return absent(n)
	case n.HeadroomLowBytes != nil:
		return unknown
	}
	name := "node"
	if signal.Name == "allocatableMemory.available" {
		name = "pods"
	} else if n.Memory.CommitMemory {
		name = "commit"
	}
	if signal.Kind == report.Soft {
		return name + "-soft"
	}
	return name
}

func available(n *report.Node) string {
	if n.Memory.AvailableBytes == nil {
		return absent(n)
	}
	return approx(size(n.Memory.AvailableBytes), sourceBasis(n.Sample))
}

func evictionHard(n *report.Node) string {
	hard := n.Memory.EvictionHardBytes
	switch {
	case n.NotApplicable != "":
		return none
	case hard != nil && *hard == 0:
		return "none"
	case n.Memory.KubeReservedBytes == nil:
		return approx(size(hard), report.Estimated)
	}
	return size(hard)
}

func firstToGo(n *report.Node) string {
	switch {
	case n.FirstToGo != nil:
		return n.FirstToGo.String()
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
	case n.Growth == nil:
		return unknown
	case n.Growth.OutOfMemory:
		return "OOM"
	case n.Growth.HeadroomAfter == nil:
		return none
	}
	return approx(size(n.Growth.HeadroomAfter), n.Basis)
}

func (p *page) evictedByGrowth(n *report.Node) string {
	if n.Growth == nil {
		return unknown
	}
	return cmp.Or(p.someNames(refNames(n.Growth.Evicted)), "none")
}

func groupColumns(label string) []column[report.Group] {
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
		count("NO-EVICTION", func(t report.Tally) int { return t.NoEviction }).spared(1),
		count("OK", func(t report.Tally) int { return t.OK }).spared(2),
		col("LEAST-HEADROOM", func(g *report.Group) string {
			if g.LeastHeadroom == nil && g.Tally.Unknown == 0 {
				return none
			}
			return approx(size(g.LeastHeadroom), g.Basis)
		}),
		col("WORST", func(g *report.Group) string { return cmp.Or(g.Tally.Worst, none) }).
			tinted(func(g *report.Group) tint { return stateTint(g.State) }),
	}
}

// tally is the last line, which stays on the screen when the worst rows have scrolled away.
func (p *page) tally(t report.Tally) string {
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
	if t.Silent > 0 {
		line += "; " + p.paint(magenta, units.Count(t.Silent, "silent kubelet"))
	}
	if t.Nodes > 1 && t.Silent+t.Unknown+t.Evicting+t.Tight > 0 {
		return line + ". Worst: " + p.paint(bold, t.Worst)
	}
	return line + "."
}
