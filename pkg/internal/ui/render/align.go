package render

import (
	"bytes"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const gap = "   "

// longTable is where tablewriter, which allocates about 12kB a row, gives way to plain padding.
const longTable = 500

func (p *page) align(cells [][]string) {
	if len(cells) > longTable {
		p.pad(cells)
		return
	}
	var aligned bytes.Buffer
	writer := tablewriter.NewTable(&aligned,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: gap, Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithTrimSpace(tw.Off),
	)
	// Neither call can fail: the cells are strings and the writer is a buffer.
	_ = writer.Bulk(cells)
	_ = writer.Render()
	for line := range strings.Lines(aligned.String()) {
		// tablewriter pads the last column too, and resets the colour again after the padding.
		p.endLine(strings.ReplaceAll(line, " "+reset, " "))
	}
}

func (p *page) pad(cells [][]string) {
	widths := columnWidths(cells)
	for _, row := range cells {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell)
			line.WriteString(strings.Repeat(" ", widths[i]-displayWidth(cell)))
		}
		p.endLine(line.String())
	}
}

func (p *page) endLine(line string) {
	p.WriteString(strings.TrimRight(line, " \n"))
	p.blank()
}

// columnWidths includes the gap after each column.
func columnWidths(cells [][]string) []int {
	widths := make([]int, len(cells[0]))
	for _, row := range cells {
		for i, cell := range row {
			widths[i] = max(widths[i], displayWidth(cell)+len(gap))
		}
	}
	return widths
}

func displayWidth(cell string) int {
	if !strings.ContainsFunc(cell, func(r rune) bool { return r < ' ' || r > '~' }) {
		return len(cell)
	}
	return twwidth.Width(cell)
}
