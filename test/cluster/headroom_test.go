//go:build cluster

package cluster

import (
	"errors"
	"slices"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const toleranceMiB = 64

// checkHeadroom grows the pods to just short of the printed headroom, and then to just past it.
func checkHeadroom(t *testing.T, s *stage) {
	answer := harness.HeadroomJSON[nodeAnswer](t, s.lab, patiently("nodes", s.node.Name)...)
	if answer.HeadroomBytes == nil || answer.LimitedBy != s.limitedBy || answer.Basis != "measured" {
		t.Fatalf("got %+v, want a measured headroom limited by %s", answer, s.limitedBy)
	}
	headroomMiB := *answer.HeadroomBytes / harness.MiB
	t.Logf("printed headroom: %.1fMi, limited by %s", mebibytes(*answer.HeadroomBytes), answer.LimitedBy)
	if headroomMiB <= toleranceMiB {
		t.Fatal("the headroom leaves no room to grow")
	}

	s.lab.Grow(t, s.grower, headroomMiB-toleranceMiB)
	distances := s.awaitSamples(t, 3)
	t.Logf("grown by %dMi: %d samples, %.1fMi to %.1fMi above the threshold", headroomMiB-toleranceMiB,
		len(distances), mebibytes(slices.Min(distances)), mebibytes(slices.Max(distances)))
	evicted, err := s.node.Evicted()
	if err != nil {
		t.Fatal(err)
	}
	if rankings := s.node.Rankings(t); len(rankings) > 0 || len(evicted) > 0 {
		t.Fatalf("%dMi short of the headroom, the kubelet ranked %v and evicted %v", toleranceMiB, rankings, evicted)
	}

	s.lab.Grow(t, s.grower, 2*toleranceMiB)
	harness.Await(t, "an eviction", func() error {
		if evicted, err = s.node.Evicted(); err != nil || len(evicted) > 0 {
			return err
		}
		return errors.New("no pod was evicted")
	})
	t.Logf("grown by %dMi: evicted %v", headroomMiB+toleranceMiB, evicted)
}
