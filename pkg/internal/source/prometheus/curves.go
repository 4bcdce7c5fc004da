package prometheus

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Peaks reads the highest usage of each pod on the nodes, in the given length of time before end. A pod can have several entries.
func (s *Client) Peaks(ctx context.Context, nodes []string, length time.Duration, end time.Time) ([]snapshot.Peak, error) {
	r, err := s.newReader(ctx, periodOf(length, end, 1))
	if err != nil {
		return nil, err
	}
	r, err = r.forNodes(nodes...).withOneStepPerPiece(ctx, length)
	if err != nil {
		return nil, err
	}

	var peaks []snapshot.Peak
	err = r.eachPod(ctx, podFallbacks("id"), func(from seriesOption, each row) {
		if uid, part := each.Labels.cgroupUID(); !part {
			peaks = append(peaks, snapshot.Peak{Ref: each.Labels.ref(), UID: uid, Bytes: each.highest().rounded(), Series: from.series})
		}
	})
	return peaks, err
}

// withOneStepPerPiece returns a reader for the given length of time, with steps that are as long as one request may cover.
func (r reader) withOneStepPerPiece(ctx context.Context, length time.Duration) (reader, error) {
	r, err := r.withPieceLength(ctx)
	r.period = periodOf(length, r.period.to, int((length+r.period.piece-1)/r.period.piece))
	r.period.piece = r.period.step
	return r, err
}

// eachPod calls visit for the rows of each node. It uses the first of the fallbacks that has data for that node.
func (r reader) eachPod(ctx context.Context, fallbacks []seriesOption, visit func(seriesOption, row)) error {
	lacking := sets.New(r.names()...)
	return r.tryEachSeries(ctx, fallbacks, func(from seriesOption, rows []row) []string {
		served := sets.New[string]()
		for _, each := range rows {
			if node := r.nodeOf(&each.Labels, each.last().time()); lacking.Has(node) {
				served.Insert(node)
				visit(from, each)
			}
		}
		lacking = lacking.Difference(served)
		return sets.List(lacking)
	})
}

// UsageHistory reads the memory usage of a node, its pods and its system daemons before a termination. The last 30 minutes have every sample, and the
// day before them has longer steps.
func (s *Client) UsageHistory(ctx context.Context, node string, terminatedAt time.Time) (*snapshot.UsageHistory, error) {
	// Read a little past the termination: after a sudden spike, the eviction comes before the scrape that shows which pod grew.
	const after, recentLength, earlierSteps = 90 * time.Second, 30 * time.Minute, 180
	recent := periodWithStep(recentLength, terminatedAt.Add(after), minStep)
	earlier := periodOf(units.Day, recent.from, earlierSteps)
	r, err := s.newReader(ctx, periodOf(recentLength, recent.to, 1))
	if err != nil {
		return nil, err
	}
	r = r.forNodes(node)

	whole, pods, daemons := curves{}, curves{}, curves{}
	for _, part := range []reader{r.over(earlier), r.over(recent)} {
		queries := newQueryGroup(ctx)
		queries.do(func(ctx context.Context) error {
			return part.eachPod(ctx, podFallbacks(), func(from seriesOption, each row) { pods.add(each.Labels.ref(), from, each) })
		})
		queries.do(func(ctx context.Context) error {
			return part.eachPod(ctx, nodeFallbacks(), func(from seriesOption, each row) { whole.add(snapshot.Ref{}, from, each) })
		})
		queries.do(func(ctx context.Context) error {
			return part.eachPod(ctx, []seriesOption{directSeries(daemonCgroups(), byTarget("id"))}, func(from seriesOption, each row) {
				daemons.add(snapshot.Ref{Name: each.Labels.Cgroup}, from, each)
			})
		})
		if err := queries.wait(); err != nil {
			return nil, err
		}
	}
	history := &snapshot.UsageHistory{Pods: pods.sorted(), Daemons: daemons.sorted()}
	if all := whole.sorted(); len(all) > 0 {
		history.Node = all[0]
	}
	return history, nil
}

type curves map[snapshot.Ref]*snapshot.Curve

func (c curves) add(ref snapshot.Ref, from seriesOption, each row) {
	if c[ref] == nil {
		c[ref] = &snapshot.Curve{Ref: ref}
	}
	c[ref].Series = from.series
	for _, at := range each.Points {
		c[ref].Samples = append(c[ref].Samples, at.sample())
	}
}

// sorted returns the curves by name, with their samples by time. Of two samples at the same time, it keeps the larger.
func (c curves) sorted() []snapshot.Curve {
	var all []snapshot.Curve
	for curve := range maps.Values(c) {
		slices.SortFunc(curve.Samples, func(a, b snapshot.Sample) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(b.Bytes, a.Bytes)) })
		curve.Samples = slices.CompactFunc(curve.Samples, func(a, b snapshot.Sample) bool { return a.Time.Equal(b.Time) })
		all = append(all, *curve)
	}
	slices.SortFunc(all, func(a, b snapshot.Curve) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// WorkloadPeaks reads the highest usage of each pod and container in a namespace ("" for all), deleted pods included.
func (s *Client) WorkloadPeaks(ctx context.Context, namespace string, length time.Duration, end time.Time) ([]snapshot.Peak, error) {
	r, err := s.newReader(ctx, periodOf(length, end, 1))
	if err != nil {
		return nil, err
	}
	if namespace != "" {
		r.scope.always = append(slices.Clip(r.scope.always), is("namespace", namespace))
	}
	r, err = r.withOneStepPerPiece(ctx, length)
	if err != nil {
		return nil, err
	}

	var peaks []snapshot.Peak
	for _, m := range []metric{podCgroups(workingSet), podWorkingSet, containers(workingSet)} {
		rows, err := r.eachStep(r.scope.all(m).maxOver(r.period.step).deduplicated(byName("container")))(ctx)
		if err != nil {
			return nil, err
		}
		for _, each := range rows {
			peaks = append(peaks, snapshot.Peak{Ref: each.Labels.ref(), Container: each.Labels.Container, Bytes: each.highest().rounded()})
		}
	}
	return peaks, nil
}

// WorkloadCurves reads the usage of each container in the pods that are named after a workload, deleted pods included.
// The samples are closer together towards the end, and each is the highest value of its step.
func (s *Client) WorkloadCurves(ctx context.Context, workload snapshot.Subject, length time.Duration, end time.Time) ([]snapshot.ContainerCurve, error) {
	if _, err := s.Connect(ctx); err != nil {
		return nil, err
	}
	r := reader{connection: s.connection.Load(), scope: scope{always: s.address.matchers}}
	// A controller truncates a long name before it adds its own suffix.
	const keptInPodNames = 40
	prefix := workload.Name[:min(len(workload.Name), keptInPodNames)]
	picked := r.scope.all(containers(workingSet).with(is("namespace", workload.Namespace), matches("pod", anyOf([]string{prefix})+".*")))

	var all []snapshot.ContainerCurve
	indexes := map[[2]string]int{}
	for _, part := range finerTowards(end, length) {
		rows, err := r.over(part).eachStep(picked.maxOver(part.step).deduplicated(byName("container")))(ctx)
		if err != nil {
			return nil, err
		}
		for _, each := range rows {
			ref := each.Labels.ref()
			key := [2]string{ref.Name, each.Labels.Container}
			if _, seen := indexes[key]; !seen {
				indexes[key] = len(all)
				all = append(all, snapshot.ContainerCurve{Ref: ref, Container: each.Labels.Container})
			}
			for _, at := range each.Points {
				all[indexes[key]].Samples = append(all[indexes[key]].Samples, at.sample())
			}
		}
	}
	for _, curve := range all {
		slices.SortFunc(curve.Samples, func(a, b snapshot.Sample) int { return a.Time.Compare(b.Time) })
	}
	return all, nil
}

// finerTowards splits the time before end into periods, newest first. Older periods have longer steps.
func finerTowards(end time.Time, length time.Duration) (parts []period) {
	start := end.Add(-length)
	for _, tier := range []struct{ length, step time.Duration }{
		{time.Hour, 15 * time.Second},
		{units.Day, 2 * time.Minute},
		{length, 30 * time.Minute},
	} {
		if end.After(start) {
			part := periodWithStep(min(tier.length, end.Sub(start)), end, tier.step)
			parts = append(parts, part)
			end = part.from
		}
	}
	return parts
}
