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
	recall := &snapshot.TerminationHistory{Interval: snapshot.Interval{From: end.Add(-length), To: end}}
	r, fine, err := s.cover(ctx, nodes, recall)
	if err != nil || len(recall.Covered) == 0 || depth == Coverage {
		return recall, err
	}

	var failures, oomKills []snapshot.PodEnd
	calls := newCalls(ctx)
	calls.do(func(ctx context.Context) error { return r.readKept(ctx, recall) })
	calls.do(func(ctx context.Context) error { return fine.readEvictions(ctx, recall) })
	calls.do(func(ctx context.Context) error { return fine.readPressures(ctx, recall) })
	calls.do(func(ctx context.Context) (err error) {
		failures, err = r.readFailures(ctx, recall.Covered)
		return err
	})
	if depth == Terminations {
		calls.do(func(ctx context.Context) (err error) {
			oomKills, err = r.readOOMKills(ctx, recall.Covered)
			return err
		})
	}
	if err := calls.wait(); err != nil {
		return nil, err
	}
	recall.Ends = slices.DeleteFunc(slices.Concat(failures, oomKills), func(e snapshot.PodEnd) bool {
		return cmp.Or(e.Time, e.NotBefore).Before(recall.From) || r.scope.wanted != nil && !r.scope.has(e.Pod.Node)
	})
	slices.SortFunc(recall.Ends, func(a, b snapshot.PodEnd) int {
		return cmp.Or(a.Time.Compare(b.Time), snapshot.ComparePods(a.Pod, b.Pod), cmp.Compare(a.Container, b.Container))
	})
	if depth == Terminations {
		err = r.addVanished(ctx, recall)
	}
	return recall, err
}

// findCoverage finds when Prometheus has data of the cluster. It returns two readers for that time: with long steps, and with short steps.
func (s *Client) cover(ctx context.Context, nodes []string, recall *snapshot.TerminationHistory) (coarse, fine reader, err error) {
	// Start a little early. A termination that is already visible in these first minutes happened before the requested time.
	const baseline = 2 * lookback
	length := recall.To.Sub(recall.From) + baseline
	coarse, err = s.read(ctx, periodOf(length, recall.To, spanSteps))
	if err != nil {
		return reader{}, reader{}, err
	}
	coarse = coarse.about(nodes...)
	for {
		within := periodOf(length, recall.To, mostSteps)
		fine = coarse.over(within.holding(len(coarse.nodes.machines), within.step))
		recall.Resolution = within.step
		if err := fine.readCoverage(ctx, recall); err != nil || len(recall.Covered) == 0 {
			return coarse, fine, err
		}
		// If Prometheus keeps much less history than was requested, the steps are needlessly long. Repeat with the time that it has.
		kept := recall.To.Sub(recall.Covered[0].From) + within.step + baseline
		if within.step <= time.Minute || kept > length/2 {
			return coarse, fine, nil
		}
		length = kept
		coarse = coarse.over(periodOf(length, recall.To, spanSteps))
	}
}

// readCoverage finds the intervals that have data. It queries a metric that every node has.
func (r reader) readCoverage(ctx context.Context, recall *snapshot.TerminationHistory) error {
	picked := r.scope.all(nodeInfo)
	if !r.nodes.listed {
		picked = slices.Concat(r.scope.all(kubeletName), r.scope.all(machineMemory), r.scope.all(rootCgroup()))
	}
	rows, err := r.eachStep(picked.over("count_over_time", r.period.step).by("count"))(ctx)
	if len(rows) > 0 {
		recall.Covered = stretches(rows[0].Points, r.period.step)
	}
	return err
}

// readAvailableMetrics checks which metrics of kube-state-metrics exist, at the last time that has data.
func (r reader) readKept(ctx context.Context, recall *snapshot.TerminationHistory) error {
	last := r.over(momentAt(recall.Covered[len(recall.Covered)-1].To))
	calls := newCalls(ctx)
	ask := func(kept *bool, m metric, window time.Duration) {
		calls.do(func(ctx context.Context) (err error) {
			*kept, err = last.keeps(ctx, r.scope.all(m).most(window))
			return err
		})
	}
	lately := lookback + recall.Resolution
	ask(&recall.HasPods, podInfo, lately)
	ask(&recall.HasConditions, nodeCondition.with(is("condition", "Ready")), lately)
	ask(&recall.HasReasons, podReason.with(is("reason", evicted)), lately)
	return calls.wait()
}

func (r reader) readPressures(ctx context.Context, recall *snapshot.TerminationHistory) error {
	on := nodeCondition.with(matches("condition", "(Memory|Disk|PID)Pressure"), is("status", "true"))
	rows, err := r.eachStep(r.scope.nodes(on).most(r.period.step).set().once(byNode("condition")))(ctx)
	for _, each := range rows {
		for _, stretch := range stretches(each.Points, r.period.step) {
			pressure := snapshot.Pressure{Interval: stretch, Node: each.Labels.node(), Condition: corev1.NodeConditionType(each.Labels.Condition)}
			recall.Pressures = append(recall.Pressures, pressure)
		}
	}
	return err
}

// scrapedBefore reports whether Prometheus has data from just before a time. last is the end of the latest covered interval that began earlier.
func watchedBefore(covered []snapshot.Interval, at time.Time, slack time.Duration) (watched bool, last time.Time) {
	for _, stretch := range covered {
		if stretch.From.Before(at.Add(-slack)) {
			last = stretch.To
		}
	}
	return !last.IsZero() && !last.Before(at.Add(-lookback)), last
}
