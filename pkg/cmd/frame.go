package cmd

import (
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
)

// frame is the answer to one round of a watch.
type frame struct {
	at time.Time
	// lost is why the round could not be read, and so has the figures of an earlier one.
	lost   error
	answer answer
	// err is why there is no answer.
	err error
}

// print tells of a failed gate and goes on, as a later round may pass.
func (f frame) print(printer *render.Printer) error {
	if f.lost != nil {
		printer.Tell("Retrying: " + f.lost.Error())
	}
	if f.err != nil {
		return f.err
	}
	if err := f.answer.print(printer); err != nil {
		return err
	}
	if f.answer.gate != nil {
		printer.Tell(f.answer.gate.Error())
	}
	return nil
}

// render returns what a copy of the printer would write on a screen.
func (f frame) render(printer render.Printer, screen render.Screen) (stdout, stderr string, err error) {
	var out, errOut strings.Builder
	printer.Out, printer.OutScreen = &out, screen
	printer.Err, printer.ErrScreen = &errOut, screen
	err = f.print(&printer)
	return out.String(), errOut.String(), err
}
