//go:build unix

package tui

import (
	"io"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

// relaySignals gives the view its chance to restore the terminal, on each signal that would end or stop the process.
func relaySignals(program *tea.Program) (stop func()) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals,
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTRAP, syscall.SIGSYS,
		syscall.SIGILL, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGTSTP, syscall.SIGCONT)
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
		return nil
	}), nil)
}

// retake sets the terminal up afresh, as a shell may have reset it while the process was stopped.
func retake() tea.Cmd { return tea.Exec(aside(func() error { return nil }), nil) }

// aside is something done while the terminal is given back.
type aside func() error

func (a aside) Run() error        { return a() }
func (aside) SetStdin(io.Reader)  {}
func (aside) SetStdout(io.Writer) {}
func (aside) SetStderr(io.Writer) {}
