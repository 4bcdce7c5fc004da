package prometheus

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	evicted   = "Evicted"
	oomKilled = "OOMKilled"
)

// failureReasons are those of a pod's status and then those of its DisruptionTarget condition, the more telling first.
func failureReasons() []string {
	return []string{
		evicted, "NodeLost", "Shutdown", "NodeAffinity", "UnexpectedAdmissionError",
		"PreemptionByScheduler", "DeletionByTaintManager", "EvictionByEvictionAPI", "DeletionByPodGC", "TerminationByKubelet",
	}
}

// failing gives 1 for each pod that had a reason within a window.
func (s scope) failing(window time.Duration) expr {
	known := matches("reason", anyOf(failureReasons()))
	either := slices.Concat(s.all(podReason.with(known)), s.all(podDisruption.with(known)))
	return either.each(func(selector expr) expr { return selection{selector}.most(window).set() }).once(byPod("reason"))
}

// readFailures first finds the step in which each reason appeared, and then looks closely at those steps.
func (r reader) readFailures(ctx context.Context, covered []snapshot.Interval) ([]snapshot.PodEnd, error) {
	rows, err := r.eachStep(r.scope.failing(r.period.step))(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Compare(slices.Index(failureReasons(), a.Labels.Reason), slices.Index(failureReasons(), b.Labels.Reason))
	})
	appeared := map[time.Time][]labels{}
	told := map[podKey]bool{}
	for _, each := range rows {
		key := each.Labels.pod()
		if told[key] {
			continue
		}
		told[key] = true
		for i, stretch := range stretches(each.Points, r.period.step) {
			// A pod fails once, but without a UID its namesakes share its series.
			if i == 0 || key.uid == "" {
				appeared[stretch.From] = append(appeared[stretch.From], each.Labels)
			}
		}
	}
	return inEachStep(ctx, r, appeared, func(ctx context.Context, step reader, failed []labels) ([]snapshot.PodEnd, error) {
		return step.describeFailures(ctx, failed, covered)
	})
}

// inEachStep gathers what look finds in some steps of a period, each of which is named by its end.
func inEachStep[Item any](
	ctx context.Context, r reader, items map[time.Time][]Item, look func(context.Context, reader, []Item) ([]snapshot.PodEnd, error),
) ([]snapshot.PodEnd, error) {
	const parts = 300
	var mu sync.Mutex
	var ends []snapshot.PodEnd
	calls := newCalls(ctx)
	for _, end := range slices.SortedFunc(maps.Keys(items), time.Time.Compare) {
		calls.do(func(ctx context.Context) error {
			found, err := look(ctx, r.over(r.period.oneStep(end, parts)), items[end])
			mu.Lock()
			defer mu.Unlock()
			ends = append(ends, found...)
			return err
		})
	}
	err := calls.wait()
	return ends, err
}

// describeFailures says when in the period each pod failed, and where.
func (r reader) describeFailures(ctx context.Context, failed []labels, covered []snapshot.Interval) ([]snapshot.PodEnd, error) {
	askFirsts := r.firstTimes(r.scope.failing)
	r.period.to = r.period.to.Add(r.period.step)
	length, step := r.period.length(), r.period.step
	failing := r.scope.failing(length)
	var firsts, info, running []row
	calls := newCalls(ctx)
	calls.into(&firsts, askFirsts)
	calls.into(&info, r.atEnd(r.identities(failing, length)))
	wasRunning := r.scope.all(podPhase.with(is("phase", "Running"))).most(length + 2*lookback).set()
	calls.into(&running, r.atEnd(wasRunning.where(byPod(), failing).once(byPod())))
	if err := calls.wait(); err != nil {
		return nil, err
	}

	seen := map[labels]time.Time{}
	for _, each := range firsts {
		seen[each.Labels] = each.last().stamp()
	}
	ran := map[podKey]bool{}
	for _, each := range running {
		ran[each.Labels.pod()] = true
	}
	pods := podsIn(info)
	var ends []snapshot.PodEnd
	for _, each := range failed {
		end := snapshot.PodEnd{Pod: cmp.Or(pods[each.pod()], each.newPod()), Reason: each.Reason, Ran: ran[each.pod()]}
		if !date(&end, cmp.Or(seen[each], r.period.to), covered, step) {
			continue
		}
		end.Ran = end.Ran || end.Time.IsZero() // In a gap it may have, for all that is known.
		ends = append(ends, end)
	}
	return ends, nil
}

// firstTimes asks when in the period each series of an expression, which gives 1, first appeared.
func (r reader) firstTimes(within func(window time.Duration) expr) func(context.Context) ([]row, error) {
	// The subquery's steps are not aligned with the period, so it runs on a little.
	r.period.to = r.period.to.Add(r.period.step)
	return r.atEnd((within(r.period.step) + " * time()").across("min_over_time", r.period.length(), r.period.step))
}

// date gives an end the time at which it was first seen or, after a gap, the start of that.
// It reports false for one that was there when the store started.
func date(end *snapshot.PodEnd, seen time.Time, covered []snapshot.Interval, slack time.Duration) bool {
	watched, last := watchedBefore(covered, seen, slack)
	if watched {
		end.Time = seen
	} else {
		end.NotBefore = last
	}
	return !last.IsZero()
}

// identities gives the node and the owner of the pods that another expression has.
func (r reader) identities(of expr, window time.Duration) expr {
	return r.scope.all(podInfo).most(window).where(byPod(), of).once(byPod(byNode("created_by_kind", "created_by_name")...))
}

// podsIn prefers a pod's row from after it was scheduled.
func podsIn(info []row) map[podKey]*snapshot.Pod {
	pods := map[podKey]*snapshot.Pod{}
	for _, each := range info {
		if key := each.Labels.pod(); pods[key] == nil || each.Labels.node() > pods[key].Node {
			pods[key] = each.Labels.newPod()
		}
	}
	return pods
}
