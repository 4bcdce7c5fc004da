package cmd

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	progressAfter = time.Second
	progressEvery = 200 * time.Millisecond
)

// progress is a line on a terminal that counts a slow read's answers.
type progress struct {
	out   io.Writer
	count func() (answers, bytes int64)
	// signingIn is true while a credential plugin runs. The terminal is then the plugin's, for its prompt.
	signingIn func() bool
}

// start shows the line once the read has taken a while. stop clears it.
func (p progress) start() (stop func()) {
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() { p.showUntil(done) })
	return func() {
		close(done)
		showing.Wait()
	}
}

func (p progress) showUntil(done <-chan struct{}) {
	width := 0
	for wait := progressAfter; ; wait = progressEvery {
		select {
		case <-time.After(wait):
			if p.signingIn() {
				continue
			}
			answers, received := p.count()
			line := fmt.Sprintf("Reading the cluster: %s, %s", units.Count(int(answers), "answer"), units.Bytes(received))
			fmt.Fprintf(p.out, "\r%-*s", width, line)
			width = max(width, len(line))
		case <-done:
			if width > 0 && !p.signingIn() {
				fmt.Fprintf(p.out, "\r%*s\r", width, "")
			}
			return
		}
	}
}
