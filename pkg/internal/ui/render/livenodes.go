package render

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// oneLineWidth is the narrowest screen on which each node takes only one line.
	oneLineWidth        = 150
	evictsSoonCondition = "EvictsSoon"
)

// Nodes draws the node list of the live view. On a narrow screen, a node's conditions and pod names go on a second line.
func (c Canvas) Nodes(rows Rows[report.Node]) Table {
	p := c.page()
	hasTrend := rows.Shown[0].Trend != nil
	oneLine := c.Width >= oneLineWidth
	state := col("STATE", LiveState)
	if !oneLine {
		state.text = func(n *report.Node) string { return liveStateAndConditions(n)[0] }
	}
	barWidth := min(max(c.Width/7, 8), 24)
	if oneLine && hasTrend {
		barWidth = min(c.Width/12, 24)
	}
	columns := []column[report.Node]{
		col("NODE", func(n *report.Node) string { return n.Metadata.Name }).tinted(rows.highlight),
		state.tinted(liveTint),
		col("HEADROOM", headroom).tinted(func(n *report.Node) tint { return stateTint(n.Focus().State) }),
		col("USED", func(n *report.Node) string { return smallBar(n, barWidth) }).tinted(liveTint),
	}
	if hasTrend {
		// The padded headers reserve the full width, so that the layout does not change when values appear.
		columns = append(columns,
			col("TREND     ", sparkline).optional(1),
			col("RATE       ", rate).optional(2),
			col("TIME-LEFT", timeLeft).tinted(timeLeftTint))
	} else {
		columns = append(columns, col("LIMITED-BY", limitedBy).optional(1))
	}
	if oneLine && hasTrend {
		columns = append(columns, col("GROWING", fastestGrowingPod))
	}
	if oneLine {
		return liveTable(p, append(columns, col("FIRST-TO-GO", evictedFirst)), rows)
	}
	table := liveTable(p, columns, rows)
	for i, node := range rows.Shown {
		table.Rows[i] = append(table.Rows[i], c.secondLine(node)...)
	}
	return table
}

func evictsSoon(n *report.Node) bool {
	return n.Trend != nil && n.Trend.Imminent && n.State != report.Evicting
}

func liveStateAndConditions(n *report.Node) []string {
	all := stateAndConditions(n)
	switch {
	case evictsSoon(n) && n.Focus().NoThreshold:
		return slices.Insert(all, 1, "RunsOutSoon")
	case evictsSoon(n):
		return slices.Insert(all, 1, evictsSoonCondition)
	}
	return all
}

// LiveState returns a node's state and conditions, as the live view shows them.
func LiveState(n *report.Node) string { return strings.Join(liveStateAndConditions(n), ",") }

func liveTint(n *report.Node) tint {
	if evictsSoon(n) {
		return red
	}
	return nodeTint(n)
}

// secondLine shows a node's conditions, its fastest-growing pod and the pod that is evicted first. It wraps if they do not fit.
func (c Canvas) secondLine(n *report.Node) []string {
	const indent = "  "
	p := c.page()
	var pieces []string
	conditions := strings.Join(liveStateAndConditions(n)[1:], ",")
	if conditions != "" {
		pieces = append(pieces, p.paint(liveTint(n), conditions)+gap)
	}
	width := c.Width - len(indent)
	if fastestGrowingPod(n) != none {
		half := (width - len(gap)) / 2
		// The growing pod shares a line with the conditions. If there are none, it shares one with the pod that is evicted first.
		growingWidth := max(width-len(conditions)-len(gap), half)
		if conditions == "" {
			growingWidth, width = half, half
		}
		pieces = append(pieces, p.paint(yellow, c.Shorten("growing "+fastestGrowingPod(n), growingWidth))+gap)
	}
	if evictedFirst(n) != none {
		pieces = append(pieces, p.paint(faint, c.Shorten("first to go "+evictedFirst(n), width)))
	}
	if pieces != nil {
		p.flow(indent, pieces)
	}
	return p.lines()
}

// smallBar draws the node's capacity, filled by its usage, with a line where evictions start.
func smallBar(n *report.Node, width int) string {
	capacity, used, line := barValues(n)
	if used == nil || capacity <= 0 {
		return missingValue(n)
	}
	position := func(amount int64) int {
		return min(max(int(float64(amount)/float64(capacity)*float64(width)), 0), width)
	}
	filled := position(*used)
	cells := slices.Repeat([]string{freeGlyph}, width)
	for i := range filled {
		cells[i] = "█"
	}
	if line != nil {
		cells[min(position(*line), width-1)] = "┃"
	}
	return strings.Join(cells, "")
}

// barValues returns the node's capacity, its usage, and the usage at which evictions start.
func barValues(n *report.Node) (capacity int64, used, line *int64) {
	if m := &n.Memory; isMemory(n.Resource) && m.CapacityBytes != nil {
		return *m.CapacityBytes, m.UsageBytes, m.EvictsAtBytes
	}
	g := n.Focus()
	if g.Available == nil {
		return 0, nil, nil
	}
	used = new(g.Capacity - *g.Available)
	if g.Headroom != nil {
		line = new(*used + *g.Headroom)
	}
	return g.Capacity, used, line
}

// Tally counts the nodes by state.
func (c Canvas) Tally(tally report.Tally) string {
	tally.Worst = c.Shorten(tally.Worst, preferredNameWidth)
	return c.page().stateCounts(tally)
}

// NodeSummary returns the lines above a node's eviction order. On a short screen it leaves out the usage bar.
func (c Canvas) NodeSummary(n *report.Node) []string {
	p := c.page()
	if n.KubeletError != "" && n.State != report.Unknown {
		p.say(magenta, kubeletHeadline(n))
	}
	p.say(liveTint(n), nodeHeadline(n, "It"))
	if conditions := liveStateAndConditions(n)[1:]; len(conditions) > 0 {
		p.field("Status", strings.Join(conditions, ", "))
	}
	p.field("Trend", c.Shorten(describeTrend(n), p.proseWidth()-labelWidth))
	if m := &n.Memory; isMemory(n.Resource) && m.UsageBytes != nil && m.CapacityBytes != nil && c.Height >= 20 {
		p.bar(n)
	}
	return p.lines()
}
