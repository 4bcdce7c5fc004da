package render

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// historyWidth is the length of the sparkline of --since.
const historyWidth = 20

// noSample is drawn in a sparkline or chart for a time that has no sample.
const noSample = '·'

func historyFields() []string {
	return []string{"lowest.headroomBytes", "lowest.headroomLowBytes", "lowest.time", "evictions", "gone"}
}

// historyColumns returns the columns of `nodes --since`: first the history, and then the present values for comparison.
func historyColumns() []column[report.Node] {
	return []column[report.Node]{
		col("NAME", func(n *report.Node) string { return n.Metadata.Name }),
		number("LOWEST-HEADROOM", lowest).tinted(lowestTint),
		col("WHEN", func(n *report.Node) string {
			if n.Lowest == nil {
				return missingHistoryValue(n)
			}
			return n.Lowest.Time.Format(time.RFC3339)
		}),
		number("EVICTIONS", evictions).tinted(lowestTint),
		col("HISTORY", historyLine).optional(1),
		number("NOW", func(n *report.Node) string {
			if n.Gone {
				return none
			}
			return nearestLine(n).headroom
		}).optional(2),
		col("STATE", StateOf).tinted(nodeTint).optional(3),
	}
}

func missingHistoryValue(n *report.Node) string {
	if n.NotApplicable != "" {
		return none
	}
	return unknown
}

func lowest(n *report.Node) string {
	if n.Lowest == nil {
		return missingHistoryValue(n)
	}
	return lowestAmount(n.Lowest)
}

func lowestAmount(low *report.Lowest) string {
	return approx(amountRange("memory", low.HeadroomLowBytes, &low.HeadroomBytes), low.Basis)
}

func evictions(n *report.Node) string {
	if n.Evictions == nil {
		return missingHistoryValue(n)
	}
	return strconv.Itoa(*n.Evictions)
}

func lowestTint(n *report.Node) tint {
	if n.Evictions != nil && *n.Evictions > 0 {
		return red
	}
	return plain
}

// historyLine draws a sparkline whose scale starts at zero, so the lowest level means that the node was at its threshold.
func historyLine(n *report.Node) string {
	if n.History == nil || n.Lowest == nil {
		return missingHistoryValue(n)
	}
	values := downsample(n.History.Steps, historyWidth)
	top := max(highest(values), 1)
	levels := []rune("▁▂▃▄▅▆▇")
	line := make([]rune, len(values))
	for i, value := range values {
		line[i] = noSample
		if value != nil {
			line[i] = levels[int(float64(max(*value, 0))/float64(top)*float64(len(levels)-1)+0.5)]
		}
	}
	return string(line)
}

// downsample reduces steps to at most width values. Each value is the lowest headroom among the steps that it covers.
func downsample(steps []report.Step, width int) []*int64 {
	values := make([]*int64, min(len(steps), width))
	for i, step := range steps {
		column := &values[i*len(values)/len(steps)]
		if *column == nil || step.HeadroomBytes != nil && *step.HeadroomBytes < **column {
			*column = step.HeadroomBytes
		}
	}
	return values
}

func highest(values []*int64) int64 {
	return *cmp.Or(slices.MaxFunc(values, units.CompareKnown), new(int64))
}

// historySummary is the last line of `nodes --since`.
func historySummary(list *report.NodeList) string {
	return units.Count(len(list.Items), "node") + " over " + units.Age(list.ObservedAt.Sub(list.Since)) +
		". The headroom may have been lower between two samples."
}

func (p *page) nodeHistory(n *report.Node) {
	if n.History == nil {
		return
	}
	p.blank()
	counted := "The number of evictions is unknown."
	if n.Evictions != nil {
		counted = "The node had " + units.Count(*n.Evictions, "eviction") + "."
	}
	if n.Lowest == nil {
		p.say(plain, "The headroom over the last "+units.Age(n.ObservedAt.Sub(n.Since))+" is unknown. "+counted)
		return
	}
	p.say(bold, "Over the last "+units.Age(n.ObservedAt.Sub(n.Since))+", "+describeLowest(n.Lowest)+". "+counted)
	p.chart(n.History, nil)
}

func describeLowest(low *report.Lowest) string {
	return "the lowest sampled headroom was " + lowestAmount(low) + ", at " + low.Time.Format(time.RFC3339)
}

func peak(pod *report.Pod) string { return approx(size(pod.PeakBytes), pod.PeakBasis) }

func describePeak(pod *report.Pod) string {
	if pod.Since.IsZero() {
		return ""
	}
	within := " in the last " + units.Age(pod.ObservedAt.Sub(pod.Since))
	if pod.PeakBytes == nil {
		return "unknown" + within
	}
	return peak(pod) + within
}
