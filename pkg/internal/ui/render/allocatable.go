package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// term is a size with a label, as one part of a sum.
type term struct {
	label string
	bytes *int64
}

// equation writes a total as its terms, joined by an operator. It leaves out the terms that are zero. The first term takes up the error
// of rounding, so that the numbers add up. -o wide gives exact values.
func (p *page) equation(total int64, operator string, terms []term) string {
	format, round := units.Bytes, units.NearestMi
	if p.wide {
		format, round = exactKi, func(bytes int64) int64 { return bytes }
	}
	first, parts := round(total), []string{""}
	for _, t := range terms[1:] {
		if t.bytes == nil || round(*t.bytes) == 0 {
			continue
		}
		if operator == "-" {
			first += round(*t.bytes)
		} else {
			first -= round(*t.bytes)
		}
		parts = append(parts, format(round(*t.bytes))+" "+t.label)
	}
	parts[0] = format(first) + " " + terms[0].label
	return format(round(total)) + " = " + strings.Join(parts, " "+operator+" ")
}

// exactKi uses Ki, as `kubectl describe` does, or bytes for a size that is not a whole number of Ki.
func exactKi(bytes int64) string {
	if bytes%units.Ki == 0 {
		return fmt.Sprint(bytes/units.Ki, "Ki")
	}
	return strconv.FormatInt(bytes, 10)
}

// allocatableSum shows how the node's allocatable memory is computed from its capacity.
func (p *page) allocatableSum(m *report.NodeMemory) string {
	if m.CapacityBytes == nil {
		return ""
	}
	terms := []term{{"capacity", m.CapacityBytes}}
	switch {
	case m.KubeReservedBytes != nil:
		terms = append(terms, term{"kube-reserved", m.KubeReservedBytes}, term{"system-reserved", m.SystemReservedBytes},
			term{"eviction-hard", m.EvictionHardBytes}, term{"not in the kubelet's configuration", &m.UnexplainedBytes})
	case m.EvictionHardBytes != nil:
		terms = append(terms, term{"reserved", &m.UnexplainedBytes}, term{"eviction-hard (inferred)", m.EvictionHardBytes})
	default:
		terms = append(terms, term{"reserved and eviction-hard", &m.UnexplainedBytes})
	}
	return p.equation(*m.AllocatableBytes, "-", append(terms, term{"hugepages", m.HugepagesBytes}))
}

// usageSum shows what uses the node's memory.
func (p *page) usageSum(n *report.Node) string {
	m := &n.Memory
	if m.UsageBytes == nil {
		return ""
	}
	if len(m.Parts) < 2 {
		return approx(size(m.UsageBytes), n.UsageBasis)
	}
	var terms []term
	for i, part := range m.Parts {
		terms = append(terms, term{part.Name, &m.Parts[i].Bytes})
	}
	return approx(p.equation(*m.UsageBytes, "+", terms), n.UsageBasis)
}
