package render

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	barWidth  = 72
	freeGlyph = "·"
)

// partStyle gives each part its own glyph, so that the bar reads without colour too.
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

// usage shows where the node's memory is.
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
		text := name + " " + approx(units.Bytes(bytes), sourceBasis(n.Sample))
		if p.Terminal {
			text = p.paint(t, glyph) + " " + text
		}
		legend = append(legend, text)
	}
	for _, part := range m.Parts {
		glyph, t := partStyle(part.Name)
		entry(glyph, t, part.Name, part.Bytes)
	}
	entry(freeGlyph, faint, "unused", max(*m.CapacityBytes-*m.UsageBytes, 0))
	fmt.Fprintf(p, "  %s\n", strings.Join(legend, "   "))
	if *m.AllocatableBytes > 0 {
		p.field("Top", fmt.Sprintf("kubectl top shows %.0f%%: it divides the whole node's usage by allocatable, not by capacity",
			math.Floor(100*float64(*m.UsageBytes)/float64(*m.AllocatableBytes))))
	}
}

// bar draws the node's capacity, filled by its usage, with a line where growing pods start evictions.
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
		for filled += part.Bytes; len(cells) < position(filled); {
			cells = append(cells, p.paint(t, glyph))
		}
	}
	for len(cells) < width {
		cells = append(cells, p.paint(faint, freeGlyph))
	}

	if room := cmp.Or(n.HeadroomLowBytes, n.HeadroomBytes); room != nil && !m.CommitMemory {
		line := min(position(*m.UsageBytes+*room), width-1)
		cells[line] = p.paint(red, "┃")
		label := "eviction at " + approx(units.Bytes(*m.UsageBytes+*room), n.Basis)
		if line > len(label) {
			fmt.Fprintf(p, "  %*s%s\n", line-len(label)-1, "", p.paint(red, label+" ┓"))
		} else {
			fmt.Fprintf(p, "  %*s%s\n", line, "", p.paint(red, "┏ "+label))
		}
	}
	fmt.Fprintf(p, "  %s\n", strings.Join(cells, ""))
}
