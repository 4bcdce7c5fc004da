package eviction

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestDiskUsageForEachFilesystemLayout(t *testing.T) {
	const rootfs, logs, volume, tmpfs = 1, 10, 100, 1000
	pod := &snapshot.Pod{Volumes: []snapshot.Volume{{Name: "disk", Source: snapshot.EmptyDir}, {Name: "tmpfs", Source: snapshot.EmptyDir, Medium: "Memory"}}}
	stats := &snapshot.PodStats{
		Containers: []snapshot.ContainerStats{{Rootfs: snapshot.DiskUse{Bytes: rootfs}, Logs: snapshot.DiskUse{Bytes: logs}}},
		Volumes:    []snapshot.VolumeStats{{Name: "disk", Used: snapshot.DiskUse{Bytes: volume}}, {Name: "tmpfs", Used: snapshot.DiskUse{Bytes: tmpfs}}},
	}
	root, other := &snapshot.Filesystem{Capacity: new(gi)}, &snapshot.Filesystem{Capacity: new(2 * gi)}
	for name, c := range map[string]struct {
		images, layers      *snapshot.Filesystem
		onNodeFS, onImageFS int64
	}{
		"one filesystem":         {root, root, rootfs + logs + volume, rootfs + logs + volume},
		"dedicated":              {other, other, logs + volume, rootfs},
		"dedicated, before 1.29": {other, nil, logs + volume, rootfs},
		"split":                  {other, root, rootfs + logs + volume, 0},
	} {
		layout := LayoutOf(&snapshot.Summary{NodeFS: root, ImageFS: c.images, ContainerFS: c.layers})
		if node, image := layout.DiskUse(NodeFSAvailable, pod, stats).Bytes, layout.DiskUse(ImageFSAvailable, pod, stats).Bytes; node != c.onNodeFS || image != c.onImageFS {
			t.Errorf("%s: got %d and %d", name, node, image)
		}
	}
}

func TestASidecarsStorageLimitCountsFrom137(t *testing.T) {
	limit := snapshot.Resources{Storage: 50 * mi}
	pod := &snapshot.Pod{Containers: []snapshot.Container{
		{Name: "init", Role: snapshot.Init, Limits: limit},
		{Name: "sidecar", Role: snapshot.Sidecar, Limits: limit},
		{Name: "app", Limits: limit},
	}}
	for version, want := range map[string][]string{"v1.36.2": {"app"}, "v1.37.0": {"sidecar", "app"}} {
		var got []string
		for _, limit := range StorageLimits(pod, nil, OneFilesystem, RulesFor(&snapshot.Node{}, version)) {
			if limit.Kind == "container" {
				got = append(got, limit.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", version, got, want)
		}
	}
}

func TestPIDsGoByPriorityFirst(t *testing.T) {
	for _, c := range [][2]Candidate{{{Usage: 1}, {NoStats: true, Priority: 1}}, {{NoStats: true}, {Usage: 9}}, {{Usage: 9}, {Usage: 0}}} {
		if ByProcesses(c[0], c[1]) >= 0 {
			t.Errorf("%+v should go before %+v", c[0], c[1])
		}
	}
}

func TestOOMScoreAdjust(t *testing.T) {
	const capacity = 996604 << 10
	asks := func(role snapshot.Role, n int64) snapshot.Container {
		return snapshot.Container{Role: role, Requests: snapshot.Resources{Memory: n}}
	}
	burstable := func(containers ...snapshot.Container) snapshot.Pod {
		return snapshot.Pod{QOS: corev1.PodQOSBurstable, Containers: containers}
	}
	podLevel := burstable(asks(snapshot.App, 0), asks(snapshot.App, 0))
	podLevel.PodLevel = &snapshot.Requirements{Requests: snapshot.Resources{Memory: 128 * mi}}
	none := []snapshot.Container{{}}
	for name, c := range map[string]struct {
		pod  snapshot.Pod
		want int64
	}{
		"as in the recorded kernel log": {burstable(asks(snapshot.App, 64*mi)), 935},
		"tiny request":                  {burstable(asks(snapshot.App, 1)), 999},
		"whole node":                    {burstable(asks(snapshot.App, capacity)), 3},
		"sidecar":                       {burstable(asks(snapshot.Sidecar, 1), asks(snapshot.App, 64*mi)), 935},
		"pod-level":                     {podLevel, 935},
		"Guaranteed":                    {snapshot.Pod{QOS: corev1.PodQOSGuaranteed, Containers: none}, -997},
		"node-critical":                 {snapshot.Pod{QOS: corev1.PodQOSBestEffort, PriorityClass: "system-node-critical", Priority: CriticalPriority, Containers: none}, -997},
		"cluster-critical":              {snapshot.Pod{QOS: corev1.PodQOSBestEffort, PriorityClass: "system-cluster-critical", Priority: CriticalPriority, Containers: none}, 1000},
	} {
		if got := OOMScoreAdjust(&c.pod, &c.pod.Containers[0], capacity, RulesFor(&snapshot.Node{}, "v1.34.3")); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
