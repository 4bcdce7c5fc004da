package cmd

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine/monitor"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
)

type watchFlags struct {
	on       bool
	interval time.Duration
}

func (f *watchFlags) register(command *cobra.Command) {
	command.Flags().BoolVarP(&f.on, "watch", "w", false, "Keep answering, with each node's trend and time left; on a terminal, a view to walk through")
	command.Flags().DurationVar(&f.interval, "interval", 10*time.Second, "With --watch: the time between rounds")
}

// question is something that can be asked once, or again and again.
type question interface {
	request() source.Request
	answer(ctx context.Context, input inspect.Input) (answer, error)
}

// toRunner asks the question once or, with --watch, until the command is interrupted.
func (f *watchFlags) toRunner(env environment, s *session, q question) (runner, error) {
	if !f.on {
		return once{session: s, question: q}, nil
	}
	feed, unchanging := s.source.Follow(q.request())
	switch {
	case unchanging != nil && !s.outlet.isScreen():
		return nil, unchanging
	case s.outlet.printer.Format.Metrics():
		return nil, errors.New("-o prometheus is one set of samples; leave out --watch, and run it on a timer")
	case f.interval < time.Second:
		return nil, errors.New("--interval must be at least 1s; a kubelet samples only every 10s")
	case s.outlet.isScreen():
		return &liveView{env: env, session: s, question: q, feed: feed, interval: f.interval}, nil
	}
	return &watch{session: s, question: q, feed: feed, interval: f.interval}, nil
}

type once struct {
	session  *session
	question question
}

func (o once) run(ctx context.Context) error {
	views, err := o.session.read(ctx, o.question.request())
	if err != nil {
		return err
	}
	a, err := o.question.answer(ctx, inspect.Input{Views: views})
	if err != nil {
		return err
	}
	return o.session.outlet.deliver(a)
}

// watch is --watch into a pipe, or in a format for machines.
type watch struct {
	session  *session
	question question
	feed     source.Feed
	interval time.Duration
}

// run prints each round after the one before.
func (w *watch) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := w.session.reading()
	rounds, first, err := monitor.Start(ctx, w.feed, w.session.viewing)
	stop()
	if err != nil {
		return err
	}
	if ended, err := w.print(ctx, first); ended {
		return err
	}
	for round := range rounds.Every(ctx, w.interval) {
		if ended, err := w.print(ctx, round); ended {
			return err
		}
	}
	return ctx.Err()
}

// print tells of a failed gate and goes on, as a later round may pass.
func (w *watch) print(ctx context.Context, round monitor.Round) (ended bool, err error) {
	printer := w.session.outlet.printer
	printer.NextRound()
	if round.Lost != nil {
		printer.Tell("Retrying: " + round.Lost.Error())
	}
	a, err := w.question.answer(ctx, inspect.Input{Views: round.Views, Trends: round.Trends, Growth: round.Growth, News: round.News})
	if err != nil {
		return true, err
	}
	gate := w.session.outlet.gate(a)
	err = a.print(printer)
	switch {
	case errors.Is(err, syscall.EPIPE):
		return true, gate // The reader has seen enough, as head does.
	case err != nil:
		return true, err
	case gate != nil:
		printer.Tell(gate.Error())
	}
	return false, nil
}
