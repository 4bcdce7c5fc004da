package coverage

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Check is one CI check that the user asked for.
type Check struct {
	// Flag is how the user asked for it, such as "--fail-on risk".
	Flag string
	// Needs are the inputs that the check rests on. A check that declares none needs all of them.
	Needs []Input
	// Found says why the check fails on the input that was read. It is zero if that input passes.
	Found message.Message
}

// Answer is a report with the record of what it lacks, and the CI checks that the user asked for.
type Answer[Report report.Document] struct {
	Report   Report
	Coverage Record
	Checks   []Check
}

// FailedError is a CI check that did not pass. It makes the command exit with 2.
type FailedError struct{ Reason message.Message }

func (e FailedError) Error() string { return e.Reason.Text }

// Evaluate returns a FailedError for the first check that finds something or lacks an input, or else nil.
func Evaluate(record Record, checks ...Check) error {
	for _, check := range checks {
		if !check.Found.IsZero() {
			return FailedError{message.CheckFailed(check.Flag, check.Found)}
		}
		blocking := record.Blocking(check.Needs...)
		switch {
		case len(blocking) == 0:
		case blocking[0].Node == "":
			return FailedError{message.CheckUndecided(check.Flag, blocking[0].Reason)}
		default:
			return FailedError{message.CheckUndecidedOnNode(check.Flag, blocking[0].Node, blocking[0].Reason)}
		}
	}
	return nil
}
