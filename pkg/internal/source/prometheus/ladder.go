package prometheus

import (
	"context"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// rung is one way to the most that something used within each step. A ladder lists them best first.
type rung struct {
	series snapshot.Series
	most   func(s scope, step time.Duration) expr
}

// highest is the rung of a series that has the very figure.
func highest(m metric, by []string) rung {
	return rung{snapshot.OwnCgroup, func(s scope, step time.Duration) expr { return s.targets(m).most(step).once(by) }}
}

// computed is the rung of an expression, which is looked at only so often. The peak of a sum is not the sum of the peaks.
func computed(from snapshot.Series, value func(scope) expr) rung {
	return rung{from, func(s scope, step time.Duration) expr {
		return value(s).across("max_over_time", step, resolution(step))
	}}
}

// resolution is how often an expression is looked at within a step.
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

// podsLadder is for all the pods of a node together. With phases, it leaves out the samples that linger from finished pods.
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

// podLadder is for each pod on its own. A pod's cgroup is grouped by these labels too.
func podLadder(more ...string) []rung {
	return []rung{
		highest(podCgroups(workingSet), byTarget(byName(more...)...)),
		highest(podWorkingSet, byTarget(byName()...)),
		computed(snapshot.SumOfContainers, func(s scope) expr {
			return s.targets(containers(workingSet)).union().once(byTarget(byContainer()...)).by("sum", byTarget(byName()...)...)
		}),
	}
}

// climb goes down a ladder for as long as take, which is given each rung's rows, says that some nodes lack the figure.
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

// sized returns the reader with its period in pieces that suit the number of containers in question.
func (r reader) sized(ctx context.Context) (reader, error) {
	// For a store that has nothing at the end of the period.
	const usualContainers = 60
	rows, err := r.atEnd(r.scope.targets(workingSet).union().by("count"))(ctx)
	count := usualContainers * len(r.names())
	if len(rows) > 0 {
		count = int(rows[0].last().whole())
	}
	r.period = r.period.holding(count, time.Minute)
	return r, err
}
