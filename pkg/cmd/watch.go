package cmd

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/monitor"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
)

// resizeCheck is how often the window's size is looked at, which unlike a signal works everywhere.
const resizeCheck = 200 * time.Millisecond

type watchFlags struct {
	on       bool
	interval time.Duration
}

func (f *watchFlags) register(command *cobra.Command) {
	command.Flags().BoolVarP(&f.on, "watch", "w", false, "Keep answering, with each node's trend and the time left until it evicts")
	command.Flags().DurationVar(&f.interval, "interval", 10*time.Second, "With --watch: the time between rounds")
}

// question is something that can be asked once, or again and again.
type question interface {
	request() source.Request
	answer(ctx context.Context, input analysis.Input) (answer, error)
}

// toRunner asks the question once or, with --watch, until the command is interrupted.
func (f *watchFlags) toRunner(env environment, s *session, q question) (runner, error) {
	if !f.on {
		return once{session: s, question: q}, nil
	}
	feed, err := s.source.Follow(q.request())
	switch {
	case err != nil:
		return nil, err
	case s.outlet.printer.Format.Metrics():
		return nil, errors.New("-o prometheus is one set of samples; leave out --watch, and run it on a timer")
	case f.interval < time.Second:
		return nil, errors.New("--interval must be at least 1s; a kubelet samples only every 10s")
	}
	return &watch{env: env, session: s, question: q, feed: feed, interval: f.interval}, nil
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
	a, err := o.question.answer(ctx, analysis.Input{Views: views})
	if err != nil {
		return err
	}
	return o.session.outlet.deliver(a)
}

type watch struct {
	env      environment
	session  *session
	question question
	feed     source.Feed
	interval time.Duration
}

func (w *watch) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := w.session.reading()
	rounds, round, err := monitor.Start(ctx, w.feed, w.session.viewing)
	stop()
	if err != nil {
		return err
	}

	// The first round's errors, such as a mistyped name, end the command before the screen is taken over.
	printer := w.session.outlet.printer
	first := w.answer(ctx, round)
	if _, _, err := first.render(*printer, printer.OutScreen); err != nil {
		return err
	}
	frames := make(chan frame)
	go func() {
		for round := range rounds.Every(ctx, w.interval) {
			select {
			case frames <- w.answer(ctx, round):
			case <-ctx.Done():
			}
		}
	}()
	if printer.OutScreen.Terminal && printer.Format.Human() {
		return w.redraw(ctx, first, frames)
	}
	return w.append(ctx, first, frames)
}

func (w *watch) answer(ctx context.Context, round monitor.Round) frame {
	a, err := w.question.answer(ctx, analysis.Input{Views: round.Views, Trends: round.Trends, News: round.News})
	a.gate = w.session.outlet.gate(a)
	return frame{at: round.Views.Snapshot().TakenAt, lost: round.Lost, answer: a, err: err}
}

// append prints each frame after the one before, as a pipe needs.
func (w *watch) append(ctx context.Context, shown frame, frames <-chan frame) error {
	printer := w.session.outlet.printer
	for {
		printer.NextRound()
		err := shown.print(printer)
		if errors.Is(err, syscall.EPIPE) {
			return shown.answer.gate // The reader has seen enough, as head does.
		}
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case shown = <-frames:
		}
	}
}

// redraw keeps the latest frame on a terminal.
func (w *watch) redraw(ctx context.Context, shown frame, frames <-chan frame) error {
	out := w.env.streams.Out
	live := render.NewLive(out)
	defer live.Close()
	ticker := time.NewTicker(resizeCheck)
	defer ticker.Stop()

	var drawnOn render.Screen
	for isNew := true; ; {
		if screen := w.env.screenOf(out); isNew || screen != drawnOn {
			if err := w.draw(live, screen, shown); err != nil {
				return err
			}
			drawnOn = screen
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case shown = <-frames:
			isNew = true
		case <-ticker.C:
			isNew = false
		}
	}
}

func (w *watch) draw(live *render.Live, screen render.Screen, f frame) error {
	body, foot, err := f.render(*w.session.outlet.printer, screen)
	if err != nil {
		body = render.Plain(err.Error())
	}
	title := fmt.Sprintf("Every %s, at %s. Ctrl-C ends it.", w.interval, f.at.Format("15:04:05Z"))
	return live.Draw(screen, title, body, foot)
}
