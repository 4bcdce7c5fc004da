package nodeview

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The node has 2000Mi allocatable and uses 1500Mi. Its one pod has a tmpfs, requests 1200Mi, and is seen to use 1000Mi.
func TestOnlyASumOfContainersFromPrometheusGivesARange(t *testing.T) {
	now := time.Unix(1e9, 0)
	sample := func(mebibytes int64, series snapshot.Series) snapshot.SourcedSample {
		return snapshot.SourcedSample{Sample: snapshot.Sample{Time: now, Bytes: mebibytes * units.Mi}, Series: series}
	}
	for series, want := range map[snapshot.Series]struct {
		room     int64
		exposure report.Exposure
	}{
		snapshot.OwnCgroup:       {1000 * units.Mi, report.Shielded},
		snapshot.SumOfContainers: {500 * units.Mi, ""},
	} {
		node := &snapshot.Node{
			Name:        "a",
			Capacity:    snapshot.Resources{Memory: 4000 * units.Mi},
			Allocatable: snapshot.Resources{Memory: 2000 * units.Mi},
			Prometheus:  &snapshot.PrometheusNodeUsage{Usage: sample(1500, snapshot.OwnCgroup)},
		}
		container := snapshot.Container{Name: "app"}
		container.Requests.Memory = 1200 * units.Mi
		pod := &snapshot.Pod{
			Name: "cache", Node: "a", Phase: corev1.PodRunning,
			Containers: []snapshot.Container{container},
			Volumes:    []snapshot.Volume{{Source: snapshot.EmptyDir, Medium: corev1.StorageMediumMemory}},
			Prometheus: &snapshot.PrometheusPodUsage{Usage: sample(1000, series)},
		}
		snap := &snapshot.Snapshot{TakenAt: now, Prometheus: &snapshot.PrometheusServer{}, Nodes: []*snapshot.Node{node}, Pods: []*snapshot.Pod{pod}}
		hard := map[eviction.Signal]snapshot.Setting{eviction.MemoryAvailable: "100Mi"}
		options := Options{Source: snapshot.Prometheus, EvictionHard: hard}

		views := Of(snap, options)
		view := views.Node("a")
		if room := view.Focus().Room(); *room != want.room || view.Pods[0].Exposure != want.exposure {
			t.Errorf("%s: got a headroom of %d and the exposure %q, want %v", series, *room, view.Pods[0].Exposure, want)
		}

		step := snapshot.Step{End: now, Capacity: node.Capacity, Allocatable: node.Allocatable, PrometheusNodeUsage: *node.Prometheus}
		step.Pods = sample(1000, series)
		if levels, _ := views.HeadroomOverTime("a", []snapshot.Step{step}); *levels[0].Room != want.room {
			t.Errorf("%s: got a past headroom of %d, want %d", series, *levels[0].Room, want.room)
		}
	}
}
