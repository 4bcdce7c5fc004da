package termination

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestARestartWhoseExitIsLost(t *testing.T) {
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
	asItIs := func(*snapshot.Snapshot, *snapshot.Container) {}
	madeUp := []snapshot.Exit{{Reason: "ContainerStatusUnknown", Code: 137}}
	for name, c := range map[string]struct {
		asked  string
		change change
		want   string
	}{
		"is told of a named pod":       {"p", asItIs, "[Unknown]"},
		"is not listed":                {"", asItIs, "[]"},
		"yields to a known cause":      {"p", killed(probe, 30*time.Second), "[ProbeFailed]"},
		"stands beside an old one":     {"p", killed(probe, time.Hour), "[Unknown ProbeFailed]"},
		"may be for a new image":       {"p", killed(newImage, 30*time.Second), "[]"},
		"is not for an old new image":  {"p", killed(newImage, time.Hour), "[Unknown]"},
		"needs a restart":              {"p", func(_ *snapshot.Snapshot, c *snapshot.Container) { c.Restarts = 0 }, "[]"},
		"may have a made-up last exit": {"p", func(_ *snapshot.Snapshot, c *snapshot.Container) { c.Exits = madeUp }, "[Unknown]"},
		"may have finished since": {"p", func(_ *snapshot.Snapshot, c *snapshot.Container) {
			c.Running, c.Exits = false, []snapshot.Exit{{Reason: "Completed", Time: at.Add(time.Second)}}
		}, "[Unknown]"},
		"is made up in an eviction": {"p", func(snap *snapshot.Snapshot, c *snapshot.Container) {
			c.Running, c.Exits = false, madeUp
			pod := snap.Pods[0]
			pod.Phase, pod.Reason, pod.Message = corev1.PodFailed, "Evicted", "The node was low on resource: memory. "
		}, "[MemoryPressure]"},
		"cannot be seen in a store": {"p", func(snap *snapshot.Snapshot, _ *snapshot.Container) {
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
