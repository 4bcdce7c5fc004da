// Package monitor follows a cluster over time.
package monitor

import (
	"context"
	"iter"
	"slices"
	"time"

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
	// Growth is each pod's change a minute, where that is known.
	Growth map[snapshot.Ref]int64
	// Deaths are all that are known, latest first, with repeats folded.
	Deaths []termination.Termination
	// News announces the recent deaths, latest first.
	News []report.Note
	// Lost is why this round could not be read. Views then has the last figures, aged and marked stale.
	Lost error
}

// Monitor takes rounds. It remembers only what still exists, so its memory stays flat.
type Monitor struct {
	feed    source.Feed
	options nodeview.Options

	last *snapshot.Snapshot
	// lastAt is when last came, by our own clock.
	lastAt  time.Time
	history history
	deaths  obituaries
	clocks  clocks
}

// Start takes the first round, without which there is nothing to follow.
func Start(ctx context.Context, feed source.Feed, options nodeview.Options) (*Monitor, Round, error) {
	snap, err := feed.Next(ctx)
	if err != nil {
		return nil, Round{}, err
	}
	m := &Monitor{feed: feed, options: options}
	return m, m.observe(snap), nil
}

// Still is the one round of a record that does not change. It has no trends.
func Still(snap *snapshot.Snapshot, options nodeview.Options) Round {
	var deaths obituaries
	deaths.notice(snap, &history{})
	return Round{Views: nodeview.All(snap, options), Deaths: deaths.roll}
}

// RecallFor is how much of a store's history starts the trends.
const RecallFor = 10 * time.Minute

// Recall gives the latest round again, with memory trends that start from a store's history.
func (m *Monitor) Recall(latest Round, span *snapshot.NodeHistory) Round {
	m.history.recall(latest.Views, span)
	return m.roundOf(latest.Views)
}

// Every yields the further rounds until ctx ends.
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
		return m.withoutNews(err)
	}
	return m.observe(snap)
}

func (m *Monitor) observe(snap *snapshot.Snapshot) Round {
	m.last, m.lastAt = snap, time.Now()
	for _, death := range m.deaths.notice(snap, &m.history) {
		m.history.restartAfter(&death)
	}
	withSetClock := m.clocks.read(snap)
	m.options.ClockLeads = m.clocks.leads(snap)
	views := nodeview.All(snap, m.options)
	for _, node := range withSetClock {
		m.history.restartWithPods(views.Node(node))
	}
	m.history.record(views)
	return m.roundOf(views)
}

func (m *Monitor) roundOf(views *nodeview.Views) Round {
	return Round{
		Views:  views,
		Trends: m.history.trends(views),
		Growth: m.history.growth(views),
		Deaths: slices.Clone(m.deaths.roll),
		News:   m.deaths.notes(),
	}
}

// withoutNews makes a round of the last snapshot, as old as it is by now.
func (m *Monitor) withoutNews(cause error) Round {
	aged := *m.last
	aged.TakenAt = aged.TakenAt.Add(time.Since(m.lastAt))
	options := m.options
	options.Outdated = true
	round := m.roundOf(nodeview.All(&aged, options))
	round.Lost = cause
	return round
}
