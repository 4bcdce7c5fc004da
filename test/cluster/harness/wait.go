//go:build cluster

package harness

import (
	"testing"
	"time"
)

const (
	// patience is generous because it only matters when something is broken.
	patience     = 10 * time.Minute
	pollInterval = 2 * time.Second
)

// Await polls until check returns nil. If it never does, the test fails with the last error.
func Await(t *testing.T, what string, check func() error) {
	t.Helper()
	start := time.Now()
	for {
		err := check()
		if err == nil {
			t.Logf("waited %s for %s", time.Since(start).Round(time.Second), what)
			return
		}
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(pollInterval)
	}
}

const (
	briefPatience     = time.Minute
	briefPollInterval = 15 * time.Millisecond
)

// AwaitBriefly is a quiet Await for what the control plane does in milliseconds, with no guest involved.
func AwaitBriefly(t *testing.T, what string, check func() error) {
	t.Helper()
	start := time.Now()
	for err := check(); err != nil; err = check() {
		if time.Since(start) > briefPatience {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(briefPollInterval)
	}
}
