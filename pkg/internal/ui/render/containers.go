package render

import (
	"slices"
	"strconv"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Containers prints the answer of `pods --order oom`.
func (p *Printer) Containers(list *report.ContainerList) error {
	return p.print(answer{
		document: list, notes: list.Notes, at: list.ObservedAt, empty: "No running containers found. Add -A for all namespaces.",
		items: itemsOf(list.Items, func(c *report.Container) item { return item{"pod/" + c.Metadata.Name, c} }),
		fields: []string{
			"metadata.namespace", "metadata.name", "container", "node",
			"oomRank", "oomScoreAdj", "qosClass", "usageBytes", "requestBytes", "limitBytes",
		},
		lastFields: []string{"rssBytes", "swapBytes", "basis", "stale"},
		human: func(out *page) {
			if len(list.Items) == 0 {
				return
			}
			labels := labelColumns(out, func(c *report.Container) report.Metadata { return c.Metadata })
			shown := mayFit(out, list.Items)
			out.list(tableOf(out, append(containerColumns(shown), labels...), shown), len(list.Items), "container", nil)
		},
	})
}

func containerColumns(items []report.Container) []column[report.Container] {
	return []column[report.Container]{
		col("NODE", func(c *report.Container) string { return c.Node }),
		number("RANK", func(c *report.Container) string {
			if c.OOMRank == 0 {
				return unknown
			}
			return approx(strconv.Itoa(c.OOMRank), c.Basis)
		}),
		col("POD", func(c *report.Container) string { return c.Metadata.Ref().String() }),
		col("CONTAINER", func(c *report.Container) string { return c.Container }),
		col("QOS", func(c *report.Container) string { return c.QOSClass }).optional(1),
		number("OOM_SCORE_ADJ", func(c *report.Container) string { return count(c.OOMScoreAdj) }),
		oomSizeColumn(items),
		number("LIMIT", func(c *report.Container) string {
			if c.LimitBytes == 0 {
				return "none"
			}
			return units.Bytes(c.LimitBytes)
		}).optional(2),
	}
}

// oomSizeColumn shows RSS plus swap, from which the kernel computes the OOM score. If no container's RSS is known, it shows usage.
func oomSizeColumn(items []report.Container) column[report.Container] {
	if !slices.ContainsFunc(items, func(c report.Container) bool { return c.RSSBytes > 0 }) {
		return number("USAGE", func(c *report.Container) string { return approx(size(c.UsageBytes), c.UsageBasis) })
	}
	return number("RSS+SWAP", func(c *report.Container) string {
		if c.RSSBytes == 0 {
			return approx(size(c.UsageBytes), report.Estimated)
		}
		return units.Bytes(c.RSSBytes + c.SwapBytes)
	})
}
