package prometheus

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Depth says how much of a TerminationHistory is read. Each depth includes the depths before it.
type Depth int

// The values of Depth.
const (
	Coverage Depth = iota
	Evictions
	// Terminations adds the OOM kills, and the search for evicted pods that were deleted.
	Terminations
)

// TerminationHistory reads the evictions and other terminations on the nodes (all, if none is given) in the time before end.
func (s *Client) TerminationHistory(ctx context.Context, nodes []string, length time.Duration, end time.Time, depth Depth) (*snapshot.TerminationHistory, error) {
	history := &snapshot.TerminationHistory{Interval: snapshot.Interval{From: end.Add(-length), To: end}}
	r, fine, err := s.findCoverage(ctx, nodes, history)
	if err != nil || len(history.Covered) == 0 || depth == Coverage {
		return history, err
	}

	var failures, oomKills []snapshot.PodTermination
	queries := newQueryGroup(ctx)
	queries.do(func(ctx context.Context) error { return r.readAvailableMetrics(ctx, history) })
	queries.do(func(ctx context.Context) error { return fine.readEvictions(ctx, history) })
	queries.do(func(ctx context.Context) error { return fine.readPressures(ctx, history) })
	queries.do(func(ctx context.Context) (err error) {
		failures, err = r.readFailures(ctx, history.Covered)
		return err
	})
	if depth == Terminations {
		queries.do(func(ctx context.Context) (err error) {
			oomKills, err = r.readOOMKills(ctx, history.Covered)
			return err
		})
	}
	if err := queries.wait(); err != nil {
		return nil, err
	}
	history.Terminations = slices.DeleteFunc(slices.Concat(failures, oomKills), func(e snapshot.PodTermination) bool {
		return cmp.Or(e.Time, e.NotBefore).Before(history.From) || r.scope.wanted != nil && !r.scope.has(e.Pod.Node)
	})
	slices.SortFunc(history.Terminations, func(a, b snapshot.PodTermination) int {
		return cmp.Or(a.Time.Compare(b.Time), snapshot.ComparePods(a.Pod, b.Pod), cmp.Compare(a.Container, b.Container))
	})
	if depth == Terminations {
		err = r.addDeletedPods(ctx, history)
	}
	return history, err
}

// findCoverage finds when Prometheus has data of the cluster. It returns two readers for that time: with long steps, and with short steps.
func (s *Client) findCoverage(ctx context.Context, nodes []string, history *snapshot.TerminationHistory) (coarse, fine reader, err error) {
	// Start a little early. A termination that is already visible in these first minutes happened before the requested time.
	const baseline = 2 * lookback
	length := history.To.Sub(history.From) + baseline
	coarse, err = s.newReader(ctx, periodOf(length, history.To, chartSteps))
	if err != nil {
		return reader{}, reader{}, err
	}
	coarse = coarse.forNodes(nodes...)
	for {
		within := periodOf(length, history.To, maxSteps)
		fine = coarse.over(within.limitedFor(len(coarse.nodes.entries), within.step))
		history.Resolution = within.step
		if err := fine.readCoverage(ctx, history); err != nil || len(history.Covered) == 0 {
			return coarse, fine, err
		}
		// If Prometheus keeps much less history than was requested, the steps are needlessly long. Repeat with the time that it has.
		kept := history.To.Sub(history.Covered[0].From) + within.step + baseline
		if within.step <= time.Minute || kept > length/2 {
			return coarse, fine, nil
		}
		length = kept
		coarse = coarse.over(periodOf(length, history.To, chartSteps))
	}
}

// readCoverage finds the intervals that have data. It queries a metric that every node has.
func (r reader) readCoverage(ctx context.Context, history *snapshot.TerminationHistory) error {
	picked := r.scope.all(nodeInfo)
	if !r.nodes.listed {
		picked = slices.Concat(r.scope.all(kubeletName), r.scope.all(machineMemory), r.scope.all(rootCgroup()))
	}
	rows, err := r.eachStep(picked.over("count_over_time", r.period.step).by("count"))(ctx)
	if len(rows) > 0 {
		history.Covered = presentIntervals(rows[0].Points, r.period.step)
	}
	return err
}

// readAvailableMetrics checks which metrics of kube-state-metrics exist, at the last time that has data.
func (r reader) readAvailableMetrics(ctx context.Context, history *snapshot.TerminationHistory) error {
	last := r.over(momentAt(history.Covered[len(history.Covered)-1].To))
	queries := newQueryGroup(ctx)
	query := func(kept *bool, m metric, window time.Duration) {
		queries.do(func(ctx context.Context) (err error) {
			*kept, err = last.hasSeries(ctx, r.scope.all(m).maxOver(window))
			return err
		})
	}
	recent := lookback + history.Resolution
	query(&history.HasPods, podInfo, recent)
	query(&history.HasConditions, nodeCondition.with(is("condition", "Ready")), recent)
	query(&history.HasReasons, podReason.with(is("reason", evicted)), recent)
	return queries.wait()
}

func (r reader) readPressures(ctx context.Context, history *snapshot.TerminationHistory) error {
	on := nodeCondition.with(matches("condition", "(Memory|Disk|PID)Pressure"), is("status", "true"))
	rows, err := r.eachStep(r.scope.nodes(on).maxOver(r.period.step).positive().deduplicated(byNode("condition")))(ctx)
	for _, each := range rows {
		for _, interval := range presentIntervals(each.Points, r.period.step) {
			pressure := snapshot.Pressure{Interval: interval, Node: each.Labels.node(), Condition: corev1.NodeConditionType(each.Labels.Condition)}
			history.Pressures = append(history.Pressures, pressure)
		}
	}
	return err
}

// scrapedBefore reports whether Prometheus has data from just before a time. last is the end of the latest covered interval that began earlier.
func scrapedBefore(covered []snapshot.Interval, at time.Time, slack time.Duration) (scraped bool, last time.Time) {
	for _, interval := range covered {
		if interval.From.Before(at.Add(-slack)) {
			last = interval.To
		}
	}
	return !last.IsZero() && !last.Before(at.Add(-lookback)), last
}
