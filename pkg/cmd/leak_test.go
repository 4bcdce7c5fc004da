package cmd

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	stats "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
)

// The names that the memory recording is served under, for the tests of the screen.
const (
	nodeA  = "ip-10-0-123-45.eu-central-1.compute.internal"
	nodeB  = "gke-prod-pool-abc12345-xyz9"
	leaker = "product-search-indexer-8596659f96-m9bxw"
	victim = "checkout-api-payments-gateway-reconciler-eu-6bddfcdcf6-ww7vp"
)

var cloudNames = strings.NewReplacer(
	`"reserved"`, `"`+nodeA+`"`, "kubelets/reserved", "kubelets/"+nodeA,
	`"aks-like"`, `"`+nodeB+`"`, "kubelets/aks-like", "kubelets/"+nodeB,
	"over-a-little", leaker, "low-under", victim)

// withCloudNames returns the folder of a copy of a recording.
func withCloudNames(t *testing.T, recording string) string {
	t.Helper()
	from, to := os.DirFS(filepath.Join(recordings, recording)), t.TempDir()
	err := fs.WalkDir(from, ".", func(path string, entry fs.DirEntry, err error) error {
		target := filepath.Join(to, cloudNames.Replace(path))
		if err != nil || entry.IsDir() {
			return os.MkdirAll(target, 0o700)
		}
		content, err := fs.ReadFile(from, path)
		if err != nil {
			return err
		}
		return os.WriteFile(target, []byte(cloudNames.Replace(string(content))), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	return to
}

func inCloud(t *testing.T, test func(*testing.T, *bubble)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, bubbleOn(t, withCloudNames(t, "memory/before"))) })
}

func (b *bubble) editSummary(node string, edit func(*stats.Summary)) {
	b.t.Helper()
	file := "kubelets/" + node + "/summary.json"
	var summary stats.Summary
	b.must(json.Unmarshal(b.server.File(file), &summary))
	edit(&summary)
	content, err := json.Marshal(summary)
	b.must(err)
	b.server.SetFile(file, content)
}

// sample has a node's kubelet take new samples, 10s after its last. Each named pod has grown by so many MiB.
func (b *bubble) sample(node string, growth map[string]int64) {
	b.t.Helper()
	move := func(memory *stats.MemoryStats, mib int64) {
		memory.Time.Time = memory.Time.Add(defaultInterval)
		*memory.WorkingSetBytes += uint64(mib << 20)
		*memory.UsageBytes += uint64(mib << 20)
		if memory.AvailableBytes != nil {
			*memory.AvailableBytes -= uint64(mib << 20)
		}
	}
	b.editSummary(node, func(summary *stats.Summary) {
		var total int64
		for _, mib := range growth {
			total += mib
		}
		for _, pod := range summary.Pods {
			move(pod.Memory, growth[pod.PodRef.Name])
		}
		move(summary.Node.Memory, total)
		for _, cgroup := range summary.Node.SystemContainers {
			move(cgroup.Memory, total)
		}
	})
}

// leak lets some rounds pass, in each of which the leaker on node A grows by so many MiB. A starts with 517Mi of headroom.
func (b *bubble) leak(w *window, rounds int, mib int64) {
	b.grow(w, rounds, map[string]int64{leaker: mib})
}

// grow is leak for any pods of node A.
func (b *bubble) grow(w *window, rounds int, mib map[string]int64) {
	for range rounds {
		b.server.Advance(defaultInterval)
		b.sample(nodeA, mib)
		b.sample(nodeB, nil)
		w.wait(defaultInterval)
	}
}

func (b *bubble) setLimit(name, size string) {
	pod := b.pod("default", name)
	pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(size)}
	pod.Status.ContainerStatuses[0].Resources = &pod.Spec.Containers[0].Resources
	b.must(b.server.Put(pod))
}

// dropStatistics has node A's kubelet stop reporting on a pod, as it does while no container runs.
func (b *bubble) dropStatistics(name string) {
	b.editSummary(nodeA, func(summary *stats.Summary) {
		summary.Pods = slices.DeleteFunc(summary.Pods, func(pod stats.PodStats) bool { return pod.PodRef.Name == name })
	})
}

func (b *bubble) evictVictim() {
	b.must(b.server.Put(bubbleOn(b.t, withCloudNames(b.t, "memory/after")).pod("default", victim)))
}

// crashLoop has a pod killed in each round, while the leaker grows by so much a round.
func (b *bubble) crashLoop(w *window, name string, rounds int, mib int64) {
	at := b.pod("default", name).CreationTimestamp.Time
	for range rounds {
		at = at.Add(defaultInterval)
		b.oomKill(name, at)
		b.leak(w, 1, mib)
	}
}

// oomKill has a pod's first container killed at its limit once more.
func (b *bubble) oomKill(name string, at time.Time) {
	pod := b.pod("default", name)
	status := &pod.Status.ContainerStatuses[0]
	status.RestartCount++
	status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		Reason: "OOMKilled", ExitCode: 137, StartedAt: metav1.NewTime(at.Add(-time.Second)), FinishedAt: metav1.NewTime(at),
	}
	b.must(b.server.Put(pod))
}

// fillDisk has the leaker write so many MiB to its container's filesystem.
func (b *bubble) fillDisk(mib uint64) {
	b.editSummary(nodeA, func(summary *stats.Summary) {
		for _, fs := range []*stats.FsStats{summary.Node.Fs, summary.Node.Runtime.ImageFs, summary.Node.Runtime.ContainerFs} {
			*fs.AvailableBytes -= mib << 20
		}
		for _, pod := range summary.Pods {
			if pod.PodRef.Name == leaker {
				*pod.Containers[0].Rootfs.UsedBytes += mib << 20
				*pod.EphemeralStorage.UsedBytes += mib << 20
			}
		}
	})
}
