//go:build unix

package tui

import (
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

// relaySignals catches the signals that would end or stop the process, so that the view can restore the terminal first.
func relaySignals(program *tea.Program) (stop func()) {
	signals := make(chan os.Signal, 4)
	for name := range strings.FieldsSeq("INT TERM HUP QUIT ABRT TRAP SYS ILL BUS FPE SEGV STKFLT EMT TSTP CONT") {
		if number := unix.SignalNum("SIG" + name); number != 0 {
			signal.Notify(signals, number)
		}
	}
	go func() {
		for received := range signals {
			switch received {
			case syscall.SIGTSTP:
				program.Send(suspendMsg{})
			case syscall.SIGCONT:
				program.Send(resumeMsg{})
			default:
				program.Send(interruptMsg{})
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// hasJobControl reports whether a shell could resume the process after Ctrl-Z.
// None could if the process is in the session leader's process group, as when tmux or ssh -t starts it directly.
func hasJobControl() bool {
	session, err := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return err == nil && session != group
}

// suspend restores the terminal and stops the job with SIGSTOP.
// tea.Suspend cannot be used: it sends SIGTSTP, which does not stop a process that has a handler for it.
func suspend() tea.Cmd {
	return tea.Exec(withoutTerminal(func() error {
		resumed := make(chan os.Signal, 1)
		signal.Notify(resumed, syscall.SIGCONT)
		defer signal.Stop(resumed)
		if err := syscall.Kill(0, syscall.SIGSTOP); err != nil {
			return err
		}
		<-resumed
		awaitForeground()
		return nil
	}), nil)
}

// awaitForeground waits while the job is in the background. Using the terminal there would stop the process again,
// and SIGTERM does not end a stopped process.
func awaitForeground() {
	own, _ := unix.Getpgid(0)
	for {
		foreground, err := unix.IoctlGetInt(syscall.Stdout, unix.TIOCGPGRP)
		if err != nil || foreground == own {
			return
		}
		time.Sleep(resizeCheckInterval)
	}
}

// restoreTerminal sets up the terminal again, because the shell may have reset it while the process was stopped.
func restoreTerminal() tea.Cmd { return tea.Exec(withoutTerminal(func() error { return nil }), nil) }

// withoutTerminal is a function that tea.Exec runs while Bubble Tea has released the terminal.
type withoutTerminal func() error

func (a withoutTerminal) Run() error        { return a() }
func (withoutTerminal) SetStdin(io.Reader)  {}
func (withoutTerminal) SetStdout(io.Writer) {}
func (withoutTerminal) SetStderr(io.Writer) {}
