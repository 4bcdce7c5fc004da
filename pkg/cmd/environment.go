package cmd

import (
	"context"
	"io"
	"net"
	"os"

	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
)

// environment is what a run takes from the world outside. Tests supply their own. With a network
// in memory they run under testing/synctest, which gives them the clock too.
type environment struct {
	streams genericiooptions.IOStreams
	build   Build
	// screenOf describes one of the output streams as it is now.
	screenOf func(io.Writer) render.Screen
	// dial is nil for the real network.
	dial func(ctx context.Context, network, address string) (net.Conn, error)
}

func realScreen(w io.Writer) render.Screen {
	screen := render.Screen{Terminal: printers.IsTerminal(w), Color: printers.AllowsColorOutput(w)}
	file, isFile := w.(*os.File)
	if isFile && screen.Terminal {
		screen.Width, screen.Height, _ = term.GetSize(int(file.Fd())) // Zero stands for unknown.
	}
	return screen
}
