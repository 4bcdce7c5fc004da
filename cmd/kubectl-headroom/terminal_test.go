//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// shell is a script with job control on a real pseudo-terminal.
type shell struct {
	t        *testing.T
	terminal *os.File
	screen   *vt.Emulator
	hidden   bool
}

// The script has view, which notes its process in the file pid, and report, which says whether the terminal's modes are as they were.
const prelude = `set -m; before=$(stty -g)
report() { status=$?; [ "$(stty -g)" = "$before" ] && echo "$1 $status, modes kept." || echo "$1 $status, modes lost."; }
view() { sh -c 'echo $$ >pid; exec kubectl-headroom "$@"' view "$@"; }
`

func startShell(t *testing.T, script string) (s *shell, pid func() int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", prelude+script)
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "TERM=xterm")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Skip("there are no pseudo-terminals here:", err)
	}
	s = &shell{t: t, terminal: terminal, screen: vt.NewEmulator(80, 24)}
	s.screen.SetCallbacks(vt.Callbacks{CursorVisibility: func(visible bool) { s.hidden = !visible }})
	go func() { _, _ = io.Copy(io.Discard, s.screen) }()
	t.Cleanup(func() {
		terminal.Close()
		_ = command.Wait()
	})
	return s, func() int {
		text, _ := os.ReadFile(command.Dir + "/pid")
		number, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			t.Fatal(err)
		}
		return number
	}
}

func (s *shell) await(text string) {
	s.t.Helper()
	for buffer := make([]byte, 4096); !strings.Contains(s.screen.String(), text); {
		n, err := s.terminal.Read(buffer)
		if err != nil {
			s.t.Fatalf("%q never came:\n%s", text, s.screen.String())
		}
		_, _ = s.screen.Write(buffer[:n])
	}
}

func (s *shell) expectRestored(report string) {
	s.t.Helper()
	s.await(report + ", modes ")
	s.await(".\n")
	if text := s.screen.String(); !strings.Contains(text, report+", modes kept.") || s.screen.IsAltScreen() || s.hidden {
		s.t.Errorf("on the other screen: %v, cursor hidden: %v\n%s", s.screen.IsAltScreen(), s.hidden, text)
	}
}

func (s *shell) press(keys string) {
	if _, err := s.terminal.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
}

func send(t *testing.T, pid int, which syscall.Signal) {
	if err := syscall.Kill(pid, which); err != nil {
		t.Fatal(err)
	}
}

func TestEachSignalLeavesTheTerminalAsItWas(t *testing.T) {
	for _, which := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT} {
		t.Run(which.String(), func(t *testing.T) {
			s, pid := startShell(t, "view nodes -w --demo; report ended")
			s.await("q quit")
			send(t, pid(), which)
			s.expectRestored("ended 130")
		})
	}
}

func TestSuspendingGivesTheTerminalBackUntilTheJobGoesOn(t *testing.T) {
	for name, stop := range map[string]func(*shell, int){
		"Ctrl-Z":  func(s *shell, _ int) { s.press("\x1a") },
		"SIGTSTP": func(s *shell, pid int) { send(s.t, pid, syscall.SIGTSTP) },
	} {
		t.Run(name, func(t *testing.T) {
			s, pid := startShell(t, "view nodes -w --demo; report stopped; read go; fg; report ended")
			s.await("q quit")
			stop(s, pid())
			s.expectRestored(fmt.Sprint("stopped ", 128+int(syscall.SIGSTOP)))
			s.press("\n")
			s.await("q quit")
			s.press("q")
			s.expectRestored("ended 0")
		})
	}
}

func TestKeysComeFromTheTerminalWhenTheSnapshotIsPiped(t *testing.T) {
	s, _ := startShell(t, "kubectl-headroom snapshot - --demo 2>/dev/null | view nodes -w --from -; report ended")
	s.await("q quit")
	s.press("\r")
	s.await("RANK")
	s.press("q")
	s.expectRestored("ended 0")
}

func TestAKillEndsASuspendedView(t *testing.T) {
	s, _ := startShell(t, "view nodes -w --demo; kill %1; bg; while kill -0 $(cat pid) 2>/dev/null; do sleep 0.1; done; true; report gone")
	s.await("q quit")
	s.press("\x1a")
	s.expectRestored("gone 0")
}
