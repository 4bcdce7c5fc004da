package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// outcomes writes a line for each workload, with its risks. It skips a new bare pod, whose verdict is printed later.
func (p *page) outcomes(workloads []report.WorkloadFit) {
	for i := range workloads {
		w := &workloads[i]
		isNewPod := w.Kind == "Pod" && w.Readiness != nil && w.ReadyBefore == 0 && w.Outcome != report.Unchanged
		if isNewPod {
			continue
		}
		p.say(outcomeTint(w), describeOutcome(w))
		var f fields
		for _, risk := range w.Risks {
			// An eviction risk is printed with its pod. A DaemonSet's lack of nodes is already in the line above.
			if risk.ID != report.RiskEviction && (risk.ID != report.RiskNoNode || w.Outcome == report.Unchanged) {
				f.warn(risk.Message)
			}
		}
		p.describeIndented("  ", f)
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
		text += " rolls out"
	case report.Stalls:
		text += cmp.Or(onlyIf(strings.HasSuffix(w.Kind, "Job"), " cannot run"), " does not finish its rollout")
	case report.NotModelled:
		text += " was not simulated"
	}
	text += "."
	if w.Reason != "" {
		text += " " + w.Reason
	}
	switch {
	case w.Readiness == nil || w.ReadyBefore == 0 || w.Outcome == report.Unchanged && w.LeastReady >= w.ReadyBefore:
	case w.LeastReady == 0:
		text += " For a while, no pod is ready."
	default:
		text += fmt.Sprintf(" At least %d of its %s ready throughout.", w.LeastReady, units.Count(w.ReadyBefore, "pod")+byCount(w.LeastReady, " stays", " stay"))
	}
	return text
}

func describeRaces(races []report.Race) (lines []string) {
	for _, race := range races {
		lines = append(lines, race.Message)
	}
	return lines
}
