package render

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// bar draws a capacity that is filled by a usage, with a line at the usage at which evictions start. line may be nil.
func bar(capacity, used int64, line *int64, width int) string {
	position := func(amount int64) int {
		return min(max(int(float64(amount)/float64(capacity)*float64(width)), 0), width)
	}
	cells := slices.Repeat([]string{"·"}, width)
	for i := range position(used) {
		cells[i] = "█"
	}
	if line != nil {
		cells[min(position(*line), width-1)] = "┃"
	}
	return strings.Join(cells, "")
}

// nodeBar draws the resource in question of a whole node.
func nodeBar(n *report.Node, width int) string {
	m, g := &n.Memory, n.Focus()
	switch {
	case isMemory(n.Resource) && m.CapacityBytes != nil && *m.CapacityBytes > 0 && m.UsageBytes != nil:
		return bar(*m.CapacityBytes, *m.UsageBytes, m.EvictsAtBytes, width)
	case g.Available == nil || g.Capacity <= 0:
		return missingValue(n)
	case g.Headroom == nil:
		return bar(g.Capacity, g.Capacity-*g.Available, nil, width)
	}
	return bar(g.Capacity, g.Capacity-*g.Available, new(g.Capacity-*g.Available+*g.Headroom), width)
}

func signalBar(s *report.Signal, width int) string {
	switch {
	case s.Capacity <= 0 || s.Available == nil:
		return unknown
	case s.Threshold == nil:
		return bar(s.Capacity, s.Capacity-*s.Available, nil, width)
	}
	return bar(s.Capacity, s.Capacity-*s.Available, new(s.Capacity-*s.Threshold), width)
}
