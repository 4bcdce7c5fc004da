package cmd

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// longestObservation keeps a mistyped --observe from running for days.
const longestObservation = 24 * time.Hour

// observeFlag is --observe. It is zero unless given.
type observeFlag struct{ length time.Duration }

func (f *observeFlag) register(command *cobra.Command) {
	command.Flags().Var(&parsedValue{kind: "duration", parse: func(text string) (err error) {
		f.length, err = units.ParseDuration(text)
		if err == nil && (f.length < 10*time.Second || f.length > longestObservation) {
			return errors.New("it must be from 10s to 24h, such as 10m")
		}
		return err
	}}, "observe", "Sample usage for this long first, such as 10m, to tell a leak from normal usage. Ctrl-C ends the sampling early")
}

// answerAfterObserving returns the answer to a query, after sampling usage if --observe was given.
func (s *session) answerAfterObserving(command *cobra.Command, query engine.ObserveQuery, answer func() (engine.Result, error)) (engine.Result, error) {
	if query.Length == 0 {
		return answer()
	}
	for _, other := range []string{"watch", "at", "from", "demo"} {
		if command.Flags().Changed(other) {
			return engine.Result{}, fmt.Errorf("--observe samples a live cluster and then answers once; leave out either it or --%s", other)
		}
	}
	// A mistake such as a wrong name should not take the whole observation to show.
	if result, err := answer(); err != nil {
		return result, err
	}

	ctx, stop := untilInterrupt(command.Context())
	clearLine := s.showObservation(&query)
	observation, err := s.engine.Observe(ctx, query)
	stop()
	clearLine()
	if err != nil {
		return engine.Result{}, err
	}
	s.engine.Observation = observation
	return answer()
}

// showObservation makes a query print its progress: a line that counts up on a terminal, and otherwise one line at the start.
func (s *session) showObservation(query *engine.ObserveQuery) (clearLine func()) {
	out, length, width := s.printer.Err, units.Age(query.Length), 0
	query.Sampled = func(elapsed time.Duration) {
		switch {
		case s.printer.ErrScreen.Terminal:
			line := fmt.Sprintf("Observing usage: %s of %s. Ctrl-C answers now.", units.Age(elapsed), length)
			fmt.Fprintf(out, "\r%-*s", width, line)
			width = max(width, len(line))
		case elapsed == 0:
			fmt.Fprintf(out, "Observing usage for %s.\n", length)
		}
	}
	return func() {
		if width > 0 {
			fmt.Fprintf(out, "\r%*s\r", width+len("^C"), "")
		}
	}
}
