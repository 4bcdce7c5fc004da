package test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func podsAndCauses(items []report.Death) string {
	var all []string
	for _, d := range items {
		all = append(all, strings.Join(strings.Fields(d.Metadata.Name+" "+string(d.Cause)+" "+string(d.Confidence)+" "+d.Actor), " "))
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}

// A termination with no name belongs to no pod in the text.
func TestMisleadingTextsGetTheRightCause(t *testing.T) {
	for name, want := range map[string]string{
		"other-limit.txt":        "OOMKilled certain; api-1 OOMKilled likely",
		"days-before.txt":        "NodeOOM certain; api-1 OOMKilled likely",
		"probe-and-stranger.txt": "NodeOOM certain; api-1 ProbeFailed certain",
		"two-of-one-pod.txt":     "api-1 NodeOOM certain; api-1 OOMKilled certain",
		"child-by-id.txt":        "api-1 OOMKilled certain",
		"two-limits.txt":         "OOMKilled certain; OOMKilled certain",
		"short-host-name.txt":    "OOMKilled certain",
		"unknown-prefix.txt":     "a DiskPressure certain; b MemoryPressure certain; c KubeletEviction certain",
		"logged-twice.txt":       "db-0 DiskPressure certain; db-0 MemoryPressure certain",
		"stale-round.txt":        "cache KubeletEviction certain",
		"two-jobs.txt":           "DeadlineExceeded certain; DeadlineExceeded certain",
		"one-name-thrice.txt": "db-0 EvictionAPI certain cluster-autoscaler; db-0 EvictionAPI certain karpenter; " +
			"db-0 EvictionAPI certain vpa-updater",
		"cordoned-later.txt":   "",
		"cancelled.txt":        "",
		"one-failed-probe.txt": "",

		"policy-and-rollout.json":  "",
		"not-yet-evicted.json":     "",
		"scale-down-aborted.json":  "",
		"remove-failed-pods.json":  "b EvictionAPI certain sigs.k8s.io.descheduler",
		"another-descheduler.json": "a EvictionAPI certain koord-descheduler",
		"killing-by-a-tool.json":   "a EvictionAPI likely chaoskube",
		"no-uid-first.json":        "a EvictionAPI certain karpenter",
		"spared-then-evicted.json": "a MemoryPressure certain",
		"two-sizes.json":           "big OOMKilled likely; small OOMKilled likely",
	} {
		path := filepath.Join("testdata/pastes/traps", name)
		if got := podsAndCauses(answer[report.DeathList](t, "why", "--message", readFile(t, path)).Items); got != want {
			t.Errorf("%s, pasted: got %q, want %q", name, got, want)
		}
		if filepath.Ext(name) != ".json" {
			continue
		}
		quoted := filepath.Join(t.TempDir(), "quoted")
		writeFile(t, quoted, "> "+strings.ReplaceAll(readFile(t, path), "\n", "\n> "))
		for _, dump := range []string{path, quoted} {
			if got := podsAndCauses(answer[report.DeathList](t, "why", "-A", "--from", dump).Items); got != want {
				t.Errorf("%s, as a dump: got %q, want %q", name, got, want)
			}
		}
	}
}
