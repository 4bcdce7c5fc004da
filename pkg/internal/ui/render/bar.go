package render

import (
	"fmt"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	barWidth  = 72
	freeGlyph = "·"
)

// partStyle gives each part of the usage its own character, so that the bar can be read without colour.
func partStyle(name string) (glyph string, t tint) {
	switch name {
	case "kubelet":
		return "▓", cyan
	case "runtime":
		return "▒", cyan
	case "system":
		return "░", cyan
	}
	return "█", blue
}

// usage shows what uses the node's memory.
func (p *page) usage(n *report.Node) {
	m := &n.Memory
	if m.UsageBytes == nil || m.CapacityBytes == nil {
		return
	}
	p.blank()
	if p.Terminal {
		p.bar(n)
	}
	var legend []string
	entry := func(glyph string, t tint, name string, bytes int64) {
		text := name + " " + approx(units.Bytes(bytes), n.UsageBasis)
		if p.Terminal {
			text = p.paint(t, glyph) + " " + text
		}
		legend = append(legend, text+gap)
	}
	for _, part := range m.Parts {
		glyph, t := partStyle(part.Name)
		entry(glyph, t, part.Name, part.Bytes)
	}
	entry(freeGlyph, faint, "unused", *m.UnusedBytes)
	p.flow("  ", legend)
	if m.TopPercent != nil {
		p.field("Top", fmt.Sprintf("kubectl top shows %d%%: it divides the whole node's usage by allocatable, not by capacity",
			*m.TopPercent))
	}
	p.nodeKernel(m)
}

// bar draws the node's capacity, filled by its usage. A line marks the usage at which evictions start.
func (p *page) bar(n *report.Node) {
	m := &n.Memory
	width := min(barWidth, p.proseWidth()-4)
	position := func(bytes int64) int {
		return min(max(int(float64(bytes)/float64(*m.CapacityBytes)*float64(width)+0.5), 0), width)
	}
	var cells []string
	var filled int64
	for _, part := range m.Parts {
		glyph, t := partStyle(part.Name)
		filled += part.Bytes
		for len(cells) < position(filled) {
			cells = append(cells, p.paint(t, glyph))
		}
	}
	for len(cells) < width {
		cells = append(cells, p.paint(faint, freeGlyph))
	}

	if m.EvictsAtBytes != nil {
		line := min(position(*m.EvictsAtBytes), width-1)
		cells[line] = p.paint(red, "┃")
		label := "eviction at " + approx(units.Bytes(*m.EvictsAtBytes), n.Basis)
		if line > len(label) {
			fmt.Fprintf(p, "  %*s%s\n", line-len(label)-1, "", p.paint(red, label+" ┓"))
		} else {
			fmt.Fprintf(p, "  %*s%s\n", line, "", p.paint(red, "┏ "+label))
		}
	}
	fmt.Fprintf(p, "  %s\n", strings.Join(cells, ""))
}
