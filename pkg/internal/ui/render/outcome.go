package render

import (
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// outcomes writes a line for each workload, with its risks. A new bare pod's own verdict says it all.
func (p *page) outcomes(workloads []report.WorkloadFit) {
	for i := range workloads {
		w := &workloads[i]
		isNewPod := w.Kind == "Pod" && w.Readiness != nil && w.ReadyBefore == 0 && w.Outcome != report.Unchanged
		if isNewPod {
			continue
		}
		p.say(outcomeTint(w), describeOutcome(w))
		label := "Risk"
		for _, risk := range w.Risks {
			// These two are told with the pod, and in the line above.
			if risk.ID != report.RiskEviction && (risk.ID != report.RiskNoNode || w.Outcome == report.Unchanged) {
				p.field(label, risk.Message)
				label = ""
			}
		}
	}
}

func outcomeTint(w *report.WorkloadFit) tint {
	switch {
	case w.Outcome == report.Stalls:
		return red
	case w.Outcome == report.NotModelled:
		return magenta
	case len(w.Risks) > 0:
		return yellow
	case w.Outcome == report.Unchanged:
		return plain
	}
	return green
}

func describeOutcome(w *report.WorkloadFit) string {
	text := w.String()
	switch w.Outcome {
	case report.Unchanged:
		text += " is unchanged"
	case report.Completes:
		text += " completes"
	case report.Stalls:
		text += " stalls"
	case report.NotModelled:
		text += " is not modelled"
	}
	if w.Reason != "" {
		text += ": " + w.Reason
	}
	text += "."
	if w.Readiness != nil && w.ReadyBefore > 0 && (w.Outcome != report.Unchanged || w.LeastReady < w.ReadyBefore) {
		text += fmt.Sprintf(" Fewest ready: %d of %d.", w.LeastReady, w.ReadyBefore)
	}
	return text
}

func describeRaces(races []report.Race) (lines []string) {
	for _, race := range races {
		line := fmt.Sprintf("%s may %s: it did in %d of %d other orders of events", race, race.May, race.Orders, race.OfOrders)
		lines = append(lines, line)
	}
	return lines
}
