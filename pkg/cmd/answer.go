package cmd

import (
	"cmp"
	"errors"
	"slices"
	"syscall"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/tui"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// answer is a finished report. Printing it reads nothing and decides nothing.
type answer struct {
	print func(*render.Printer) error
	notes []report.Note
	// doubt names a figure in the answer that is estimated or unknown, if there is one.
	doubt string
	// gate is why a gate that the user asked for failed, or nil.
	gate error
	// page has the report, where the live view can walk through it.
	page tui.Answer
}

// gateError says why a gate failed.
type gateError string

func (e gateError) Error() string { return string(e) }

// outlet is where a command's answer goes.
type outlet struct {
	printer *render.Printer
	strict  bool
}

// isScreen reports whether a person reads the answer, on a terminal that can be redrawn.
func (o outlet) isScreen() bool {
	screen := o.printer.OutScreen
	return screen.Terminal && !screen.Dumb && o.printer.Format.Human()
}

// deliver prints an answer, and returns what decides the exit status. A gate that
// fails does so whatever becomes of the output.
func (o outlet) deliver(a answer) error {
	gate := o.gate(a)
	err := a.print(o.printer)
	if errors.Is(err, syscall.EPIPE) {
		return gate // The reader has seen enough, as head does.
	}
	if err != nil && gate != nil {
		o.printer.Tell(errorLine(err))
	}
	return cmp.Or(gate, err)
}

// gate returns why the answer fails the command's own gate or --strict, or nil.
func (o outlet) gate(a answer) error { return cmp.Or(a.gate, o.checkStrict(a)) }

// checkStrict goes by the figures, and by the notes for what is missing from the answer altogether.
func (o outlet) checkStrict(a answer) error {
	const failed = "--strict: some figures are estimated or unknown"
	switch {
	case !o.strict:
		return nil
	case slices.ContainsFunc(a.notes, func(note report.Note) bool { return !note.Remark }):
		return gateError(failed)
	case a.doubt != "":
		return gateError(failed + ": " + a.doubt)
	}
	return nil
}
