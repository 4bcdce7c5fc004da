package growth

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Timeline returns a pod's usage in equal steps, or nil if the pod has no samples. The time before the pod existed shows the pods that it
// replaced. For a growing pod, the timeline is short enough to show the growth.
func (p *Profile) Timeline(pod snapshot.Ref) *report.UsageTimeline {
	const steps, growthShare = 60, 3
	own := keep(p.runs, func(r *run) bool { return r.curve.Ref() == pod })
	if len(own) == 0 {
		return nil
	}
	latest := own[len(own)-1]
	shown := slices.Concat(own, keep(p.runs, func(r *run) bool { return !r.running && r.spans.end() <= own[0].spans.start()+restartLag }))
	from, to := latest.spans.start(), latest.spans.end()
	for _, r := range shown {
		from = min(from, r.spans.start())
	}
	line := &report.UsageTimeline{}
	if latest.isGrowth {
		from = max(from, to-growthShare*max(latest.climb.length(), 10*minute))
		line.GrowingSince = timeOf(latest.climb.from)
	}
	step := max((to-from+steps-1)/steps, 10)
	from = to - (to-from+step-1)/step*step
	line.From, line.To = timeOf(from), timeOf(to)
	for end := from + step; end <= to; end += step {
		line.Steps = append(line.Steps, usageStep(shown, end-step, end))
	}
	if line.Steps == nil {
		return nil
	}
	return line
}

// usageStep returns the range of the runs' usage in one step. A sample also stands for the minute that follows it.
func usageStep(runs []*run, from, to seconds) report.UsageStep {
	var within spans
	for _, r := range runs {
		i := r.spans.indexAt(from + 1)
		count := len(within)
		for j := i; j < len(r.spans) && r.spans[j].From <= to && (r.spans[j].From < to || r.spans[j].To == to); j++ {
			within = append(within, r.spans[j])
		}
		if len(within) == count && i > 0 && i < len(r.spans) && from-r.spans[i-1].To <= minute {
			within = append(within, r.spans[i-1])
		}
	}
	step := report.UsageStep{End: timeOf(to)}
	if len(within) > 0 {
		step.LowBytes, step.HighBytes = new(within.lowest()), new(within.peak())
	}
	return step
}

// PeakOf returns the highest usage of one pod, or zero if it has no samples.
func (p *Profile) PeakOf(pod snapshot.Ref) (peak int64) {
	for _, r := range p.runs {
		if r.curve.Ref() == pod {
			peak = max(peak, r.spans.peak())
		}
	}
	return peak
}
