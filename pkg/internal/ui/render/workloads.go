package render

import (
	"cmp"
	"strconv"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// workloadColumns returns the columns of `pods --group-by workload`. Each row has the values of the workload's pod that is most at risk.
func workloadColumns(list *report.PodList, namespace string) []column[report.WorkloadGroup] {
	type group = report.WorkloadGroup
	columns := []column[group]{
		col("WORKLOAD", func(g *group) string {
			if namespace != "" {
				return g.Name
			}
			return g.Namespace + "/" + g.Name
		}),
		col("KIND", func(g *group) string { return g.Kind }).optional(3),
		number("PODS", func(g *group) string { return strconv.Itoa(g.Pods) }),
		number("OVER-REQUEST", podsOverRequest).tinted(func(g *group) tint { return exposureTint(g.Worst.Exposure) }),
		number("RANK", func(g *group) string { return rank(&g.Worst) }),
		number("USAGE", func(g *group) string {
			return podUsageValue(&g.Worst, cmp.Or(g.Worst.UsageBytes, g.Worst.UsageCount), "")
		}).optional(2),
		number("REQUEST", func(g *group) string { return size(g.Worst.RequestBytes) }).optional(4),
		number("OVERAGE", func(g *group) string { return podUsageValue(&g.Worst, overageOf(&g.Worst), "+") }),
	}
	if !list.Since.IsZero() {
		columns = append(columns, number("PEAK", func(g *group) string { return approx(size(g.PeakBytes), g.Worst.PeakBasis) }))
	}
	return append(columns, col("NODE", func(g *group) string { return cmp.Or(g.Worst.Node, none) }).optional(5))
}

func podsOverRequest(g *report.WorkloadGroup) string {
	switch {
	case g.Worst.Unranked == report.Finished, g.Worst.Unranked == report.Unscheduled, g.Worst.Unranked == report.NotApplicable:
		return none
	case g.Worst.Exposure == "":
		return unknown
	case g.Worst.Exposure == report.Exempt:
		return none
	}
	return approx(strconv.Itoa(g.Exposed), g.Worst.UsageBasis)
}

func exposureTint(exposure report.Exposure) tint {
	switch exposure {
	case report.Exposed:
		return yellow
	case report.Shielded:
		return green
	}
	return plain
}
