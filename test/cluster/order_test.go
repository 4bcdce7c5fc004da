//go:build cluster

package cluster

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

// checkOrder compares the queue that was printed at rest with the first one that the kubelet logs.
func checkOrder(t *testing.T, s *stage, queue []podAnswer) {
	wantExempt := []string{keyOf(s.grower), s.staticKey()}
	logged := slices.DeleteFunc(firstRanking(t, s), func(key string) bool { return slices.Contains(wantExempt, key) })

	var printed, exempt []string
	for _, pod := range slices.SortedFunc(slices.Values(queue), func(a, b podAnswer) int { return cmp.Compare(a.Rank, b.Rank) }) {
		key := pod.Metadata.key()
		t.Logf("%2d %-26s %-10s priority %-10d uses %5.1fMi of %3.0fMi",
			pod.Rank, key, pod.QOSClass, pod.Priority, mebibytes(pod.UsageBytes), mebibytes(pod.RequestBytes))
		wantRank := 0
		if pod.Exempt {
			exempt = append(exempt, key)
		} else {
			printed = append(printed, key)
			wantRank = len(printed)
		}
		if pod.Rank != wantRank || pod.Node != s.node.Name {
			t.Errorf("%s has rank %d on %q, want %d on %q", key, pod.Rank, pod.Node, wantRank, s.node.Name)
		}
	}
	if slices.Sort(exempt); !slices.Equal(exempt, wantExempt) {
		t.Errorf("exempt pods are %v, want %v", exempt, wantExempt)
	}
	if !slices.Equal(printed, logged) {
		t.Errorf("the orders differ\nprinted: %v\nkubelet: %v", printed, logged)
	}
	checkFigures(t, s, queue)

	if s.hasSidecars {
		position := func(name string) int { return slices.Index(logged, harness.Key("default", name)) }
		if summed := position(sidecarPod) > position(witnessPod); summed != s.sumsSidecars {
			t.Errorf("the kubelet did not follow the request rule that the mix was drawn to show: %v", logged)
		}
	}
}

// checkFigures catches a wrong figure that happens to leave this mix's order alone.
func checkFigures(t *testing.T, s *stage, queue []podAnswer) {
	t.Helper()
	byKey := map[string]podAnswer{}
	for _, pod := range queue {
		byKey[pod.Metadata.key()] = pod
	}
	for _, member := range s.running {
		got := byKey[keyOf(member.pod)]
		if got.Basis != "measured" || got.RequestBytes != member.requestMiB*harness.MiB || !isAbout(got.UsageBytes, member.usageMiB) {
			t.Errorf("%s: got %+v, want a measured %dMi of %dMi", member.pod.Name, got, member.usageMiB, member.requestMiB)
		}
	}
}

// firstRanking applies pressure by the kubelet's own figures, unless an earlier check already has.
func firstRanking(t *testing.T, s *stage) []string {
	t.Helper()
	rankings := s.node.Rankings(t)
	if len(rankings) > 0 {
		return rankings[0]
	}
	s.lab.Grow(t, s.grower, s.awaitSamples(t, 0)[0]/harness.MiB+toleranceMiB)
	harness.Await(t, "the kubelet to rank its pods", func() error {
		if rankings = s.node.Rankings(t); len(rankings) == 0 {
			return errors.New("no ranking in its log")
		}
		return nil
	})
	return rankings[0]
}
