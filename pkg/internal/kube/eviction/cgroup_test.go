package eviction

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

func sized(role snapshot.Role, requestMiB, limitMiB int64) snapshot.Container {
	return snapshot.Container{
		Role:     role,
		Requests: snapshot.Resources{Memory: requestMiB * units.Mi},
		Limits:   snapshot.Resources{Memory: limitMiB * units.Mi},
	}
}

func TestSwapShare(t *testing.T) {
	burstable := snapshot.Pod{QOS: corev1.PodQOSBurstable}
	for name, c := range map[string]struct {
		pod                     snapshot.Pod
		request, limit, wantMiB int64
	}{
		"under its limit":  {burstable, 1024, 2048, 256},
		"with no limit":    {burstable, 1024, 0, 256},
		"at its limit":     {burstable, 1024, 1024, 0},
		"with no request":  {burstable, 0, 1024, 0},
		"larger than node": {burstable, 9000, 0, 0},
		"Guaranteed":       {snapshot.Pod{QOS: corev1.PodQOSGuaranteed}, 1024, 2048, 0},
		"static":           {snapshot.Pod{QOS: corev1.PodQOSBurstable, Static: true}, 1024, 2048, 0},
		"critical":         {snapshot.Pod{QOS: corev1.PodQOSBurstable, Priority: 2_000_000_000}, 1024, 2048, 0},
	} {
		container := sized(snapshot.App, c.request, c.limit)
		if got := SwapShare(&c.pod, &container, 8*units.Gi, 2*units.Gi); got != c.wantMiB*units.Mi {
			t.Errorf("%s: got %d, want %dMi", name, got, c.wantMiB)
		}
	}
}

func TestImpliedPodLimit(t *testing.T) {
	app := sized(snapshot.App, 0, 100)
	for name, c := range map[string]struct {
		other   snapshot.Container
		wantMiB int64
	}{
		"a sidecar adds":                 {sized(snapshot.Sidecar, 0, 50), 150},
		"a small init container":         {sized(snapshot.Init, 0, 50), 100},
		"a large init container":         {sized(snapshot.Init, 0, 300), 300},
		"an init container is unbounded": {sized(snapshot.Init, 0, 0), 0},
	} {
		if got := ImpliedPodLimit(&snapshot.Pod{Containers: []snapshot.Container{c.other, app}}); got != c.wantMiB*units.Mi {
			t.Errorf("%s: got %d, want %dMi", name, got, c.wantMiB)
		}
	}
}
