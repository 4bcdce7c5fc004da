//go:build cluster

package cluster

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/played"
	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// mostPlays bounds the plays of one case, where the first may have gone by chance.
const mostPlays = 6

// TestControllers asks fit and outage about each scenario, and then plays it on the real controllers.
func TestControllers(t *testing.T) {
	scenarios, err := scenario.ReadAll("../scenarios")
	if err != nil {
		t.Fatal(err)
	}
	sample := []string{
		"drain-no-room-spends-budget", "ds-percent-rounding", "quota-surge-deadlock", "roll-and-scale-up",
		"roll-rwo-multi-attach", "serial-stuck", "sts-zonal", "victim-job-backoff-limit",
	}
	cluster := played.Start(t)
	for _, s := range scenarios {
		if testing.Short() && !slices.Contains(sample, s.Name) {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			play := playAsExpected(t, cluster, s)
			keep(t, play.Recording)
			comparison := compare(t, play)
			if !comparison.Agrees() {
				t.Errorf("%s\n%s", comparison, timeline(play))
			}
		})
	}
}

// playAsExpected plays again if the cluster takes another turn than the scenario is about, as a race lets it.
func playAsExpected(t *testing.T, cluster *played.Cluster, s *scenario.Scenario) *played.Play {
	t.Helper()
	for range mostPlays {
		play := cluster.Play(t, s, played.Freely)
		if s.Expect.Allows(play.Ending) {
			return play
		}
		t.Logf("the cluster ended as %s, and not as %s:\n%s", compactJSON(t, play.Ending), compactJSON(t, s.Expect), timeline(play))
	}
	t.Fatal("the cluster never ended as the scenario expects")
	return nil
}

func compare(t *testing.T, play *played.Play) *playback.Comparison {
	t.Helper()
	comparison, err := playback.Compare(play.Recording, play.Answer)
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

// keep saves a recording if HEADROOM_RECORD names a folder.
func keep(t *testing.T, recording *playback.Recording) {
	t.Helper()
	folder := os.Getenv("HEADROOM_RECORD")
	if folder == "" {
		return
	}
	if err := recording.Write(folder); err != nil {
		t.Fatal(err)
	}
}

func timeline(play *played.Play) string { return strings.Join(play.Recording.Result.Timeline, "\n") }
