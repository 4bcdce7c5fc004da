package render

import (
	"cmp"
	"fmt"
	"slices"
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
			} else if !out.noHeaders {
				out.say(bold, "ALLOCATABLE is how much of "+size(&list.Items[0].CapacityBytes)+" pods can request. Add --provider to see one calculation.")
				out.blank()
			}
			table(out, sizeColumns(&list.Items[0]), list.Items)
		},
	})
}

func (p *page) sizeDetail(s *report.Size) {
	p.say(bold, fmt.Sprintf("On %s (%s), pods can request about %s of %s. The other %s is not allocatable.", s.Metadata.Name, appliesTo(s),
		joinRange("memory", s.AllocatableBytes, " to ", cmp.Or(s.AllocatableHighBytes, s.AllocatableBytes)), size(&s.CapacityBytes), lostPercent(s, " to ")))
	var f fields
	f.warn(onlyIf(*s.AllocatableBytes == 0, "The reservation is more than the capacity. Check --max-pods and --memory."))
	f.warn(onlyIf(*s.EvictionHardBytes == 0, "There is no memory threshold, so the kubelet never evicts and the kernel's OOM killer acts."))
	if s.AllocatableHighBytes != nil {
		f.add("Recommended", "Add --max-pods with the instance type's number, such as 17 for a t3.medium. The reservation depends on that number.")
		p.block(f)
		return
	}
	f.add("Allocatable", p.equation(*s.AllocatableBytes, minus, []term{
		{"capacity", &s.CapacityBytes}, {"kube-reserved", &s.KubeReservedBytes}, {"system-reserved", &s.SystemReservedBytes}, {"eviction-hard", s.EvictionHardBytes},
	}))
	var bands []string
	for _, band := range s.Bands {
		bands = append(bands, fmt.Sprintf("%.5gMi: %s", float64(band.Bytes)/float64(units.Mi), band.Rule))
	}
	if len(bands) > 1 {
		bands = slices.Insert(bands, 0, units.Bytes(s.KubeReservedBytes+s.SystemReservedBytes)+", which is the sum of:")
	}
	f.addList("Reserved", bands)
	if s.PodsThatFit != nil {
		f.add("Pods", fmt.Sprintf("%d with a request of %s each, before DaemonSets.", *s.PodsThatFit, units.Exact(s.RequestBytes)),
			onlyIf(*s.PodsThatFit == s.MaxPods, "That is the maximum of --max-pods."))
	}
	if s.ReservedMillicores != nil {
		f.add("CPU", fmt.Sprintf("%dm is reserved, and %dm is allocatable.", *s.ReservedMillicores, *s.AllocatableMillicores))
	}
	p.block(f)
}

func sizeColumns(first *report.Size) []column[report.Size] {
	columns := []column[report.Size]{
		col("PROFILE", func(s *report.Size) string { return s.Metadata.Name + onlyIf(s.Unverified, " (unverified)") }).tinted(func(s *report.Size) tint {
			if s.Default {
				return bold
			}
			return plain
		}),
		number("RESERVED", func(s *report.Size) string {
			reserved := s.KubeReservedBytes + s.SystemReservedBytes
			if s.AllocatableHighBytes == nil {
				return size(&reserved)
			}
			return amountRange("memory", new(reserved-(*s.AllocatableHighBytes-*s.AllocatableBytes)), &reserved)
		}),
		number("EVICTION-HARD", func(s *report.Size) string {
			if s.EvictionHardBytes != nil && *s.EvictionHardBytes == 0 {
				return "none"
			}
			return size(s.EvictionHardBytes)
		}),
		number("ALLOCATABLE", func(s *report.Size) string {
			return amountRange("memory", s.AllocatableBytes, cmp.Or(s.AllocatableHighBytes, s.AllocatableBytes))
		}),
		number("OVERHEAD", func(s *report.Size) string { return lostPercent(s, "..") }),
	}
	if first.RequestBytes > 0 {
		columns = append(columns, number("PODS", func(s *report.Size) string {
			if s.PodsThatFit == nil {
				return unknown
			}
			return strconv.FormatInt(*s.PodsThatFit, 10)
		}))
	}
	if first.AllocatableMillicores != nil {
		columns = append(columns, number("CPU", func(s *report.Size) string { return fmt.Sprintf("%dm", *s.AllocatableMillicores) }))
	}
	return append(columns, col("APPLIES-TO", func(s *report.Size) string { return s.Applies }).optional(1))
}

func appliesTo(s *report.Size) string {
	if s.Unverified {
		return s.Applies + "; unverified"
	}
	return s.Applies
}

func lostPercent(s *report.Size, separator string) string {
	switch {
	case s.LostPercent == nil:
		return unknown
	case s.AllocatableHighBytes != nil:
		return fmt.Sprintf("%.0f%%%s%.0f%%", 100*float64(s.CapacityBytes-*s.AllocatableHighBytes)/float64(s.CapacityBytes), separator, *s.LostPercent)
	}
	return fmt.Sprintf("%.0f%%", *s.LostPercent)
}
