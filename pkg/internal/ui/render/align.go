package render

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// gap is the space between two columns, as in kubectl's tables.
const gap = "   "

// maxTablewriterRows is the longest table that tablewriter aligns. tablewriter takes 25 to 40 times as long
// as padding with spaces does (see BenchmarkAlign).
const maxTablewriterRows = 500

// columnFormat says where the cells of a table go on a line. No cell may be wider than its column.
type columnFormat struct {
	widths []int
	gap    string
	// right says which columns are aligned on the right. It may be nil.
	right []bool
}

func (f columnFormat) isRight(column int) bool { return f.right != nil && f.right[column] }

// align returns one line for each row. Every table is printed through it.
// Long tables and the live view, which is drawn again on each key press, get the same lines from padRows.
func (p *page) align(rows [][]cell, format columnFormat) []string {
	if p.live || len(rows) > maxTablewriterRows {
		return p.padRows(rows, format)
	}
	return p.tablewriterRows(rows, format)
}

func (p *page) tablewriterRows(rows [][]cell, format columnFormat) (lines []string) {
	widths := tw.NewMapper[int, int]()
	alignment := tw.MakeAlign(len(format.widths), tw.AlignLeft)
	for i, width := range format.widths {
		widths[i] = width
		if format.isRight(i) {
			alignment[i] = tw.AlignRight
		}
	}
	var out strings.Builder
	writer := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbolCustom("kubectl").WithColumn(format.gap),
			Settings: tw.Settings{Separators: tw.Separators{BetweenColumns: tw.On, BetweenRows: tw.Off}, Lines: tw.LinesNone},
		})),
		tablewriter.WithColumnWidths(widths),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignment}),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
	)
	// Append and Render cannot fail, because the cells are strings and the output is in memory.
	for _, row := range rows {
		painted := make([]string, len(row))
		for i, c := range row {
			painted[i] = p.paint(c.tint, c.text)
		}
		_ = writer.Append(painted)
	}
	_ = writer.Render()
	for line := range strings.Lines(out.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

func (p *page) padRows(rows [][]cell, format columnFormat) []string {
	lines := make([]string, len(rows))
	for r, row := range rows {
		var line strings.Builder
		for i, c := range row {
			text, padding := p.paint(c.tint, c.text), strings.Repeat(" ", max(format.widths[i]-c.width, 0))
			if format.isRight(i) {
				text, padding = padding, text
			}
			line.WriteString(text)
			line.WriteString(padding)
			line.WriteString(format.gap)
		}
		lines[r] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// widestCells returns the width of the widest cell in each column.
func widestCells(rows [][]cell) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			widths[i] = max(widths[i], row[i].width)
		}
	}
	return widths
}

// displayWidth is the number of terminal columns that a text takes. Colour codes take none.
func displayWidth(text string) int {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return twwidth.Width(text)
		}
	}
	return len(text)
}
