package engine

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine/monitor"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
)

// observeEvery is the interval at which a kubelet takes samples.
const observeEvery = 10 * time.Second

// Observation is usage that the engine has sampled itself, with notes on what the samples lack.
type Observation struct {
	samples *snapshot.Observation
	notes   []message.Message
}

// ObserveQuery says what to sample, and for how long.
type ObserveQuery struct {
	Length time.Duration
	// Node, Selector and Pods limit the nodes whose pods are sampled. Each may be empty.
	Node     string
	Selector labels.Selector
	Pods     *snapshot.PodQuery
	// Sampled is called after each round, with the time that has passed.
	Sampled func(elapsed time.Duration)
}

// Observe samples usage for a while. If ctx ends after the first round, it returns the samples so far.
func (e Engine) Observe(ctx context.Context, query ObserveQuery) (*Observation, error) {
	feed, err := e.Source.Follow(source.Request{Node: query.Node, NodeSelector: query.Selector, Pods: query.Pods, FullSummary: true})
	if err != nil {
		return nil, err
	}
	viewing := e.Viewing
	viewing.Resource, viewing.Warn = eviction.Memory, nil
	start := time.Now()
	rounds, last, err := monitor.Start(ctx, feed, viewing, query.Length+time.Hour)
	if err != nil {
		return nil, err
	}
	query.Sampled(0)

	observed := &Observation{samples: &snapshot.Observation{From: last.Views.Snapshot().TakenAt}}
	var failures []error
	for last = range rounds.Every(ctx, min(observeEvery, query.Length)) {
		if last.ReadErr != nil {
			failures = append(failures, last.ReadErr)
		}
		if query.Sampled(time.Since(start)); time.Since(start) >= query.Length {
			break
		}
	}
	observed.samples.Curves, observed.samples.Interrupted = last.Curves, time.Since(start) < query.Length
	if failures != nil {
		observed.notes = append(observed.notes, message.ObservationHasGaps(len(failures), failures[0].Error()))
	}
	return observed, nil
}

// samplesFor returns the samples of this run or, if there are none, those that a snapshot was saved with. It may return nil.
func (q *inquiry) samplesFor(snap *snapshot.Snapshot) *snapshot.Observation {
	if q.Observation != nil {
		return q.Observation.samples
	}
	return snap.Observation
}

// withObservation returns a history with the observed samples after those from Prometheus.
func (q *inquiry) withObservation(history advice.History, snap *snapshot.Snapshot) advice.History {
	samples := q.samplesFor(snap)
	if samples == nil {
		return history
	}
	history.Curves = growth.Join(history.Curves, samples.Curves)
	if q.Observation != nil {
		history.Notes = slices.Concat(history.Notes, q.Observation.notes)
	}
	if samples.Interrupted {
		history.Notes = append(slices.Clip(history.Notes), message.ObservationInterrupted(snap.TakenAt.Sub(samples.From)))
	}
	return history
}
