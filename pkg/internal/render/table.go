package render

import (
	"bytes"
	"path"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// column is one column of a table of Rows.
type column[Row any] struct {
	header string
	text   func(*Row) string
	// tint may be nil.
	tint func(*Row) tint
}

func col[Row any](header string, text func(*Row) string) column[Row] {
	return column[Row]{header: header, text: text}
}

func (c column[Row]) tinted(t func(*Row) tint) column[Row] {
	c.tint = t
	return c
}

// labelColumns are the columns of -L, headed as kubectl heads them.
func labelColumns[Row any](p *page, metadata func(*Row) report.Metadata) []column[Row] {
	var columns []column[Row]
	for _, label := range p.labels {
		columns = append(columns, col(strings.ToUpper(path.Base(label)), func(row *Row) string { return metadata(row).Labels[label] }))
	}
	return columns
}

// table writes rows in kubectl's style: no borders, and three spaces between columns.
func table[Row any](p *page, columns []column[Row], rows []Row) {
	cells := make([][]string, 0, len(rows)+1)
	if !p.noHeaders {
		header := make([]string, len(columns))
		for i, c := range columns {
			header[i] = p.paint(bold, c.header)
		}
		cells = append(cells, header)
	}
	for r := range rows {
		line := make([]string, len(columns))
		for i, c := range columns {
			t := plain
			if c.tint != nil {
				t = c.tint(&rows[r])
			}
			line[i] = p.paint(t, c.text(&rows[r]))
		}
		cells = append(cells, line)
	}
	p.align(cells)
}

func (p *page) align(cells [][]string) {
	var aligned bytes.Buffer
	writer := tablewriter.NewTable(&aligned,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "   ", Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithTrimSpace(tw.Off),
	)
	// Neither call can fail: the cells are strings and the writer is a buffer.
	_ = writer.Bulk(cells)
	_ = writer.Render()
	for line := range bytes.Lines(aligned.Bytes()) {
		p.Write(bytes.TrimRight(line, " \n"))
		p.blank()
	}
}
