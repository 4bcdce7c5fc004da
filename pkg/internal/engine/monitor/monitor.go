// Package monitor reads a cluster repeatedly, for --watch and --observe. It records usage, forecasts evictions and records terminations.
package monitor

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/cause"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Round is the cluster at one moment of a watch. Later rounds do not change it.
type Round struct {
	Views *nodeview.Views
	// Trends has an entry for each node.
	Trends map[string]*report.Trend
	// Growth is each pod's change in usage per minute, where that is known.
	Growth map[snapshot.Ref]int64
	// Curves are the usage of the pods and nodes so far.
	Curves []snapshot.Curve
	// Terminations are all known terminations, latest first. Repeated terminations are merged into one entry.
	Terminations []termination.Termination
	// TerminationNotes has a note for each recent termination, latest first.
	TerminationNotes []report.Note
	// ReadErr is the error if this round could not be read. Views then has the last known values, marked as stale.
	ReadErr error
}

// Monitor produces the rounds of a watch. It merges old samples and forgets deleted pods, so its memory use is bounded.
type Monitor struct {
	feed    source.Feed
	options nodeview.Options

	last *snapshot.Snapshot
	// lastAt is when the last snapshot was received, by the local clock.
	lastAt       time.Time
	history      history
	terminations terminationLog
	clocks       clocks
}

// Start reads the first round. An error in the first round is returned, and a later error only sets Round.ReadErr.
// The usage of a deleted pod is remembered for keepFor.
func Start(ctx context.Context, feed source.Feed, options nodeview.Options, keepFor time.Duration) (*Monitor, Round, error) {
	snap, err := feed.Next(ctx)
	if err != nil {
		return nil, Round{}, err
	}
	m := &Monitor{feed: feed, options: options}
	m.history.usage = recorder{tracks: map[snapshot.Consumer]*track{}, keepFor: keepFor}
	return m, m.observe(snap), nil
}

// SingleRound returns the only round of a saved snapshot or dump. The round has no trends.
func SingleRound(snap *snapshot.Snapshot, options nodeview.Options) Round {
	var log terminationLog
	log.record(snap, &history{})
	return Round{Views: nodeview.All(snap, options), Terminations: log.list}
}

// WithHistory recomputes the latest round, with the nodes' headroom and the pods' usage from Prometheus before the watch's own.
func (m *Monitor) WithHistory(latest Round, headroom *snapshot.NodeHistory, usage []snapshot.Curve) Round {
	m.history.prependHeadroom(latest.Views, headroom)
	m.history.usage.prepend(usage)
	return m.roundOf(latest.Views)
}

// Every yields a new round at each interval until ctx ends.
func (m *Monitor) Every(ctx context.Context, interval time.Duration) iter.Seq[Round] {
	return func(yield func(Round) bool) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			round := m.next(ctx)
			if ctx.Err() != nil || !yield(round) {
				return
			}
		}
	}
}

func (m *Monitor) next(ctx context.Context) Round {
	snap, err := m.feed.Next(ctx)
	if err != nil {
		return m.staleRound(err)
	}
	return m.observe(snap)
}

func (m *Monitor) observe(snap *snapshot.Snapshot) Round {
	m.last, m.lastAt = snap, time.Now()
	m.terminations.record(snap, &m.history)
	withClockJump := m.clocks.update(snap)
	m.options.ClockLeads = m.clocks.leads(snap)
	views := nodeview.All(snap, m.options)
	for _, node := range withClockJump {
		m.history.resetNodeAndPods(views.Node(node))
	}
	m.history.record(views)
	return m.roundOf(views)
}

func (m *Monitor) roundOf(views *nodeview.Views) Round {
	curves := m.history.usage.curves()
	return Round{
		Views:            views,
		Trends:           m.history.trends(views, growth.New(views.Snapshot(), curves, cause.KillsIn(m.terminations.list))),
		Growth:           m.history.growthRates(views),
		Curves:           curves,
		Terminations:     slices.Clone(m.terminations.list),
		TerminationNotes: m.terminations.notes(),
	}
}

// staleRound builds a round from the last snapshot after a failed read. The age of the samples includes the time since then.
func (m *Monitor) staleRound(readErr error) Round {
	aged := *m.last
	aged.TakenAt = aged.TakenAt.Add(time.Since(m.lastAt))
	options := m.options
	options.Outdated = true
	round := m.roundOf(nodeview.All(&aged, options))
	round.ReadErr = readErr
	return round
}
