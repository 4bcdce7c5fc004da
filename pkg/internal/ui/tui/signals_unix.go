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

// relaySignals gives the view its chance to restore the terminal, on each signal that would end or stop the process.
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
				program.Send(suspension{})
			case syscall.SIGCONT:
				program.Send(resumption{})
			default:
				program.Send(interruption{})
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// hasJobControl is false in the session leader's own group, as under tmux or ssh -t, where no shell would resume the view.
func hasJobControl() bool {
	session, err := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return err == nil && session != group
}

// suspend stops the job with the terminal restored. Bubble Tea's own way sends SIGTSTP, which no longer stops a process that has caught it.
func suspend() tea.Cmd {
	return tea.Exec(aside(func() error {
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

// awaitForeground idles where touching the terminal would stop the process, which a kill could then not end.
func awaitForeground() {
	own, _ := unix.Getpgid(0)
	for {
		foreground, err := unix.IoctlGetInt(syscall.Stdout, unix.TIOCGPGRP)
		if err != nil || foreground == own {
			return
		}
		time.Sleep(resizeCheck)
	}
}

// retake sets the terminal up afresh, as a shell may have reset it while the process was stopped.
func retake() tea.Cmd { return tea.Exec(aside(func() error { return nil }), nil) }

// aside is something done while the terminal is given back.
type aside func() error

func (a aside) Run() error        { return a() }
func (aside) SetStdin(io.Reader)  {}
func (aside) SetStdout(io.Writer) {}
func (aside) SetStderr(io.Writer) {}
