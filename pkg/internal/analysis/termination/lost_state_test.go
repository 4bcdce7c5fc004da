package termination

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestRestartWithoutLastState(t *testing.T) {
	const probe, newImage = "failed liveness probe", "definition changed"
	at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	type change = func(*snapshot.Snapshot, *snapshot.Container)
	killed := func(why string, before time.Duration) change {
		return func(snap *snapshot.Snapshot, _ *snapshot.Container) {
			snap.History.Events = []snapshot.Event{{
				Kind: "Pod", Name: "p", Source: "kubelet", Reason: "Killing",
				Message: "Container app " + why + ", will be restarted", Time: at.Add(-before),
			}}
		}
	}
	unchanged := func(*snapshot.Snapshot, *snapshot.Container) {}
	placeholder := []snapshot.Exit{{Reason: "ContainerStatusUnknown", Code: 137}}
	for name, c := range map[string]struct {
		asked  string
		change change
		want   string
	}{
		"is reported for a named pod":      {"p", unchanged, "[Unknown]"},
		"is not listed otherwise":          {"", unchanged, "[]"},
		"is explained by a recent probe":   {"p", killed(probe, 30*time.Second), "[ProbeFailed]"},
		"is not explained by an old probe": {"p", killed(probe, time.Hour), "[Unknown ProbeFailed]"},
		"may be for a new image":           {"p", killed(newImage, 30*time.Second), "[]"},
		"is not for an old image change":   {"p", killed(newImage, time.Hour), "[Unknown]"},
		"needs a restart":                  {"p", func(_ *snapshot.Snapshot, c *snapshot.Container) { c.Restarts = 0 }, "[]"},
		"may have a placeholder state":     {"p", func(_ *snapshot.Snapshot, c *snapshot.Container) { c.Exits = placeholder }, "[Unknown]"},
		"may have finished since": {"p", func(_ *snapshot.Snapshot, c *snapshot.Container) {
			c.Running, c.Exits = false, []snapshot.Exit{{Reason: "Completed", Time: at.Add(time.Second)}}
		}, "[Unknown]"},
		"is ignored in an eviction": {"p", func(snap *snapshot.Snapshot, c *snapshot.Container) {
			c.Running, c.Exits = false, placeholder
			pod := snap.Pods[0]
			pod.Phase, pod.Reason, pod.Message = corev1.PodFailed, "Evicted", "The node was low on resource: memory. "
		}, "[MemoryPressure]"},
		"is not inferred from Prometheus": {"p", func(snap *snapshot.Snapshot, _ *snapshot.Container) {
			snap.Prometheus = &snapshot.PrometheusServer{Past: true}
		}, "[]"},
	} {
		containers := []snapshot.Container{{Name: "app", Running: true, Restarts: 1, Restarted: at}}
		pod := &snapshot.Pod{Name: "p", Phase: corev1.PodRunning, Containers: containers}
		snap := &snapshot.Snapshot{TakenAt: at, Pods: []*snapshot.Pod{pod}, History: &snapshot.History{}}
		c.change(snap, &containers[0])
		var got []string
		for _, d := range Find(snap, c.asked) {
			got = append(got, string(d.Cause))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}
