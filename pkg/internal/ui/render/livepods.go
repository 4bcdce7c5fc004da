package render

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// EvictionOrder draws the pods of one node. A GROWTH column appears once any pod has two samples.
func (c Canvas) EvictionOrder(rows Rows[report.Pod]) Table {
	p := c.page()
	return liveTable(p, p.livePodColumns(rows, "", 0), rows)
}

// Pods draws the pods of several nodes. namespace is empty when they come from all namespaces.
func (c Canvas) Pods(rows Rows[report.Pod], namespace string) Table {
	p := c.page()
	p.names.defaultNamespace = namespace
	return liveTable(p, slices.Insert(p.livePodColumns(rows, namespace, 1), 0, col("NODE", nodeName)), rows)
}

func (p *page) livePodColumns(rows Rows[report.Pod], namespace string, growthDropOrder int) []column[report.Pod] {
	name := col("POD", func(pod *report.Pod) string { return pod.Metadata.Ref().String() }).tinted(rows.highlight)
	if namespace != "" {
		name.text = func(pod *report.Pod) string { return pod.Metadata.Name }
	}
	all := slices.Concat(rows.Shown, rows.MeasuredOnly)
	columns := p.podColumns(name, all)
	for i := range columns {
		if columns[i].dropOrder > 0 {
			columns[i].dropOrder += growthDropOrder // Drop the other optional columns before GROWTH.
		}
	}
	if !slices.ContainsFunc(all, func(pod *report.Pod) bool { return pod.GrowthPerMinute != nil }) {
		return columns
	}
	index := len(columns)
	if columns[index-1].header == "NOTE" {
		index--
	}
	return slices.Insert(columns, index, number("GROWTH", growth).tinted(growthTint).optional(growthDropOrder))
}

func growth(pod *report.Pod) string {
	switch {
	case pod.GrowthPerMinute == nil:
		return unknown
	case *pod.GrowthPerMinute == 0:
		return "steady"
	}
	return approx(perMinute(pod.Resource, *pod.GrowthPerMinute), pod.UsageBasis)
}

func growthTint(pod *report.Pod) tint {
	if pod.GrowthPerMinute != nil && *pod.GrowthPerMinute > 0 {
		return yellow
	}
	return faint
}

// Terminations draws a list in which repeated terminations of a pod are already merged into one item.
func (c Canvas) Terminations(rows Rows[report.Death], now time.Time) Table {
	return liveTable(c.page(), []column[report.Death]{
		col("WHEN", func(d *report.Death) string {
			if d.Time.IsZero() {
				return unknown
			}
			return units.Age(max(now.Sub(d.Time), 0)) + " ago"
		}),
		col("CAUSE", markedCause).tinted(func(*report.Death) tint { return red }),
		col("POD", func(d *report.Death) string { return d.Metadata.Ref().String() }).tinted(rows.highlight),
		number("TIMES", func(d *report.Death) string {
			if d.Restarts > d.Times { // The causes of the earlier restarts are unknown.
				return strconv.Itoa(int(d.Times)) + "+"
			}
			return strconv.Itoa(int(d.Times))
		}),
		col("NODE", func(d *report.Death) string { return cmp.Or(d.Node, unknown) }).optional(2),
	}, rows)
}
