package prometheus

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Without the series of the pods cgroup, a node's pods must be added up for every minute. For a long period that takes Prometheus
// minutes. So the pods' peak in each step is estimated as the node's peak minus the system's usage at the ends of that step, and only
// the steps that may hold the highest peak are added up.
const (
	// longestSummed is the longest period in which every step is added up.
	longestSummed = units.Day
	// An estimate counts as higher than a measured peak only if it exceeds that peak by more than the peak divided by this.
	toleranceDivisor = 200
)

// estimateSums fills in the pods' usage for the nodes that lack it. The history must have the nodes' own usage.
func (r reader) estimateSums(ctx context.Context, history *snapshot.NodeHistory, hasPhases bool) error {
	ends := &snapshot.NodeHistory{Steps: map[string][]snapshot.Step{}}
	lacking := slices.DeleteFunc(r.names(), func(name string) bool { return !hasTooFewValues(history.Steps[name], podsField) })
	if len(lacking) == 0 {
		return nil
	}
	for _, name := range lacking {
		ends.Steps[name] = r.newSteps(r.nodes.entries[name])
	}
	queries := newQueryGroup(ctx)
	fill := func(fallbacks []seriesOption, of stepField) {
		queries.do(func(ctx context.Context) error {
			_, err := r.forNodes(lacking...).fillSteps(ctx, ends, atStepEnds(fallbacks), of)
			return err
		})
	}
	fill(nodeFallbacks(), nodeField)
	fill(sumFallbacks(hasPhases), podsField)
	if err := queries.wait(); err != nil {
		return err
	}

	queries = newQueryGroup(ctx)
	for _, name := range lacking {
		one, steps := r.forNodes(name), history.Steps[name]
		queries.do(func(ctx context.Context) error {
			err := findPodsPeak(steps, ends.Steps[name], func(step *snapshot.Step) error { return one.sumStep(ctx, step, hasPhases) })
			if peak := peakOf(steps, podsField); err == nil && peak.Known() && peak.Series != snapshot.OwnCgroup {
				return one.refineSum(ctx, peak, hasPhases)
			}
			return err
		})
	}
	return queries.wait()
}

// findPodsPeak estimates the pods' usage in one node's steps. It measures the highest estimates, until no other can be the peak.
// ends has the usage of the node and of its pods at the end of each step.
func findPodsPeak(steps, ends []snapshot.Step, measure func(*snapshot.Step) error) error {
	var estimated []*snapshot.Step
	var peak int64
	for i := range steps {
		step, around := &steps[i], ends[max(i-1, 0):i+1]
		switch {
		case step.Pods.Known() || !step.Usage.Known():
		case estimatePods(step, around):
			estimated = append(estimated, step)
			continue
		case !slices.ContainsFunc(around, func(end snapshot.Step) bool { return end.Usage.Known() }):
			// The node existed only within this step.
			if err := measure(step); err != nil {
				return err
			}
		}
		peak = max(peak, step.Pods.Bytes)
	}

	slices.SortStableFunc(estimated, func(a, b *snapshot.Step) int { return cmp.Compare(b.Pods.Bytes, a.Pods.Bytes) })
	for _, step := range estimated {
		if step.Pods.Bytes <= peak+peak/toleranceDivisor {
			// The peak must stay a measured value, which has an exact time.
			step.Pods.Bytes = max(min(step.Pods.Bytes, peak-1), 0)
			continue
		}
		if err := measure(step); err != nil {
			return err
		}
		peak = max(peak, step.Pods.Bytes)
	}
	return nil
}

// estimatePods sets the pods' usage in a step, and reports whether that was possible. It takes the end at which the system used less,
// because too high an estimate is measured later, and too low an estimate is not.
func estimatePods(step *snapshot.Step, ends []snapshot.Step) bool {
	for _, end := range ends {
		if !end.Usage.Known() || !end.Pods.Known() {
			continue
		}
		bytes := max(step.Usage.Bytes-(end.Usage.Bytes-end.Pods.Bytes), 0)
		if !step.Pods.Known() || bytes > step.Pods.Bytes {
			step.Pods = snapshot.SourcedSample{Sample: snapshot.Sample{Time: step.End, Bytes: bytes}, Series: end.Pods.Series}
		}
	}
	return step.Pods.Known()
}

// sumStep replaces the pods' usage in a step with the peak of their sum, from one sum for each minute. The reader must be for one node.
func (r reader) sumStep(ctx context.Context, step *snapshot.Step, hasPhases bool) (err error) {
	step.Pods, err = r.over(periodWithStep(r.period.step, step.End, resolution(r.period.step))).highestSum(ctx, hasPhases)
	return err
}

// refineSum finds the exact time of a peak of sumStep, and any higher sum in the minutes before and after it.
func (r reader) refineSum(ctx context.Context, peak *snapshot.SourcedSample, hasPhases bool) error {
	apart := resolution(r.period.step)
	end := slices.MinFunc([]time.Time{peak.Time.Add(apart), r.period.to}, time.Time.Compare)
	closer, err := r.over(periodWithStep(2*apart, end, minStep)).highestSum(ctx, hasPhases)
	if closer.Known() && closer.Bytes >= peak.Bytes {
		*peak = closer
	}
	return err
}

// highestSum adds up one node's pods at the end of each step of the period, and returns the first of the highest sums.
func (r reader) highestSum(ctx context.Context, hasPhases bool) (highest snapshot.SourcedSample, _ error) {
	if hasPhases {
		// Without the pods' names, Prometheus would read the phase of every pod in the cluster.
		sampled := slices.Concat(r.scope.targets(workingSet), r.scope.targets(podWorkingSet))
		rows, err := r.atEnd(sampled.over("count_over_time", r.period.length()+lookback).by("count", "pod"))(ctx)
		if err != nil {
			return highest, err
		}
		var names []string
		for _, each := range rows {
			if each.Labels.Pod != "" {
				names = append(names, each.Labels.Pod)
			}
		}
		r.scope = r.scope.withPods(names)
	}
	err := r.tryEachSeries(ctx, atStepEnds(sumFallbacks(hasPhases)), func(from seriesOption, rows []row) (lacking []string) {
		for _, each := range rows {
			for _, at := range each.Points {
				if r.nodeOf(&each.Labels, at.time()) != "" && (!highest.Known() || at.rounded() > highest.Bytes) {
					highest = snapshot.SourcedSample{Sample: at.sample(), Series: from.series}
				}
			}
		}
		if highest.Known() {
			return nil
		}
		return r.names()
	})
	return highest, err
}
