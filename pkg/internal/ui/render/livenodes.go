package render

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// oneLineWidth is the narrowest screen on which a node's figures and its two pods share a line.
	oneLineWidth = 150
	soonMark     = "EvictsSoon"
)

// Nodes lays out the live list. On a narrow screen each node's marks and pods go under its figures.
func (c Canvas) Nodes(rows Rows[report.Node]) Table {
	p := c.page()
	watched := rows.Shown[0].Trend != nil
	oneLine := c.Width >= oneLineWidth
	state := col("STATE", LiveState)
	if !oneLine {
		state.text = func(n *report.Node) string { return stateAndMarks(n)[0] }
	}
	barWidth := min(max(c.Width/7, 8), 24)
	if oneLine && watched {
		barWidth = min(c.Width/12, 24)
	}
	columns := []column[report.Node]{
		col("NODE", func(n *report.Node) string { return n.Metadata.Name }).tinted(rows.highlight),
		state.tinted(liveTint),
		col("HEADROOM", headroom).tinted(func(n *report.Node) tint { return stateTint(n.Focus().State) }),
		col("USED", func(n *report.Node) string { return smallBar(n, barWidth) }).tinted(liveTint),
	}
	if watched {
		// The headers hold the room, so that no column comes and goes with its figures.
		columns = append(columns,
			col("TREND     ", sparkline).spared(1),
			col("RATE       ", rate).spared(2),
			col("TIME-LEFT", timeLeft).tinted(timeLeftTint))
	} else {
		columns = append(columns, col("LIMITED-BY", limitedBy).spared(1))
	}
	if oneLine && watched {
		columns = append(columns, col("GROWING", fastest))
	}
	if oneLine {
		return liveTable(p, append(columns, col("FIRST-TO-GO", firstToGo)), rows)
	}
	table := liveTable(p, columns, rows)
	for i, node := range rows.Shown {
		table.Rows[i] = append(table.Rows[i], c.underNode(node)...)
	}
	return table
}

func evictsSoon(n *report.Node) bool {
	return n.Trend != nil && n.Trend.Imminent && n.State != report.Evicting
}

func stateAndMarks(n *report.Node) []string {
	all := stateAndConditions(n)
	switch {
	case evictsSoon(n) && n.Focus().NoThreshold:
		return slices.Insert(all, 1, "RunsOutSoon")
	case evictsSoon(n):
		return slices.Insert(all, 1, soonMark)
	}
	return all
}

// LiveState is a node's state with its marks, as the live view shows them.
func LiveState(n *report.Node) string { return strings.Join(stateAndMarks(n), ",") }

func liveTint(n *report.Node) tint {
	if evictsSoon(n) {
		return red
	}
	return nodeTint(n)
}

func (c Canvas) underNode(n *report.Node) []string {
	const indent = "  "
	p := c.page()
	var pieces []string
	marks := strings.Join(stateAndMarks(n)[1:], ",")
	if marks != "" {
		pieces = append(pieces, p.paint(liveTint(n), marks)+gap)
	}
	room := c.Width - len(indent)
	if fastest(n) != none {
		half := (room - len(gap)) / 2
		// The grower shares a line with the marks or, where there are none, with the first to go.
		share := max(room-len(marks)-len(gap), half)
		if marks == "" {
			share, room = half, half
		}
		pieces = append(pieces, p.paint(yellow, c.Shorten("growing "+fastest(n), share))+gap)
	}
	if firstToGo(n) != none {
		pieces = append(pieces, p.paint(faint, c.Shorten("first to go "+firstToGo(n), room)))
	}
	if pieces != nil {
		p.flow(indent, pieces)
	}
	return p.lines()
}

// smallBar draws the node's capacity, filled by its usage, with a line where evictions start.
func smallBar(n *report.Node, width int) string {
	capacity, used, line := fillOf(n)
	if used == nil || capacity <= 0 {
		return absent(n)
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

func fillOf(n *report.Node) (capacity int64, used, line *int64) {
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
	return c.page().tally(tally)
}

// NodeSummary is what stands over a node's queue. It leaves the queue most of a short screen.
func (c Canvas) NodeSummary(n *report.Node) []string {
	p := c.page()
	if n.KubeletError != "" && n.State != report.Unknown {
		p.say(magenta, kubeletHeadline(n))
	}
	p.say(liveTint(n), nodeHeadline(n, "It"))
	if marks := stateAndMarks(n)[1:]; len(marks) > 0 {
		p.field("Status", strings.Join(marks, ", "))
	}
	p.field("Trend", c.Shorten(describeTrend(n), p.proseWidth()-labelWidth))
	if m := &n.Memory; isMemory(n.Resource) && m.UsageBytes != nil && m.CapacityBytes != nil && c.Height >= 20 {
		p.bar(n)
	}
	return p.lines()
}
