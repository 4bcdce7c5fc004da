package render

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// oneLineWidth is the narrowest screen on which each node takes only one line.
const oneLineWidth = 150

// Nodes draws the node list of the live view. On a narrow screen, a node's conditions and pod names go on a second line.
func (c Canvas) Nodes(rows Rows[report.Node]) Table {
	p := c.page()
	hasTrend := rows.Shown[0].Trend != nil
	oneLine := c.Width >= oneLineWidth
	state := col("STATE", StateOf)
	if !oneLine {
		state.text = func(n *report.Node) string { return stateAndConditions(n)[0] }
	}
	barWidth := min(max(c.Width/10, 8), 24)
	columns := []column[report.Node]{
		col("NODE", func(n *report.Node) string { return n.Metadata.Name }).tinted(rows.highlight),
		state.tinted(nodeTint),
	}
	columns = append(columns, nearestSignalColumns(4)...)
	columns = append(columns, col("USAGE", func(n *report.Node) string { return nodeBar(n, barWidth) }).tinted(nodeTint).optional(2))
	if hasTrend {
		// The padded headers reserve the full width, so that the layout does not change when values appear.
		columns = append(columns,
			col("TREND     ", sparkline).optional(1),
			number("       RATE", rate).optional(3),
			number("TIME-LEFT", timeLeft).tinted(timeLeftTint))
	}
	if oneLine && hasTrend {
		columns = append(columns, col("GROWING", fastestGrowingPod))
	}
	if oneLine {
		return liveTable(p, append(columns, col("EVICTED-FIRST", evictedFirst)), rows)
	}
	table := liveTable(p, columns, rows)
	for i, node := range rows.Shown {
		table.Rows[i] = append(table.Rows[i], c.secondLine(node)...)
	}
	return table
}

// secondLine shows a node's conditions, its fastest-growing pod and the pod that is evicted first. It wraps if they do not fit.
func (c Canvas) secondLine(n *report.Node) []string {
	const indent = "  "
	p := c.page()
	var pieces []string
	conditions := strings.Join(stateAndConditions(n)[1:], ",")
	if conditions != "" {
		pieces = append(pieces, p.paint(nodeTint(n), conditions)+gap)
	}
	width := c.Width - len(indent)
	if fastestGrowingPod(n) != none {
		half := (width - len(gap)) / 2
		// The growing pod shares a line with the conditions. If there are none, it shares one with the pod that is evicted first.
		growingWidth := max(width-len(conditions)-len(gap), half)
		if conditions == "" {
			growingWidth, width = half, half
		}
		pieces = append(pieces, p.paint(yellow, c.Shorten("Growing: "+fastestGrowingPod(n), growingWidth))+gap)
	}
	if evictedFirst(n) != none {
		pieces = append(pieces, p.paint(faint, c.Shorten("Evicted first: "+evictedFirst(n), width)))
	}
	if pieces != nil {
		p.flow(indent, pieces)
	}
	return p.lines()
}

// Tally counts the nodes by state.
func (c Canvas) Tally(tally report.Tally) string { return c.page().stateCounts(tally) }

// NodeSummary returns the lines above a node's eviction order. On a short screen it leaves out the signals.
func (c Canvas) NodeSummary(n *report.Node) []string {
	const leastHeightForSignals = 24
	p := c.page()
	summary := stateFields(n)
	summary.add("Conditions", strings.Join(stateAndConditions(n)[1:], ", "))
	p.describe(summary)
	if c.Height >= leastHeightForSignals {
		p.signals(n)
	}
	return p.lines()
}
