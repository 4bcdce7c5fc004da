package test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func fromDump(name string) string { return "--from=" + filepath.Join("testdata", "dumps", name) }

const liveSnapshot = "live.json.gz"

func wholeDumps() []string {
	return []string{
		"get-all.yaml.gz", "get-all.json.gz", "cluster-info-all.json.gz", "cluster-info-all.yaml.gz", "cluster-info-all.tar.gz", "bundle.tar.gz",
	}
}

func partialDumps() []string {
	return []string{"pod.yaml", "get-shop.yaml.gz", "cluster-info-shop.json.gz", "cluster-info-shop.tar.gz", "bundle-shop.tar.gz"}
}

func TestADumpGivesTheSameTerminationsAsTheCluster(t *testing.T) {
	for scope, dumps := range map[string][]string{"-A": wholeDumps(), "-nshop": partialDumps()[1:]} {
		want := answer[report.DeathList](t, "why", scope, fromDump(liveSnapshot)).Items
		for _, name := range dumps {
			if got := answer[report.DeathList](t, "why", scope, fromDump(name)).Items; len(got) < 2 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s gives\n%+v\nwant\n%+v", name, got, want)
			}
		}
	}
}

func TestADumpGivesTheSameSimulationsAsTheCluster(t *testing.T) {
	simulate := func(name, command string) string {
		list := answer[struct {
			Items []struct {
				Metadata            report.Metadata
				Verdict, Fate, Node string
			}
			Workloads []struct{ Name, Outcome string }
		}](t, append(strings.Fields(command), fromDump(name))...)
		text, _ := json.Marshal(list)
		return string(text)
	}
	for _, command := range []string{"outage worker", "fit --requests memory=300Mi --replicas 4"} {
		want := simulate(liveSnapshot, command)
		for _, name := range wholeDumps() {
			if got := simulate(name, command); got != want {
				t.Errorf("%s from %s gives\n%s\nwant\n%s", command, name, got, want)
			}
		}
	}
}

func TestADumpDetectsAnUnchangedTemplateUnlessItIsRedacted(t *testing.T) {
	for name, want := range map[string][]report.WorkloadOutcome{
		"cluster-info-all.tar.gz": {report.Unchanged, report.Unchanged},
		"bundle.tar.gz":           {report.Unchanged, report.Completes}, // The second has a password.
	} {
		workloads := answer[report.FitList](t, "fit", "-f", "testdata/dumps/workloads.yaml", fromDump(name)).Workloads
		if got := []report.WorkloadOutcome{workloads[0].Outcome, workloads[1].Outcome}; !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", name, got, want)
		}
	}
}

func TestABundleGivesTheSameHeadroomAndRanksAsTheCluster(t *testing.T) {
	live := answer[report.Node](t, "nodes", "worker", fromDump(liveSnapshot))
	dumped := answer[report.Node](t, "nodes", "worker", fromDump("bundle.tar.gz"), "--eviction-hard", "memory.available<400Mi")
	const drift = 16 << 20 // The two were taken some seconds apart.
	if apart := *live.HeadroomBytes - *dumped.HeadroomBytes; max(apart, -apart) > drift || dumped.Basis != report.Estimated {
		t.Errorf("the %s headroom is %d, and was %d", dumped.Basis, *dumped.HeadroomBytes, *live.HeadroomBytes)
	}
	samePlace := func(a, b report.Pod) bool {
		return a.Metadata.Name == b.Metadata.Name && reflect.DeepEqual(a.Rank, b.Rank)
	}
	if len(live.Queue) < 3 || !slices.EqualFunc(live.Queue, dumped.Queue, samePlace) || !dumped.ObservedAtIsBound {
		t.Errorf("got %+v, want the eviction order %+v", dumped, live.Queue)
	}
}

func TestAPartialDumpPassesNoCICheck(t *testing.T) {
	for _, command := range []string{
		"check", "nodes --fail-below 1Mi", "fit --requests memory=1Mi --fail-on pending", "outage --each --fail-on pending",
		"why -A --strict", "pods -A --strict", "pods -n absent --strict",
	} {
		for _, name := range partialDumps() {
			if stdout, _, status := run(t, append(strings.Fields(command), fromDump(name))...); status == 0 {
				t.Errorf("%s passes on %s:\n%s", command, name, stdout)
			}
		}
	}
}

func TestASnapshotOfADumpAnswersAsTheDumpDoes(t *testing.T) {
	for _, name := range slices.Concat(wholeDumps(), partialDumps()) {
		file := filepath.Join(t.TempDir(), "saved.json")
		run(t, "snapshot", file, fromDump(name))
		for _, secret := range []string{"s3cret", "GREETING", "lab.test/hog", "if=/dev/zero", "no line break"} {
			if strings.Contains(readFile(t, file), secret) {
				t.Errorf("the snapshot of %s holds %q", name, secret)
			}
		}
		for _, command := range []string{
			"nodes", "nodes worker", "pods", "pods -A --order oom", "pod shop/import", "why", "why -A", "why node/worker", "check",
			"fit --requests memory=300Mi --replicas 4", "outage worker --drain", "outage --each",
		} {
			args := append(strings.Fields(command), "-o", "json")
			want, said, wantStatus := run(t, append(args, fromDump(name))...)
			got, _, status := run(t, append(args, "--from", file)...)
			if got = strings.ReplaceAll(got, file, filepath.Join("testdata", "dumps", name)); got != want || status != wantStatus {
				t.Errorf("%s from the snapshot of %s gives %d and\n%s\nwant %d and\n%s", command, name, status, got, wantStatus, want)
			}
			for _, phrase := range []string{
				"forbidden", "permission", "that needs", "need 'get", "needs 'get", "need 'list", "needs 'list",
				"not reached", "try again", "not installed",
			} {
				if strings.Contains(strings.ToLower(want+said), phrase) {
					t.Errorf("%s from %s reports a problem with the cluster, with %q:\n%s%s", command, name, phrase, want, said)
				}
			}
		}
	}
}
