// Package tui is the interactive live view of --watch. The user opens and closes pages, and each round of the watch updates them.
package tui

import (
	"cmp"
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

// ErrInterrupted is returned by Run after Ctrl-C or a signal.
var ErrInterrupted = errors.New("interrupted")

// resizeCheckInterval is how often the window's size is read. Polling works on every platform, and SIGWINCH does not.
const resizeCheckInterval = 200 * time.Millisecond

// Answer is what one page shows. If Nodes, Node and Pods are all nil, the page shows the text that Print writes.
type Answer struct {
	Nodes *report.NodeList
	Node  *report.Node
	Pods  *report.PodList
	// Namespace is the namespace of Pods. It is empty for all namespaces.
	Namespace string
	// Pod is set if the text is about one pod.
	Pod   *report.Ref
	Print func(*render.Printer) error
	// Err is why there is no answer.
	Err error
}

// Frame holds the data from one round of the watch.
type Frame struct {
	// Answer is the answer to the command line. CheckErr is why a CI check such as --fail-below failed, or nil.
	Answer   Answer
	CheckErr error
	// ReadErr is why the cluster could not be read in this round. The frame then has the values of an earlier round.
	ReadErr error
	Cluster string
	At      time.Time
	Names   render.Names
	// Terminations are the terminations, latest first. Repeated terminations of a pod are merged into one item.
	Terminations []report.Death
	// Notes are about the round as a whole. Each answer has its own notes too.
	Notes   []report.Note
	Answers Answers
	// Progress is set if the frame is a draft of the first round.
	Progress *render.Progress
	// Fatal, if set, ends the view with that error. The frame has nothing else.
	Fatal error
}

// Answers gives the details of a node or pod from the same round, for the pages that the user opens.
type Answers interface {
	// Node and Pod return immediately, because they do not read the cluster.
	Node(name string) Answer
	Pod(pod report.Ref) Answer
	// Advise is like Pod, but adds the recommendations or the cause of the pod's termination. It may read the cluster.
	Advise(pod report.Ref) Answer
}

// Terminal is where the view runs.
type Terminal struct {
	// Keys is nil when there is no keyboard to read.
	Keys   io.Reader
	Out    io.Writer
	Screen func() render.Screen
	// OwnsSignals is true if the view may handle the process's signals and suspend the process.
	OwnsSignals bool
}

// View is the content of the live view.
type View struct {
	First Frame
	// Later yields the frames after First. It is nil for a saved snapshot, and Origin then says which snapshot it is.
	Later    iter.Seq[Frame]
	Interval time.Duration
	Origin   string
	// Printer has the format and the columns that the command line asks for.
	Printer render.Printer
}

// Run takes over the terminal until the user quits or ctx ends. If a CI check failed in the last frame shown, Run returns that error.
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
		tea.WithColorProfile(colorprofile.ANSI), // render already leaves out colour if the screen has none.
		tea.WithoutSignalHandler(),
	)
	if view.Later != nil {
		// This runs as a Bubble Tea command, so that the terminal is restored even if a round panics.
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
	go watchTerminal(ctx, program, terminal.Screen, screen)

	if _, err := program.Run(); err != nil && !m.interrupted {
		return err
	}
	if m.interrupted {
		return ErrInterrupted
	}
	return cmp.Or(m.fatal, m.frame.CheckErr)
}

// watchTerminal sends the program a message when the window's size changes, and when ctx ends.
func watchTerminal(ctx context.Context, program *tea.Program, screenNow func() render.Screen, known render.Screen) {
	ticker := time.NewTicker(resizeCheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			program.Send(interruptMsg{})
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
