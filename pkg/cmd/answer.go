package cmd

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// answer is a finished report. Printing it reads nothing and decides nothing.
type answer struct {
	print func(*render.Printer) error
	notes []report.Note
	// gate is why a gate that the user asked for failed, or nil.
	gate error
}

// gateError says why a gate failed.
type gateError string

func (e gateError) Error() string { return string(e) }

// outlet is where a command's answer goes.
type outlet struct {
	printer *render.Printer
	strict  bool
}

// deliver prints an answer, and returns what decides the exit status.
func (o outlet) deliver(a answer) error {
	return cmp.Or(a.print(o.printer), a.gate, o.checkStrict(a))
}

// checkStrict relies on every estimate and every unknown coming with a note.
func (o outlet) checkStrict(a answer) error {
	if o.strict && slices.ContainsFunc(a.notes, func(note report.Note) bool { return !note.Remark }) {
		return gateError("--strict: some figures are estimated or unknown")
	}
	return nil
}
