package cmd

import (
	"cmp"
	"context"
	"sync/atomic"
)

// interrupts decides what Ctrl-C ends: the whole command, or only the step that is waiting for it.
type interrupts struct {
	endStep atomic.Pointer[context.CancelFunc]
}

type interruptsKey struct{}

// WithInterrupt returns a context for Run, and the function to call on Ctrl-C.
// That function ends an observation that is going on, so that the command answers early. At any other time it cancels the context.
func WithInterrupt(parent context.Context) (_ context.Context, interrupt func()) {
	state := &interrupts{}
	ctx, cancel := context.WithCancel(context.WithValue(parent, interruptsKey{}, state))
	return ctx, func() {
		end := cmp.Or(state.endStep.Swap(nil), &cancel)
		(*end)()
	}
}

// untilInterrupt returns a context that the next Ctrl-C ends in place of the command's. Call stop when the step is over.
func untilInterrupt(parent context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	state, found := parent.Value(interruptsKey{}).(*interrupts)
	if !found {
		return ctx, cancel
	}
	state.endStep.Store(&cancel)
	return ctx, func() {
		state.endStep.Store(nil)
		cancel()
	}
}
