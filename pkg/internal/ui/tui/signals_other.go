//go:build !unix

package tui

import tea "charm.land/bubbletea/v2"

// These platforms have no job control, and an interrupt arrives as the end of the context.

func relaySignals(*tea.Program) (stop func()) { return func() {} }

func hasJobControl() bool { return false }

func suspend() tea.Cmd { return nil }

func retake() tea.Cmd { return nil }
