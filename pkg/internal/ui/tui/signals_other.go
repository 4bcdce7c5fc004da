//go:build !unix

package tui

import tea "charm.land/bubbletea/v2"

// Here there are no jobs, and an interrupt comes by the context.

func relaySignals(*tea.Program) (stop func()) { return func() {} }

func hasJobControl() bool { return false }

func suspend() tea.Cmd { return nil }

func retake() tea.Cmd { return nil }
