package prometheus

import (
	"context"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// seriesOption is one way to query the highest usage within each step. A list of them, best first, is called fallbacks.
type seriesOption struct {
	series snapshot.Series
	query  func(s scope, step time.Duration) expr
	// value gives the usage at one moment. It is set for an expression.
	value func(scope) expr
	// atMost is a cheap query whose result is never lower than that of query. It is set for a sum.
	atMost func(s scope, step time.Duration) expr
}

// directSeries is the option for a metric that measures the wanted value itself.
func directSeries(m metric, by []string) seriesOption {
	return seriesOption{
		series: snapshot.OwnCgroup,
		query:  func(s scope, step time.Duration) expr { return s.targets(m).maxOver(step).deduplicated(by) },
	}
}

// computedSeries is the option for an expression, such as a sum. It uses a subquery, because the peak of a sum is not the sum of the peaks.
func computedSeries(from snapshot.Series, value func(scope) expr) seriesOption {
	query := func(s scope, step time.Duration) expr {
		return value(s).across("max_over_time", step, resolution(step))
	}
	return seriesOption{series: from, query: query, value: value}
}

// upperBounds returns fallbacks that add up the peaks of the pods, which need not be at the same time.
func upperBounds(sums []seriesOption) (bounds []seriesOption) {
	for _, each := range sums {
		each.query = each.atMost
		bounds = append(bounds, each)
	}
	return bounds
}

// atStepEnds returns fallbacks that query the usage at the end of each step, and not its peak.
func atStepEnds(fallbacks []seriesOption) (ends []seriesOption) {
	for _, each := range fallbacks {
		each.query = func(s scope, _ time.Duration) expr { return each.value(s) }
		ends = append(ends, each)
	}
	return ends
}

// resolution returns how often a subquery evaluates its expression within a step.
func resolution(step time.Duration) time.Duration {
	return min(max((step/60).Truncate(minStep), minStep), time.Minute)
}

func nodeFallbacks() []seriesOption {
	return []seriesOption{
		directSeries(nodeWorkingSet, byTarget()),
		directSeries(rootCgroup(), byTarget()),
		computedSeries(snapshot.NodeExporter, func(s scope) expr { return s.rebuiltUsage().deduplicated(byTarget()) }),
	}
}

// allPodsFallbacks is for the total usage of a node's pods.
func allPodsFallbacks(hasPhases bool) []seriesOption {
	return append([]seriesOption{podsCgroupSeries()}, sumFallbacks(hasPhases)...)
}

func podsCgroupSeries() seriesOption { return directSeries(podsCgroup(workingSet), byTarget()) }

// sumFallbacks adds up a node's pods. With hasPhases, the sums leave out stale samples of finished pods.
func sumFallbacks(hasPhases bool) []seriesOption {
	sum := func(from snapshot.Series, m metric, by []string) seriesOption {
		option := computedSeries(from, func(s scope) expr {
			each := s.targets(m).union().deduplicated(byTarget(by...))
			if hasPhases {
				each = each.where([]string{"namespace", "pod"}, s.namedPods(podPhase.with(matches("phase", "Pending|Running"))).union().positive())
			}
			return each.by("sum", byTarget()...)
		})
		option.atMost = func(s scope, step time.Duration) expr {
			return s.targets(m).maxOver(step+lookback).deduplicated(byTarget(by...)).by("sum", byTarget()...)
		}
		return option
	}
	return []seriesOption{
		sum(snapshot.SumOfPods, podCgroups(workingSet), byName()),
		sum(snapshot.SumOfPods, podWorkingSet, byName()),
		sum(snapshot.SumOfContainers, containers(workingSet), byContainer()),
	}
}

// podFallbacks is for the usage of each pod. The series of the pod's cgroup is also grouped by the labels in more.
func podFallbacks(more ...string) []seriesOption {
	return []seriesOption{
		directSeries(podCgroups(workingSet), byTarget(byName(more...)...)),
		directSeries(podWorkingSet, byTarget(byName()...)),
		computedSeries(snapshot.SumOfContainers, func(s scope) expr {
			return s.targets(containers(workingSet)).union().deduplicated(byTarget(byContainer()...)).by("sum", byTarget(byName()...)...)
		}),
	}
}

// tryEachSeries queries the fallbacks in order. take receives each result and returns the nodes that still have no value. The next query is only for
// those nodes.
func (r reader) tryEachSeries(ctx context.Context, fallbacks []seriesOption, take func(seriesOption, []row) (lacking []string)) error {
	for _, each := range fallbacks {
		rows, err := r.eachStep(each.query(r.scope, r.period.step))(ctx)
		if err != nil {
			return err
		}
		lacking := take(each, rows)
		if len(lacking) == 0 {
			break
		}
		r = r.forNodes(lacking...)
	}
	return nil
}

// withPieceLength counts the containers in scope, and shortens the pieces of the period so that no query loads too many samples.
func (r reader) withPieceLength(ctx context.Context) (reader, error) {
	// This estimate for each node is used if Prometheus has no samples at the end of the period.
	const usualContainers = 60
	rows, err := r.atEnd(r.scope.targets(workingSet).union().by("count"))(ctx)
	count := usualContainers * len(r.names())
	if len(rows) > 0 {
		count = int(rows[0].last().rounded())
	}
	r.period = r.period.limitedFor(count, time.Minute)
	return r, err
}
