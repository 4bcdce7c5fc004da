//go:build cluster

package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// Background is a run of the binary under test that goes on beside the test.
type Background struct {
	cmd    *exec.Cmd
	stderr bytes.Buffer
	done   chan struct{}
}

// StartHeadroom runs the binary under test until it ends, is interrupted or the test ends.
// Its standard output goes to a file, which can be read while it runs.
func (l *Lab) StartHeadroom(t *testing.T, outputPath string, args ...string) *Background {
	t.Helper()
	output, err := os.Create(outputPath)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	b := &Background{done: make(chan struct{})}
	b.cmd = exec.Command(l.script, append([]string{"exec", setting(t, "HEADROOM_BINARY")}, args...)...)
	b.cmd.Env = append(os.Environ(), "LAB_KUBERNETES="+l.Version)
	b.cmd.Stdout, b.cmd.Stderr = output, &b.stderr
	// In a group of its own, so that a signal reaches the binary behind the lab's script, as Ctrl-C does.
	b.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := b.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = b.cmd.Wait()
		close(b.done)
	}()
	t.Cleanup(func() {
		b.signal(syscall.SIGKILL)
		<-b.done
	})
	return b
}

// signal reports whether the process was still running.
func (b *Background) signal(signal syscall.Signal) bool {
	select {
	case <-b.done:
		return false
	default:
		return syscall.Kill(-b.cmd.Process.Pid, signal) == nil
	}
}

// Interrupt sends SIGINT and waits. It returns an error unless the process was still running, and then exited with wantCode.
func (b *Background) Interrupt(wantCode int) error {
	wasRunning := b.signal(syscall.SIGINT)
	select {
	case <-b.done:
	case <-time.After(2 * briefPatience):
		return errors.New("the process did not exit after SIGINT")
	}
	switch code := b.cmd.ProcessState.ExitCode(); {
	case !wasRunning:
		return fmt.Errorf("the process had already exited with %d: %s", code, &b.stderr)
	case code != wantCode:
		return fmt.Errorf("the process exited with %d after SIGINT: %s", code, &b.stderr)
	}
	return nil
}
