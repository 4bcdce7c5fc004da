package eviction

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const mi, gi = units.Mi, units.Gi

type settings = map[Signal]snapshot.Setting

func nodeOf(capacity, allocatable int64) *snapshot.Node {
	return &snapshot.Node{Capacity: snapshot.Resources{Memory: capacity}, Allocatable: snapshot.Resources{Memory: allocatable}}
}

func TestPercentagesRoundAsTheKubelets(t *testing.T) {
	for _, c := range []struct {
		setting        snapshot.Setting
		capacity, want int64
	}{
		{"10%", 100 * gi, 10737418400}, {"15%", 100 * gi, 16106128000}, {"5%", 16 * gi, 858993472}, {"7.5%", 16 * gi, 1288490240},
		{"60%", 4143677440, 2486206562}, // From an eviction message in the recordings.
	} {
		if value, err := parseValue(c.setting); err != nil || value.Of(c.capacity) != c.want {
			t.Errorf("%s of %d = %d, %v; want %d", c.setting, c.capacity, value.Of(c.capacity), err, c.want)
		}
	}
}

func TestParsePolicy(t *testing.T) {
	pods := []string{"pods"}
	hard := settings{MemoryAvailable: "100Mi"}
	both := []string{"memory.available 0s", "allocatableMemory.available 0s"}
	for name, c := range map[string]struct {
		config      snapshot.KubeletConfig
		allocatable int64
		want        []string
	}{
		"hard is copied":            {snapshot.KubeletConfig{EvictionHard: hard, EnforceNodeAllocatable: pods}, gi - 100*mi, both},
		"not when unenforced":       {snapshot.KubeletConfig{EvictionHard: hard}, gi - 100*mi, both[:1]},
		"nor when left allocatable": {snapshot.KubeletConfig{EvictionHard: hard, EnforceNodeAllocatable: pods}, gi, both[:1]},
		"no default is added":       {snapshot.KubeletConfig{EnforceNodeAllocatable: pods}, gi, nil},
		"0% and 100% are off":       {snapshot.KubeletConfig{EvictionHard: settings{MemoryAvailable: "0%", NodeFSAvailable: "100%"}}, gi, nil},
		"0.0% is on":                {snapshot.KubeletConfig{EvictionHard: settings{MemoryAvailable: "0.0%"}}, gi, both[:1]},
		"soft is not copied": {snapshot.KubeletConfig{
			EvictionSoft: hard, EvictionSoftGracePeriod: settings{MemoryAvailable: "30s"}, EnforceNodeAllocatable: pods,
		}, gi, []string{"memory.available 30s"}},
		"soft without grace is hard": {snapshot.KubeletConfig{
			EvictionSoft: hard, EvictionSoftGracePeriod: settings{MemoryAvailable: "0s"}, EnforceNodeAllocatable: pods,
		}, gi, both},
	} {
		policy, err := ParsePolicy(&c.config, nodeOf(gi, c.allocatable))
		var got []string
		for _, threshold := range policy.Thresholds {
			got = append(got, fmt.Sprint(threshold.Signal, " ", threshold.Grace))
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestHugepagesCountAsFreeUntil137(t *testing.T) {
	node := nodeOf(16*gi, 0)
	node.Capacity.Other = map[corev1.ResourceName]int64{"hugepages-2Mi": gi, "hugepages-1Gi": gi}
	for version, want := range map[string]Observation{"v1.36.2": {12 * gi, 16 * gi}, "v1.37.0-gke.1": {10 * gi, 14 * gi}} {
		node.KubeletVersion = version
		if got, _ := ObserveWorkingSet(4*gi, node, RulesFor(node, "")); got != want {
			t.Errorf("%s: got %v, want %v", version, got, want)
		}
	}
}

func FuzzParsePolicy(f *testing.F) {
	f.Add("100Mi", "10%", "30s")
	f.Add("NaN%", "1e999", "-1s")
	f.Fuzz(func(t *testing.T, hard, soft, grace string) {
		policy, _ := ParsePolicy(&snapshot.KubeletConfig{
			EvictionHard:            settings{MemoryAvailable: snapshot.Setting(hard)},
			EvictionSoft:            settings{MemoryAvailable: snapshot.Setting(soft)},
			EvictionSoftGracePeriod: settings{MemoryAvailable: snapshot.Setting(grace)},
		}, nodeOf(gi, gi))
		for _, threshold := range policy.Thresholds {
			if level := threshold.Value.Of(gi); level < 0 || level > units.MaxAmount {
				t.Errorf("%q is out of range: %d", threshold.Setting, level)
			}
		}
	})
}

func FuzzParseHard(f *testing.F) {
	f.Add("memory.available<750Mi, nodefs.available<10%")
	f.Add("750Mi")
	f.Fuzz(func(t *testing.T, text string) {
		if hard, err := ParseHard(text); err == nil {
			if _, err := AssumePolicy(nodeOf(gi, mi), hard); err != nil {
				t.Errorf("%q was accepted, and then gave %v", text, err)
			}
		}
	})
}
