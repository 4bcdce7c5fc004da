//go:build cluster

// Package cluster checks the binary's predictions against real kubelets. Start it with test/cluster/run.
package cluster

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

// TestMemoryPressure has the binary predict, then pushes a node over its threshold and compares.
// The checks share a node because starting its pods takes longer than any of them.
func TestMemoryPressure(t *testing.T) {
	rounds := []struct {
		kubernetes, limitedBy string
		withMetricsServer     bool
	}{
		{harness.Current, harness.PodsSignal, true},
		{harness.Current, harness.NodeSignal, false},
		{harness.Current, harness.PodsSignal, false},
		{harness.Middle, harness.NodeSignal, false},
		{harness.Oldest, harness.PodsSignal, false},
	}
	if testing.Short() {
		rounds = rounds[:1]
	}
	first := firstSeed(t)
	for i, round := range rounds {
		t.Run(fmt.Sprintf("mix%d-%s", i+1, round.kubernetes), func(t *testing.T) {
			seed := first + uint64(i)
			t.Logf("seed %d; HEADROOM_SEED=%d draws the same mixes again", seed, first)
			lab := harness.StartLab(t, round.kubernetes)
			s := setStage(t, lab, drawMix(seed, round.kubernetes), round.limitedBy)
			if round.withMetricsServer {
				lab.StartMetricsServer(t)
			}
			s.awaitRest(t)

			if round.withMetricsServer {
				t.Run("estimates", func(t *testing.T) { checkEstimates(t, s) })
			}
			queue := harness.HeadroomJSON[list[podAnswer]](t, lab, patiently("pods", "-A")...).Items
			t.Run("headroom", func(t *testing.T) { checkHeadroom(t, s) })
			t.Run("order", func(t *testing.T) { checkOrder(t, s, queue) })
		})
	}
}

// firstSeed is fixed in the short form, so that a failure there points at the change under test.
func firstSeed(t *testing.T) uint64 {
	t.Helper()
	if text := os.Getenv("HEADROOM_SEED"); text != "" {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			t.Fatalf("HEADROOM_SEED: %v", err)
		}
		return seed
	}
	if testing.Short() {
		return 1
	}
	return rand.Uint64N(1_000_000)
}
