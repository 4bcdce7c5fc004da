package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// signalLine is one signal of a node as text. Its available amount less its threshold is its headroom.
type signalLine struct{ name, available, threshold, headroom string }

// The short names of the memory signals.
const (
	wholeNode  = "node"
	podsCgroup = "pods-cgroup"
	commit     = "commit"
	oomKiller  = "oom-killer"
	softSuffix = "-soft"
)

func wholeNodeName(n *report.Node) string {
	return cmp.Or(onlyIf(n.Memory.CommitMemory, commit), wholeNode)
}

func lineOf(n *report.Node, s *report.Signal) signalLine {
	name, _, _ := strings.Cut(s.Name, ".")
	switch name {
	case "allocatableMemory":
		name = podsCgroup
	case "memory":
		name = wholeNodeName(n)
	}
	return signalLine{
		name:      name + onlyIf(s.Kind == report.Soft, softSuffix),
		available: approx(amount(s.Resource, s.Available), n.UsageBasis),
		threshold: approx(difference(s.Resource, s.Threshold, s.Available, s.Headroom), n.ThresholdBasis),
		headroom:  approx(amountRange(s.Resource, s.HeadroomLow, s.Headroom), n.Basis),
	}
}

// nearestLine returns the signal that sets a node's headroom.
func nearestLine(n *report.Node) signalLine {
	g, signal := n.Focus(), n.Limiting()
	switch {
	case limitedByKernel(g):
		left := approx(size(g.Left), report.Estimated)
		if g.NoThreshold && size(g.Left) == size(n.Memory.AvailableBytes) {
			return signalLine{wholeNode, approx(size(g.Left), n.UsageBasis), "none", left}
		}
		return signalLine{oomKiller, left, "none", left}
	case g.NoThreshold:
		return signalLine{none, approx(amount(g.Name, g.Left), n.UsageBasis), "none", none}
	case signal == nil && isMemory(n.Resource):
		return wholeNodeLine(n)
	case signal == nil:
		return signalLine{missingValue(n), missingValue(n), missingValue(n), missingValue(n)}
	}
	line := lineOf(n, signal)
	line.headroom = approx(amountRange(g.Name, g.HeadroomLow, g.Headroom), n.Basis)
	return line
}

// wholeNodeLine returns memory.available against its hard threshold.
func wholeNodeLine(n *report.Node) signalLine {
	if i := slices.IndexFunc(n.Signals, func(s report.Signal) bool { return s.Name == "memory.available" && s.Kind == report.Hard }); i >= 0 {
		return lineOf(n, &n.Signals[i])
	}
	line := signalLine{wholeNodeName(n), approx(size(n.Memory.AvailableBytes), n.UsageBasis), approx(size(n.Memory.EvictionHardBytes), n.ThresholdBasis), missingValue(n)}
	switch hard := n.Memory.EvictionHardBytes; {
	case n.NotApplicable != "":
		return signalLine{none, none, none, none}
	case hard != nil && *hard == 0:
		line.threshold = "none"
	}
	return line
}

// signalLines returns the nearest signal first. The signal on which the kubelet evicts and memory.available follow, if they are others.
func signalLines(n *report.Node) []signalLine {
	lines := []signalLine{nearestLine(n)}
	add := func(line signalLine) {
		if !slices.ContainsFunc(lines, func(other signalLine) bool { return other.name == line.name }) {
			lines = append(lines, line)
		}
	}
	if signal := n.Acting(); signal != nil && (lines[0].name == oomKiller || n.Focus().State == report.Evicting) {
		add(lineOf(n, signal))
	}
	if isMemory(n.Resource) {
		add(wholeNodeLine(n))
	}
	return lines
}

// nodeLine is one of a node's lines in the table for a terminal.
type nodeLine struct {
	*report.Node
	signalLine
	state   string
	isFirst bool
}

// signalTable has a row of one or more lines for each node. On a narrow terminal, the pod that is evicted first gets a line of its own.
func (p *page) signalTable(nodes []report.Node) Table {
	const leastWidthForPod, leastWidthForBar, longestState, barWidth = 96, 130, 12, 16
	var lines []nodeLine
	for i := range nodes {
		n := &nodes[i]
		states, signals := []string{StateOf(n)}, signalLines(n)
		if len(states[0]) > longestState && p.Width < leastWidthForBar {
			states = stateAndConditions(n)
		}
		for j := range max(len(states), len(signals)) {
			lines = append(lines, nodeLine{Node: n, signalLine: itemAt(signals, j), state: itemAt(states, j), isFirst: j == 0})
		}
	}
	once := func(text func(*report.Node) string) func(*nodeLine) string {
		return func(l *nodeLine) string { return onlyIf(l.isFirst, text(l.Node)) }
	}
	stateColour := func(l *nodeLine) tint { return nodeTint(l.Node) }
	columns := []column[nodeLine]{
		col("NAME", once(func(n *report.Node) string { return n.Metadata.Name })),
		col("STATE", func(l *nodeLine) string { return l.state }).tinted(stateColour),
		col("SIGNAL", func(l *nodeLine) string { return l.name }),
		number("AVAILABLE", func(l *nodeLine) string { return l.available }),
		number("THRESHOLD", func(l *nodeLine) string { return l.threshold }),
		number("HEADROOM", func(l *nodeLine) string { return l.headroom }).tinted(func(l *nodeLine) tint {
			return tint(onlyIf(l.isFirst, string(headroomTint(l.Node))))
		}),
	}
	if p.Width >= leastWidthForBar {
		columns = append(columns, col("USAGE", once(func(n *report.Node) string { return nodeBar(n, barWidth) })).tinted(stateColour).optional(1))
	}
	if p.Width >= leastWidthForPod {
		columns = append(columns, col("EVICTED-FIRST", once(evictedFirst)))
	}
	columns = append(columns, labelColumns(p, func(l *nodeLine) report.Metadata {
		if l.isFirst {
			return l.Metadata
		}
		return report.Metadata{}
	})...)

	byLine := tableOf(p, columns, lines)
	byNode := Table{Header: byLine.Header}
	for i, line := range lines {
		if line.isFirst {
			byNode.Rows = append(byNode.Rows, nil)
		}
		row := &byNode.Rows[len(byNode.Rows)-1]
		*row = append(*row, byLine.Rows[i]...)
		isLast := i+1 == len(lines) || lines[i+1].isFirst
		if isLast && p.Width < leastWidthForPod && needsAttention(line.Node) && line.FirstToGo != nil {
			*row = append(*row, "  "+Plain(p.names.shortenToFit("Evicted first: "+evictedFirst(line.Node), p.Width-2)))
		}
	}
	return byNode
}

// itemAt returns the zero value for an index past the end.
func itemAt[Item any](items []Item, index int) (item Item) {
	if index < len(items) {
		return items[index]
	}
	return item
}

// explainSignals gives the kubelet's names for the memory signals of some nodes.
func explainSignals(nodes []report.Node) string {
	if len(nodes) == 0 || !isMemory(nodes[0].Resource) {
		return ""
	}
	shows := func(name string) bool {
		return slices.ContainsFunc(nodes, func(n report.Node) bool {
			return slices.ContainsFunc(signalLines(&n), func(line signalLine) bool { return line.name == name })
		})
	}
	return sentences("SIGNAL: node is memory.available.",
		onlyIf(shows(podsCgroup), "pods-cgroup is allocatableMemory.available."),
		onlyIf(shows(wholeNode+softSuffix), "node-soft is memory.available against the soft threshold."),
		onlyIf(shows(commit), "commit is memory.available on Windows, which counts commit memory."),
		onlyIf(shows(oomKiller), "oom-killer is the memory left until the kernel kills a process."))
}

// limitedByKernel reports whether the node would run out of memory before it reaches an eviction threshold.
func limitedByKernel(g report.Gauge) bool {
	if !isMemory(g.Name) || g.Left == nil {
		return false
	}
	return g.NoThreshold || *g.Left < *cmp.Or(g.HeadroomLow, g.Headroom)
}

// amountRange writes a range for a table, as in "90Mi..200Mi".
func amountRange(resource string, low, high *int64) string {
	return joinRange(resource, low, "..", high)
}

// joinRange writes only the high end if there is no low end, or if both ends round to the same text.
func joinRange(resource string, low *int64, separator string, high *int64) string {
	if low == nil || amount(resource, low) == amount(resource, high) {
		return amount(resource, high)
	}
	return amount(resource, low) + separator + amount(resource, high)
}

// otherShortages returns the resources that are tight or evicting, except the one that was chosen with --resource.
func otherShortages(n *report.Node) []report.Gauge {
	var short []report.Gauge
	for _, g := range n.Resources {
		if g.Name != n.Resource && g.Short() {
			short = append(short, g)
		}
	}
	return short
}
