package prometheus

import (
	"context"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// seriesOption is one way to query the highest usage within each step. A list of them, best first, is called fallbacks.
type rung struct {
	series snapshot.Series
	most   func(s scope, step time.Duration) expr
}

// directSeries is the option for a metric that measures the wanted value itself.
func highest(m metric, by []string) rung {
	return rung{snapshot.OwnCgroup, func(s scope, step time.Duration) expr { return s.targets(m).most(step).once(by) }}
}

// computedSeries is the option for an expression, such as a sum. It uses a subquery, because the peak of a sum is not the sum of the peaks.
func computed(from snapshot.Series, value func(scope) expr) rung {
	return rung{from, func(s scope, step time.Duration) expr {
		return value(s).across("max_over_time", step, resolution(step))
	}}
}

// resolution returns how often a subquery evaluates its expression within a step.
func resolution(step time.Duration) time.Duration {
	return min(max((step/60).Truncate(finest), finest), time.Minute)
}

func nodeLadder() []rung {
	return []rung{
		highest(nodeWorkingSet, byTarget()),
		highest(rootCgroup(), byTarget()),
		computed(snapshot.NodeExporter, func(s scope) expr { return s.rebuiltUsage().once(byTarget()) }),
	}
}

// allPodsFallbacks is for the total usage of a node's pods. With hasPhases, the sums leave out stale samples of finished pods.
func podsLadder(hasPhases bool) []rung {
	sum := func(from snapshot.Series, m metric, by []string) rung {
		return computed(from, func(s scope) expr {
			each := s.targets(m).union().once(byTarget(by...))
			if hasPhases {
				each = each.where([]string{"namespace", "pod"}, s.all(podPhase.with(matches("phase", "Pending|Running"))).union().set())
			}
			return each.by("sum", byTarget()...)
		})
	}
	return []rung{
		highest(podsCgroup(workingSet), byTarget()),
		sum(snapshot.SumOfPods, podCgroups(workingSet), byName()),
		sum(snapshot.SumOfPods, podWorkingSet, byName()),
		sum(snapshot.SumOfContainers, containers(workingSet), byContainer()),
	}
}

// podFallbacks is for the usage of each pod. The series of the pod's cgroup is also grouped by the labels in more.
func podLadder(more ...string) []rung {
	return []rung{
		highest(podCgroups(workingSet), byTarget(byName(more...)...)),
		highest(podWorkingSet, byTarget(byName()...)),
		computed(snapshot.SumOfContainers, func(s scope) expr {
			return s.targets(containers(workingSet)).union().once(byTarget(byContainer()...)).by("sum", byTarget(byName()...)...)
		}),
	}
}

// tryEachSeries queries the fallbacks in order. take receives each result and returns the nodes that still have no value. The next query is only for
// those nodes.
func (r reader) climb(ctx context.Context, ladder []rung, take func(rung, []row) (lacking []string)) error {
	for _, each := range ladder {
		rows, err := r.eachStep(each.most(r.scope, r.period.step))(ctx)
		if err != nil {
			return err
		}
		lacking := take(each, rows)
		if len(lacking) == 0 {
			break
		}
		r = r.about(lacking...)
	}
	return nil
}

// withPieceLength counts the containers in scope, and shortens the pieces of the period so that no query loads too many samples.
func (r reader) sized(ctx context.Context) (reader, error) {
	// This estimate for each node is used if Prometheus has no samples at the end of the period.
	const usualContainers = 60
	rows, err := r.atEnd(r.scope.targets(workingSet).union().by("count"))(ctx)
	count := usualContainers * len(r.names())
	if len(rows) > 0 {
		count = int(rows[0].last().whole())
	}
	r.period = r.period.holding(count, time.Minute)
	return r, err
}
