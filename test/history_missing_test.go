package test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/stores"
)

// A Prometheus that stopped before the evictions has only healthy samples, which say nothing about the rest of the hour.
func TestHistoryThatStoppedBeforeTheEvictions(t *testing.T) {
	stoppedAt := incidentTruth(t).RankedAt.Add(-5 * time.Minute)
	stopped := stores.Drop(func(s stores.Sample) bool { return s.Time > seconds(stoppedAt) })
	cluster, store := recorded(t, "incident/after"), storeFlag(t, storeOf(t, "stopped-early", stores.Prometheus, stopped))

	t.Run("--fail-below fails and gives the range that is covered", func(t *testing.T) {
		node := answer[report.Node](t, cluster, store, "nodes", "node-1", "--since=1h")
		if node.Evictions == nil || *node.Evictions != 0 {
			t.Fatalf("the samples that are left should show no eviction: %+v", node)
		}
		_, stderr, status := run(t, cluster, store, "nodes", "--since=1h", "--fail-below=1Mi")
		if status != 2 || !strings.Contains(stderr, "Prometheus has samples only from "+stoppedAt.UTC().Format(time.DateOnly)) {
			t.Errorf("status %d: %s", status, stderr)
		}
	})

	t.Run("plan says how much history there is", func(t *testing.T) {
		plan := answer[report.Plan](t, cluster, store, "plan", "-A")
		for _, id := range []string{"store-too-short", "store-gaps"} {
			if !slices.Contains(noteIDs(plan.Notes), id) {
				t.Errorf("the note %s is missing from %v", id, plan.Notes)
			}
		}
		if _, stderr, status := run(t, cluster, store, "plan", "-A", "--strict"); status != 2 {
			t.Errorf("--strict has the status %d: %s", status, stderr)
		}
	})
}

func TestHistoryWhenEveryQueryFails(t *testing.T) {
	cluster := recorded(t, "incident/before")
	store := storeFlag(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"status":"error","errorType":"internal","error":"the storage is not ready"}`, http.StatusInternalServerError)
	}))
	pod := answer[report.PodList](t, cluster, "pods").Items[0].Metadata.Name
	for _, command := range [][]string{{"pod", pod}, {"check"}} {
		t.Run(command[0], func(t *testing.T) {
			strict := slices.Concat(command, []string{cluster, "--strict"})
			if _, stderr, status := run(t, strict...); status != 0 {
				t.Fatalf("without Prometheus, --strict has the status %d: %s", status, stderr)
			}
			if _, stderr, status := run(t, append(strict, store)...); status != 2 {
				t.Errorf("--strict has the status %d: %s", status, stderr)
			}
			args := slices.Concat(command, []string{cluster, store})
			if notes := answer[report.Context](t, args...).Notes; !slices.Contains(noteIDs(notes), "store-failed") {
				t.Errorf("the notes are %v", notes)
			}
			if stdout, _, _ := runOnTerminal(t, args...); strings.Contains(stdout, "The history is from Prometheus") {
				t.Errorf("the screen credits Prometheus:\n%s", stdout)
			}
		})
	}
}
