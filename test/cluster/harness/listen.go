//go:build cluster

package harness

import (
	"net"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// Listen opens a port in the lab's network namespace, for a server that the control plane calls.
func (l *Lab) Listen(t *testing.T, address string) net.Listener {
	t.Helper()
	namespace, err := os.Open("/run/netns/" + setting(t, "LAB_NAME"))
	if err != nil {
		t.Fatal(err)
	}
	defer namespace.Close()
	var listener net.Listener
	done := make(chan error)
	go func() {
		// Never unlocked, so that the thread ends with this goroutine and no other runs in the namespace.
		runtime.LockOSThread()
		err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			listener, err = net.Listen("tcp", address)
		}
		done <- err
	}()
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	return listener
}
