package prometheus

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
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

// WorkloadPeaks reads the highest and the mean usage of each pod and container in a namespace ("" for all), deleted pods included.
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
	for _, m := range usageMetrics() {
		var highest, means []row
		queries := newQueryGroup(ctx)
		queries.into(&highest, r.eachStep(r.scope.all(m).maxOver(r.period.step).deduplicated(byName("container"))))
		queries.into(&means, r.eachStep(r.scope.all(m).over("avg_over_time", r.period.step).deduplicated(byName("container"))))
		if err := queries.wait(); err != nil {
			return nil, err
		}
		meanOf := make(map[labels]int64, len(means))
		for _, each := range means {
			for _, at := range each.Points {
				meanOf[each.Labels] += at.rounded() / int64(len(each.Points))
			}
		}
		for _, each := range highest {
			peak := snapshot.Peak{Ref: each.Labels.ref(), Container: each.Labels.Container, Bytes: each.highest().rounded(), Mean: meanOf[each.Labels]}
			peaks = append(peaks, peak)
		}
	}
	return peaks, nil
}

// usageMetrics returns the metrics that have the usage of pods and of containers.
func usageMetrics() []metric {
	return []metric{podCgroups(workingSet), podWorkingSet, containers(workingSet)}
}
