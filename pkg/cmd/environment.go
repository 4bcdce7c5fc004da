package cmd

import (
	"context"
	"io"
	"net"
	"os"

	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/tui"
)

// environment holds the streams, terminal and network that a command uses. Tests supply their own. With an in-memory network, a test can
// run under testing/synctest, which also fakes the clock.
type environment struct {
	streams genericiooptions.IOStreams
	build   Build
	// screenOf returns the current size and capabilities of an output stream.
	screenOf func(io.Writer) render.Screen
	// keys replaces the keyboard in tests. If it is nil, the live view reads the real keyboard and handles the process's signals.
	keys io.Reader
	// dial is nil for the real network.
	dial func(ctx context.Context, network, address string) (net.Conn, error)
}

func realScreen(w io.Writer) render.Screen {
	screen := render.Screen{Terminal: printers.IsTerminal(w), Color: printers.AllowsColorOutput(w), Dumb: os.Getenv("TERM") == "dumb"}
	file, isFile := w.(*os.File)
	if isFile && screen.Terminal {
		screen.Width, screen.Height, _ = term.GetSize(int(file.Fd())) // Zero stands for unknown.
	}
	return screen
}

// terminal returns the terminal for the live view, and a function that closes the keyboard if terminal had to open it.
func (e environment) terminal() (_ tui.Terminal, release func()) {
	terminal := tui.Terminal{Keys: e.keys, Out: e.streams.Out, OwnsSignals: e.keys == nil}
	terminal.Screen = func() render.Screen { return e.screenOf(e.streams.Out) }
	if e.keys != nil {
		return terminal, func() {}
	}
	if file, isFile := e.streams.In.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		terminal.Keys = file
	} else if keyboard := tui.OpenKeyboard(); keyboard != nil {
		terminal.Keys = keyboard
		return terminal, func() { keyboard.Close() }
	}
	return terminal, func() {}
}
