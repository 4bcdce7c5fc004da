package render

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Queue lays out one node's pods, with their growth once any has been sampled twice.
func (c Canvas) Queue(rows Rows[report.Pod]) Table {
	p := c.page()
	return liveTable(p, p.livePodColumns(rows, "", 0), rows)
}

// Pods lays out the pods of several nodes. The namespace is empty when they come from all of them.
func (c Canvas) Pods(rows Rows[report.Pod], namespace string) Table {
	p := c.page()
	p.names.home = namespace
	return liveTable(p, slices.Insert(p.livePodColumns(rows, namespace, 1), 0, col("NODE", hostName)), rows)
}

func (p *page) livePodColumns(rows Rows[report.Pod], namespace string, spareGrowth int) []column[report.Pod] {
	name := col("POD", func(pod *report.Pod) string { return pod.Metadata.Ref().String() }).tinted(rows.highlight)
	if namespace != "" {
		name.text = func(pod *report.Pod) string { return pod.Metadata.Name }
	}
	all := slices.Concat(rows.Shown, rows.Others)
	columns := p.podColumns(name, all)
	for i := range columns {
		if columns[i].dropOrder > 0 {
			columns[i].dropOrder += spareGrowth // They all go before the growth does.
		}
	}
	if !slices.ContainsFunc(all, func(pod *report.Pod) bool { return pod.GrowthPerMinute != nil }) {
		return columns
	}
	place := len(columns)
	if columns[place-1].header == "NOTE" {
		place--
	}
	return slices.Insert(columns, place, col("GROWTH", growth).tinted(growthTint).spared(spareGrowth))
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

// Terminations lays out deaths whose repeats have been folded.
func (c Canvas) Terminations(rows Rows[report.Death], now time.Time) Table {
	return liveTable(c.page(), []column[report.Death]{
		col("DIED", func(d *report.Death) string {
			if d.Time.IsZero() {
				return unknown
			}
			return units.Age(max(now.Sub(d.Time), 0)) + " ago"
		}),
		col("CAUSE", markedCause).tinted(func(*report.Death) tint { return red }),
		col("POD", func(d *report.Death) string { return d.Metadata.Ref().String() }).tinted(rows.highlight),
		col("TIMES", func(d *report.Death) string {
			if d.Restarts > d.Times { // The causes of its earlier restarts are lost.
				return strconv.Itoa(int(d.Times)) + "+"
			}
			return strconv.Itoa(int(d.Times))
		}),
		col("RANK", func(d *report.Death) string {
			if d.Rank == 0 {
				return unknown
			}
			return strconv.Itoa(d.Rank)
		}).spared(1),
		col("NODE", func(d *report.Death) string { return cmp.Or(d.Node, unknown) }).spared(2),
	}, rows)
}
