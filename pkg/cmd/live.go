package cmd

import (
	"context"
	"iter"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine/monitor"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/tui"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// recallTimeout keeps a slow store from holding up the second round.
const recallTimeout = 10 * time.Second

// liveView is --watch on a terminal.
type liveView struct {
	env      environment
	session  *session
	question question
	// feed is nil for a still.
	feed     source.Feed
	interval time.Duration

	guide *guide
	// notes are on the whole watch.
	notes []report.Note
}

func (v *liveView) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rounds, round, err := v.start(ctx)
	if err != nil {
		return err
	}
	v.session.progress = progress{} // The screen is the view's from here on.
	printer := *v.session.outlet.printer
	v.guide = newGuide(*v.session, v.question)

	// The first round's errors, such as a mistyped name, end the command before the screen is taken over.
	view := tui.View{First: v.frameOf(ctx, round), Interval: v.interval, Origin: printer.Origin, Printer: printer}
	if err := view.First.Answer.Err; err != nil {
		return err
	}
	if rounds != nil {
		view.Later = v.frames(ctx, rounds, round)
	}
	terminal, release := v.env.terminal()
	defer release()
	return tui.Run(ctx, terminal, view)
}

// start returns no monitor for a still.
func (v *liveView) start(ctx context.Context) (*monitor.Monitor, monitor.Round, error) {
	defer v.session.reading()()
	if v.feed != nil {
		return monitor.Start(ctx, v.feed, v.session.viewing)
	}
	snap, err := v.session.source.Read(ctx, v.question.request())
	if err != nil {
		return nil, monitor.Round{}, err
	}
	return nil, monitor.Still(snap, v.session.viewing), nil
}

func (v *liveView) frames(ctx context.Context, rounds *monitor.Monitor, first monitor.Round) iter.Seq[tui.Frame] {
	return func(yield func(tui.Frame) bool) {
		hasHistory := v.session.source.Prometheus() != nil && v.session.viewing.Resource == eviction.Memory
		if hasHistory && !yield(v.frameOf(ctx, v.recall(ctx, rounds, first))) {
			return
		}
		for round := range rounds.Every(ctx, v.interval) {
			if !yield(v.frameOf(ctx, round)) {
				return
			}
		}
	}
}

// recall starts the trends from a store's history. Without that they only take longer.
func (v *liveView) recall(ctx context.Context, rounds *monitor.Monitor, first monitor.Round) monitor.Round {
	ctx, cancel := context.WithTimeout(ctx, recallTimeout)
	defer cancel()
	snap := first.Views.Snapshot()
	var nodes []string
	if len(snap.Nodes) <= source.MostShortlisted {
		nodes = snap.NodeNames()
	}
	span, err := v.session.source.Prometheus().NodeHistory(ctx, nodes, monitor.RecallFor, snap.TakenAt)
	if err != nil {
		var failed message.List
		failed.Add(message.Remark("store-failed", "trends start from now, as Prometheus gave no history: "+err.Error()))
		v.notes = failed.Report()
		return first
	}
	return rounds.Recall(first, span)
}

func (v *liveView) frameOf(ctx context.Context, round monitor.Round) tui.Frame {
	// The deaths have a pane, and so are not among the notes.
	input := inspect.Input{Views: round.Views, Trends: round.Trends, Growth: round.Growth}
	a, err := v.question.answer(ctx, input)
	snap := round.Views.Snapshot()
	var dead []report.Ref
	for i := range round.Deaths {
		dead = append(dead, round.Deaths[i].Metadata.Ref())
	}
	return tui.Frame{
		Answer:  v.pageOf(a, err),
		Gate:    v.session.outlet.gate(a),
		Lost:    round.Lost,
		Cluster: snap.Cluster,
		At:      snap.TakenAt,
		Names:   namesIn(snap, asksForAllNodes(v.question.request()), dead...),
		Deaths:  round.Deaths,
		Notes:   v.notes,
		Answers: roundGuide{ctx: ctx, guide: v.guide, input: input},
	}
}

// pageOf leaves a table as text where the user has chosen its columns.
func (v *liveView) pageOf(a answer, err error) tui.Answer {
	page := a.page
	if printer := v.session.outlet.printer; printer.Format.Wide() || len(printer.Labels) > 0 {
		page = tui.Answer{Pod: page.Pod}
	}
	page.Print = a.print
	page.Err = err
	return page
}
