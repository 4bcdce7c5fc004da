package cmd

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
)

type watchFlags struct {
	on       bool
	interval time.Duration
}

func (f *watchFlags) register(command *cobra.Command) {
	command.Flags().BoolVarP(&f.on, "watch", "w", false, "Watch, with each node's trend and time left. On a terminal, this opens the live view")
	command.Flags().DurationVar(&f.interval, "interval", 10*time.Second, "The time between the updates of --watch")
}

// run repeats a query until the command is interrupted. On a terminal it shows the live view. Otherwise it prints each round.
func (f *watchFlags) run(ctx context.Context, env environment, s *session, query engine.Watchable) error {
	watch := s.engine.Watch(query, s.isInteractive())
	switch {
	case watch.Unchanging != nil && !s.isInteractive():
		return watch.Unchanging
	case s.printer.Format.Metrics():
		return errors.New("-o prometheus prints its samples once; leave out --watch, and run the command on a timer")
	case f.interval < time.Second:
		return errors.New("--interval must be at least 1s; a kubelet samples only every 10s")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first, later, err := watch.Start(ctx, f.interval)
	switch {
	case err != nil:
		return err
	case s.isInteractive():
		return liveView{session: s, query: query}.run(ctx, env, first, later, f.interval)
	}
	if ended, err := s.printRound(first); ended {
		return err
	}
	for round := range later {
		if ended, err := s.printRound(round); ended {
			return err
		}
	}
	return ctx.Err()
}

// printRound prints one round and reports whether the watch has ended. A failed CI check does not end the watch, because a later round may
// pass.
func (s *session) printRound(round engine.Round) (ended bool, err error) {
	s.printer.NextRound()
	if round.Lost != nil {
		s.printer.Tell("Retrying: " + round.Lost.Error())
	}
	if round.Err != nil {
		return true, round.Err
	}
	switch err := s.print(round.Result); {
	case errors.Is(err, syscall.EPIPE):
		return true, round.FailedCheck // The reader has closed the pipe, as head does.
	case err != nil:
		return true, err
	case round.FailedCheck != nil:
		s.printer.Tell(round.FailedCheck.Error())
	}
	return false, nil
}
