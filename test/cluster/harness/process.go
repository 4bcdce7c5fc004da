//go:build cluster

package harness

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// Process is a kubectl that runs while the test goes on.
type Process struct {
	cmd    *exec.Cmd
	output bytes.Buffer
	done   chan struct{}
}

// StartKubectl runs kubectl as the cluster's admin, until it ends, is stopped or the test ends.
func (l *Lab) StartKubectl(t *testing.T, args ...string) *Process {
	t.Helper()
	p := &Process{cmd: exec.Command(l.script, kubectl(args...).args...), done: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), "LAB_KUBERNETES="+l.Version)
	p.cmd.Stdout = &p.output
	p.cmd.Stderr = &p.output
	// In a group of its own, so that kubectl ends with the script that started it.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.done)
	}()
	t.Cleanup(func() { p.Stop() })
	return p
}

// Ended says whether the process has exited.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Stop ends the process if it still runs. Both of its streams are in Stdout.
func (p *Process) Stop() Output {
	if !p.Ended() {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
		<-p.done
	}
	return Output{Stdout: p.output.String(), ExitCode: p.cmd.ProcessState.ExitCode()}
}
