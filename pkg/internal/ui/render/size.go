package render

import (
	"fmt"
	"strconv"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Size prints the answer of `size`. If detail is true, the calculation for the first profile is shown above the table.
func (p *Printer) Size(list *report.SizeList, detail bool) error {
	return p.print(answer{
		document: list, notes: list.Notes,
		items: itemsOf(list.Items, func(s *report.Size) item { return item{s.Metadata.Name, s} }),
		fields: []string{
			"metadata.name", "provider", "default", "capacityBytes", "kubeReservedBytes", "systemReservedBytes",
			"evictionHardBytes", "allocatableBytes", "lostPercent", "podsThatFit", "allocatableMillicores",
		},
		human: func(out *page) {
			if detail && !out.noHeaders {
				out.sizeDetail(&list.Items[0])
				if len(list.Items) == 1 {
					return
				}
				out.blank()
			}
			table(out, sizeColumns(&list.Items[0]), list.Items)
		},
	})
}

func (p *page) sizeDetail(s *report.Size) {
	p.say(bold, fmt.Sprintf("On %s (%s), pods get about %s of %s: %s is lost.",
		s.Metadata.Name, appliesTo(s), size(s.AllocatableBytes), size(&s.CapacityBytes), lostPercent(s)))
	if *s.AllocatableBytes == 0 {
		p.field("Risk", "the reservation is more than the capacity, so nothing is left; check --max-pods and --memory")
	}
	if s.Provider == "eks" {
		p.field("Assumes", fmt.Sprintf("%d pods are reserved for; give the instance type's number with --max-pods", s.MaxPods))
	}
	if s.PodsThatFit != nil {
		text := fmt.Sprintf("%d that request %s each", *s.PodsThatFit, units.Exact(s.RequestBytes))
		if *s.PodsThatFit == s.MaxPods {
			text += ", limited by --max-pods"
		}
		p.field("Pods", text+", before DaemonSets")
	}
	if s.ReservedMillicores != nil {
		p.field("CPU", fmt.Sprintf("%dm reserved, %dm allocatable", *s.ReservedMillicores, *s.AllocatableMillicores))
	}
	if *s.EvictionHardBytes == 0 {
		p.field("Risk", "there is no memory threshold, so the kernel's OOM killer acts and the kubelet never evicts")
	}
	p.sum([]term{
		{"  capacity", &s.CapacityBytes}, {"- kubeReserved", &s.KubeReservedBytes}, {"- systemReserved", &s.SystemReservedBytes},
		{"- eviction-hard", s.EvictionHardBytes}, {"= allocatable", s.AllocatableBytes},
	})
	if len(s.Bands) > 0 {
		p.blank()
		table(p, []column[report.Band]{
			col("RESERVED", func(b *report.Band) string { return fmt.Sprintf("%.5gMi", float64(b.Bytes)/float64(units.Mi)) }),
			col("BAND", func(b *report.Band) string { return b.Rule }),
		}, s.Bands)
	}
}

func sizeColumns(first *report.Size) []column[report.Size] {
	columns := []column[report.Size]{
		col("PROFILE", func(s *report.Size) string { return s.Metadata.Name }).tinted(func(s *report.Size) tint {
			if s.Default {
				return bold
			}
			return plain
		}),
		col("RESERVED", func(s *report.Size) string { return units.Exact(s.KubeReservedBytes + s.SystemReservedBytes) }),
		col("EVICTION-HARD", func(s *report.Size) string {
			if s.EvictionHardBytes != nil && *s.EvictionHardBytes == 0 {
				return "none"
			}
			return size(s.EvictionHardBytes)
		}),
		col("ALLOCATABLE", func(s *report.Size) string { return size(s.AllocatableBytes) }),
		col("LOST", lostPercent),
	}
	if first.RequestBytes > 0 {
		columns = append(columns, col("PODS", func(s *report.Size) string {
			if s.PodsThatFit == nil {
				return unknown
			}
			return strconv.FormatInt(*s.PodsThatFit, 10)
		}))
	}
	if first.AllocatableMillicores != nil {
		columns = append(columns, col("CPU", func(s *report.Size) string { return fmt.Sprintf("%dm", *s.AllocatableMillicores) }))
	}
	return append(columns, col("APPLIES-TO", appliesTo).optional(1))
}

func appliesTo(s *report.Size) string {
	if s.Unverified {
		return s.Applies + "; unverified"
	}
	return s.Applies
}

func lostPercent(s *report.Size) string {
	if s.LostPercent == nil {
		return unknown
	}
	return fmt.Sprintf("%.0f%%", *s.LostPercent)
}
