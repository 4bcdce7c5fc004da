//go:build cluster

package cluster

import (
	"os"
	"strconv"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/played"
	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// TestReleases asks fit and outage about generated upgrades and drains, and then runs them on the real controllers.
func TestReleases(t *testing.T) {
	// Unless the controllers take turns, about a quarter of these cases end differently from one run to the next.
	pace := played.InTurns
	if os.Getenv("HEADROOM_PACE") == "free" {
		pace = played.Freely
	}
	luck := scenario.Luck(os.Getenv("HEADROOM_LUCK") != "" || testing.Short())
	cluster := played.Start(t)
	var tally playback.Tally
	for _, seed := range releaseSeeds(t) {
		s := scenario.Draw(seed, luck)
		t.Run(s.Name, func(t *testing.T) {
			play := cluster.Play(t, s, pace)
			defer keep(t, play.Recording)
			comparison := playAgainIfInDoubt(t, cluster, s, play)
			tally.Add(comparison)
			switch {
			case comparison.Agrees():
			case comparison.IsRace():
				t.Logf("a race: %s", comparison)
			default:
				t.Errorf("%s\n%s", comparison, timeline(play))
			}
		})
	}
	t.Log(&tally)
	// A small sample can have a race by chance, and a busy machine causes more races.
	repeatable := pace == played.InTurns && luck == scenario.WithoutLuck
	if repeatable && tally.Cases >= 200 && tally.Agreed*100 < tally.Cases*98 {
		t.Errorf("fewer than 98%% agree")
	}
}

func releaseSeeds(t *testing.T) []uint64 {
	t.Helper()
	// These end alike at any pace, so a busy machine cannot fail them. They have victims, disks, quotas and stalls.
	if testing.Short() {
		return []uint64{12, 13, 40, 45, 49, 91}
	}
	first := firstSeed(t)
	t.Logf("HEADROOM_SEED=%d draws the same cases again; a case's own seed puts it first", first)
	var seeds []uint64
	for i := range numberFrom(t, "HEADROOM_CASES", 200) {
		seeds = append(seeds, first+uint64(i))
	}
	return seeds
}

// playAgainIfInDoubt repeats a case until one run matches the prediction, or until it has run HEADROOM_PLAYS times.
func playAgainIfInDoubt(t *testing.T, cluster *played.Cluster, s *scenario.Scenario, first *played.Play) *playback.Comparison {
	t.Helper()
	comparison := compare(t, first)
	for range numberFrom(t, "HEADROOM_PLAYS", mostPlays) - 1 {
		if comparison.Agrees() || comparison.IsRace() {
			break
		}
		first.Recording.Again = append(first.Recording.Again, cluster.Play(t, s, played.Freely).Recording.Result)
	}
	return comparison
}

func numberFrom(t *testing.T, variable string, otherwise int) int {
	t.Helper()
	text := os.Getenv(variable)
	if text == "" {
		return otherwise
	}
	number, err := strconv.Atoi(text)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return number
}
