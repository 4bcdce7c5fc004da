// Package tui is the live view: a stack of pages to walk through, over one round of a watch after another.
package tui

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// ErrInterrupted is what Ctrl-C and signals end the view with.
var ErrInterrupted = errors.New("interrupted")

// resizeCheck is how often the window's size is looked at, which unlike a signal works everywhere.
const resizeCheck = 200 * time.Millisecond

// Answer is what one page shows. With none of the reports, it is the text that Print writes.
type Answer struct {
	Nodes *report.NodeList
	Node  *report.Node
	Pods  *report.PodList
	// Namespace is that of all the Pods, or empty.
	Namespace string
	// Pod is the one that the text explains.
	Pod   *report.Ref
	Print func(*render.Printer) error
	// Err is why there is no answer.
	Err error
}

// Frame is one round.
type Frame struct {
	// Answer is to the question on the command line. Gate is why it fails a gate, or nil.
	Answer Answer
	Gate   error
	// Lost is why the round could not be read, and so has the figures of an earlier one.
	Lost    error
	Cluster string
	At      time.Time
	Names   render.Names
	// Deaths are latest first, with repeats folded.
	Deaths []report.Death
	// Notes are the round's own, beside those of an answer.
	Notes   []report.Note
	Answers Answers
}

// Answers tells more of one round.
type Answers interface {
	// Node and Pod answer at once.
	Node(name string) Answer
	Pod(pod report.Ref) Answer
	// Advise is Pod with its advice or its death, for which it may read the cluster.
	Advise(pod report.Ref) Answer
}

// Terminal is where the view runs.
type Terminal struct {
	// Keys is nil when there are none to read.
	Keys   io.Reader
	Out    io.Writer
	Screen func() render.Screen
	// OwnsSignals is false where the process is not the view's to stop or end.
	OwnsSignals bool
}

// View is what there is to show.
type View struct {
	First Frame
	// Later is nil for a still, of which Origin says where it is from.
	Later    iter.Seq[Frame]
	Interval time.Duration
	Origin   string
	// Printer has the format and the columns that the command line asks for.
	Printer render.Printer
}

// Run takes over the terminal until the user quits or ctx ends. It returns the failed gate of the frame then shown, if any.
func Run(ctx context.Context, terminal Terminal, view View) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	screen := terminal.Screen()
	m := newModel(view, screen)
	m.maySuspend = terminal.OwnsSignals && hasJobControl()
	program := tea.NewProgram(m,
		tea.WithInput(terminal.Keys),
		tea.WithOutput(terminal.Out),
		tea.WithWindowSize(m.screen.Width, m.screen.Height),
		tea.WithColorProfile(colorprofile.ANSI), // The lines come painted only if the screen takes colour.
		tea.WithoutSignalHandler(),
	)
	if view.Later != nil {
		// As a command, so that the terminal is restored even if a round panics.
		m.start = func() tea.Msg {
			for frame := range view.Later {
				program.Send(frame)
			}
			return nil
		}
	}
	if terminal.OwnsSignals {
		defer relaySignals(program)()
	}
	go follow(ctx, program, terminal.Screen, screen)

	if _, err := program.Run(); err != nil && !m.interrupted {
		return err
	}
	if m.interrupted {
		return ErrInterrupted
	}
	return m.frame.Gate
}

// follow tells the program of each new size, and of the end of ctx.
func follow(ctx context.Context, program *tea.Program, screenNow func() render.Screen, known render.Screen) {
	ticker := time.NewTicker(resizeCheck)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			program.Send(interruption{})
			return
		case <-ticker.C:
		}
		if screen := screenNow(); screen != known && screen.Width > 0 {
			known = screen
			program.Send(tea.WindowSizeMsg{Width: screen.Width, Height: screen.Height})
		}
	}
}

// OpenKeyboard returns the process's own terminal, for when standard input is a file. It is nil if there is none.
func OpenKeyboard() io.ReadCloser {
	in, out, err := tea.OpenTTY()
	if err != nil {
		return nil
	}
	if out != in {
		out.Close()
	}
	return in
}
