package render

import (
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// allocatableSum shows how the node's allocatable memory is computed from its capacity.
func (p *page) allocatableSum(m *report.NodeMemory) {
	if m.CapacityBytes == nil {
		return
	}
	terms := []term{{"  capacity", m.CapacityBytes}}
	switch {
	case m.KubeReservedBytes != nil:
		terms = append(terms,
			term{"- kubeReserved", m.KubeReservedBytes},
			term{"- systemReserved", m.SystemReservedBytes},
			term{"- eviction-hard", m.EvictionHardBytes})
		if m.UnexplainedBytes != 0 {
			terms = append(terms, term{"- not in configz", &m.UnexplainedBytes})
		}
	case m.EvictionHardBytes != nil:
		terms = append(terms,
			term{"- reserved (the rest)", &m.UnexplainedBytes},
			term{"- eviction-hard (not read)", m.EvictionHardBytes})
	default:
		terms = append(terms, term{"- reserved and eviction-hard", &m.UnexplainedBytes})
	}
	terms = append(terms, term{"- hugepages", m.HugepagesBytes}, term{"= allocatable", m.AllocatableBytes})
	p.sum(terms)
	if m.Formula != "" {
		p.field("Formula", m.Formula+" gives this reservation to the Ki; 'kubectl headroom size' shows how")
	}
}

// term is a size with a label, such as one line of a sum.
type term struct {
	label string
	bytes *int64
}

// sum writes one term on each line. It uses Ki, as `kubectl describe` does, or bytes if a term is not a whole number of Ki.
func (p *page) sum(terms []term) {
	unit, suffix := units.Ki, "Ki"
	for _, t := range terms {
		if *t.bytes%units.Ki != 0 {
			unit, suffix = 1, " bytes"
		}
	}
	var rows [][]cell
	for _, t := range terms {
		exact := fmt.Sprint(*t.bytes/unit, suffix)
		rows = append(rows, []cell{newCell("  "+t.label, plain), newCell(exact, plain), newCell(size(t.bytes), plain)})
	}
	widths := widestCells(rows)
	widths[1], widths[2] = max(widths[1], 13+len(suffix)), max(widths[2], 8)
	p.blank()
	p.writeLines(p.align(rows, columnFormat{widths: widths, gap: " ", numbers: true}))
}
