package cmd

import (
	"fmt"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// showProgress keeps a line on a terminal's standard error once a read has taken a second. stop clears it.
func (o *origin) showProgress() (stop func()) {
	if !o.env.screenOf(o.streams.ErrOut).Terminal || o.verbosity > 0 {
		return func() {}
	}
	done, cleared := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		shown := 0
		for wait := time.Second; ; wait = time.Second / 5 {
			select {
			case <-time.After(wait):
				answers, bytes := o.client.Progress()
				line := fmt.Sprintf("Reading the cluster: %s, %s", units.Count(int(answers), "answer"), units.Bytes(bytes))
				fmt.Fprintf(o.streams.ErrOut, "\r%-*s", shown, line)
				shown = max(shown, len(line))
			case <-done:
				if shown > 0 {
					fmt.Fprintf(o.streams.ErrOut, "\r%*s\r", shown, "")
				}
				return
			}
		}
	}()
	return func() { close(done); <-cleared }
}
