package cmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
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

// question is what a command asks of a cluster, and how it prints the answer to a snapshot.
type question struct {
	request cluster.Request
	options analysis.Options
	show    func(*snapshot.Snapshot, analysis.Options, *render.Printer) error
}

// answer answers a question once or, with --watch, until it is interrupted.
func (f *watchFlags) answer(ctx context.Context, from *origin, printer *render.Printer, q question) error {
	switch {
	case !f.on:
		snap, err := from.read(ctx, q.request)
		if err != nil {
			return err
		}
		return q.show(snap, q.options, printer)
	case from.saved != nil:
		return errors.New("a snapshot does not change; leave out --watch, or watch a cluster")
	case printer.Format.Metrics():
		return errors.New("-o prometheus is one set of samples; leave out --watch, and run it on a timer")
	case f.interval < time.Second:
		return errors.New("--interval must be at least 1s; a kubelet samples only every 10s")
	}
	q.options.Tracker = &analysis.Tracker{}
	w := &watch{question: q, origin: from, printer: printer, interval: f.interval, rounds: from.client.Watch(from.complete(q.request))}
	return w.run(ctx)
}

// watch is a question being asked again and again.
type watch struct {
	question
	*origin
	printer  *render.Printer
	interval time.Duration
	rounds   *cluster.Watcher

	snap *snapshot.Snapshot
	// takenAt is when snap came, by our own clock.
	takenAt time.Time
	// lost is why the last round failed, if it did.
	lost error
}

type round struct {
	snap *snapshot.Snapshot
	err  error
}

func (w *watch) run(ctx context.Context) error {
	stop := w.showProgress()
	snap, err := w.rounds.Next(ctx)
	if stop(); err != nil {
		return err
	}
	w.take(round{snap: snap})
	// The first round's errors, such as a mistyped name, end the command before the screen is taken over.
	if _, _, err := w.render(w.printer.OutScreen); err != nil {
		return err
	}
	draw, resized := w.append, (<-chan time.Time)(nil)
	if w.printer.OutScreen.Terminal && w.printer.Format.Human() {
		live, ticker := render.NewLive(w.streams.Out), time.NewTicker(resizeCheck)
		defer live.Close()
		defer ticker.Stop()
		draw, resized = func() error { return w.redraw(live) }, ticker.C
	}

	next := make(chan round)
	go w.poll(ctx, next)
	for screen, changed := w.env.screenOf(w.streams.Out), true; ; {
		if changed {
			if err := draw(); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case r := <-next:
			w.take(r)
			changed = true
		case <-resized:
			now := w.env.screenOf(w.streams.Out)
			screen, changed = now, now != screen
		}
	}
}

func (w *watch) poll(ctx context.Context, next chan<- round) {
	ticker := time.NewTicker(w.interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			snap, err := w.rounds.Next(ctx)
			select {
			case next <- round{snap, err}:
			case <-ctx.Done():
			}
		}
	}
}

// take accepts a round. One that failed leaves the last snapshot on show, aged and marked stale.
func (w *watch) take(r round) {
	now := time.Now()
	if w.lost, w.options.Outdated = r.err, r.err != nil; r.err == nil {
		w.snap = r.snap
		w.options.Tracker.Observe(r.snap, w.options)
	} else {
		aged := *w.snap
		aged.TakenAt = aged.TakenAt.Add(now.Sub(w.takenAt))
		w.snap = &aged
	}
	w.takenAt = now
}

// render prints the present answer into buffers.
func (w *watch) render(screen render.Screen) (answer, notes string, err error) {
	var out, errOut bytes.Buffer
	printer := *w.printer
	printer.Out, printer.Err, printer.OutScreen, printer.ErrScreen = &out, &errOut, screen, screen
	err = w.showOn(&printer)
	return out.String(), errOut.String(), err
}

func (w *watch) showOn(printer *render.Printer) error {
	if w.lost != nil {
		printer.Tell("Retrying: " + w.lost.Error())
	}
	err := w.show(w.snap, w.options, printer)
	if _, failedGate := errors.AsType[gateError](err); failedGate {
		printer.Tell(err.Error())
		return nil
	}
	return err
}

func (w *watch) redraw(live *render.Live) error {
	screen := w.env.screenOf(w.streams.Out)
	answer, notes, err := w.render(screen)
	if err != nil {
		answer = render.Plain(err.Error())
	}
	return live.Draw(screen, fmt.Sprintf("Every %s, at %s. Ctrl-C ends it.", w.interval, w.snap.TakenAt.Format("15:04:05Z")), answer, notes)
}

func (w *watch) append() error {
	w.printer.NextRound()
	return w.showOn(w.printer)
}
