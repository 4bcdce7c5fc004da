package render

import (
	"fmt"
	"io"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// BenchmarkNodesTable prints `nodes` for 5,000 nodes.
func BenchmarkNodesTable(b *testing.B) {
	list := &report.NodeList{}
	var nodes []string
	var pods []report.Ref
	for i := range 5000 {
		node := halfFull()
		node.Metadata.Name = fmt.Sprintf("ip-10-0-%d-%d.eu-central-1.compute.internal", i/250, i%250)
		node.FirstToGo = &report.Ref{Namespace: "shop", Name: fmt.Sprintf("checkout-api-payments-6bddfcdcf6-%05d", i)}
		node.Resources[0].Headroom = new(int64(i) << 20)
		node.Resources[0].Left = new(int64(i+100) << 20)
		list.Items = append(list.Items, node)
		nodes, pods = append(nodes, node.Metadata.Name), append(pods, *node.FirstToGo)
	}
	for name, screen := range map[string]Screen{"pipe": {}, "wide": {Color: true, Width: 200}, "narrow": {Color: true, Width: 80}} {
		b.Run(name, func(b *testing.B) {
			printer := Printer{Out: io.Discard, Err: io.Discard, OutScreen: screen, Names: NewNames(nodes, true, pods)}
			for b.Loop() {
				if err := printer.Nodes(list); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkAlign compares tablewriter with plain padding, on one screen of rows and on 5,000 rows.
func BenchmarkAlign(b *testing.B) {
	p := &page{Screen: Screen{Color: true}}
	for _, count := range []int{50, 5000} {
		rows := make([][]cell, count)
		for i := range rows {
			for column, t := range []tint{plain, green, green, plain, plain, plain, plain} {
				rows[i] = append(rows[i], newCell(fmt.Sprint("cell-", column*i), t))
			}
		}
		for name, align := range map[string]func([][]cell, columnFormat) []string{"tablewriter": p.tablewriterRows, "padding": p.padRows} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				for b.Loop() {
					align(rows, columnFormat{widths: widestCells(rows), gap: gap})
				}
			})
		}
	}
}
