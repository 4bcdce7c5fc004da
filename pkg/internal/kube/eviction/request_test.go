package eviction

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestPodRequest(t *testing.T) {
	memory := func(n int64) snapshot.Resources { return snapshot.Resources{Memory: n} }
	in := func(role snapshot.Role, n int64) snapshot.Container {
		return snapshot.Container{Name: string(role), Role: role, Requests: memory(n)}
	}
	of := func(containers ...snapshot.Container) []snapshot.Container { return containers }
	app, resized := in(snapshot.App, 50), snapshot.Container{Requests: memory(500), Allocated: new(memory(50))}

	for name, c := range map[string]struct {
		pod                    snapshot.Pod
		on1v30, on1v33, on1v34 int64
	}{
		"containers add up":    {snapshot.Pod{Containers: of(app, app)}, 100, 100, 100},
		"large init container": {snapshot.Pod{Containers: of(in(snapshot.Init, 200), in(snapshot.Init, 90), app)}, 200, 200, 200},
		"sidecar":              {snapshot.Pod{Containers: of(in(snapshot.Sidecar, 60), app)}, 60, 60, 110},
		"init after sidecar":   {snapshot.Pod{Containers: of(in(snapshot.Sidecar, 60), in(snapshot.Init, 100), app)}, 100, 100, 160},
		"init before sidecar":  {snapshot.Pod{Containers: of(in(snapshot.Init, 100), in(snapshot.Sidecar, 60), app)}, 100, 100, 110},
		"pod-level":            {snapshot.Pod{Containers: of(app), PodLevel: &snapshot.Requirements{Requests: memory(128)}}, 50, 50, 128},
		"pod-level CPU only":   {snapshot.Pod{Containers: of(app), PodLevel: &snapshot.Requirements{Requests: snapshot.Resources{CPU: 1}}}, 50, 50, 0},
		"overhead":             {snapshot.Pod{Containers: of(app), Overhead: memory(7)}, 57, 57, 57},
		"overhead, no request": {snapshot.Pod{Containers: of(in(snapshot.App, 0)), Overhead: memory(7)}, 0, 0, 0},
		"resize not granted":   {snapshot.Pod{Containers: of(resized)}, 500, 50, 50},
	} {
		for version, want := range map[string]int64{"v1.30.3": c.on1v30, "v1.33.1-eks-1a2b": c.on1v33, "v1.34.3+k3s1": c.on1v34} {
			rules := RulesFor(&snapshot.Node{KubeletVersion: version}, "")
			if got := PodRequest(&c.pod, corev1.ResourceMemory, rules).Total; got != want {
				t.Errorf("%s on %s: got %d, want %d", name, version, got, want)
			}
		}
	}
}

func TestFeatureGatesOverrideTheVersion(t *testing.T) {
	config := &snapshot.KubeletConfig{FeatureGates: map[snapshot.FeatureGate]bool{"PodLevelResources": false, "InPlacePodVerticalScaling": true}}
	for version, want := range map[string]Rules{
		"v1.29.0": {},
		"v1.31.0": {SwapShares: true},
		"v1.32.0": {SidecarsNamedInMessage: true, AllocatedRequests: true, SidecarsOutliveApps: true, SwapShares: true},
		"v1.34.0": {SidecarsNamedInMessage: true, AllocatedRequests: true, SidecarsAddUp: true, SidecarsOutliveApps: true, SwapShares: true},
	} {
		if got := RulesFor(&snapshot.Node{KubeletVersion: version, Config: config}, ""); got != want {
			t.Errorf("%s: got %+v, want %+v", version, got, want)
		}
	}
}

// The status has the whole pod's total: 64Mi granted, and 7Mi of overhead.
func TestAPendingPodLevelResize(t *testing.T) {
	memory := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount)}
	}
	for reason, held := range map[string]int64{corev1.PodReasonDeferred: 507 * mi, corev1.PodReasonInfeasible: 71 * mi} {
		pod := snapshot.NewPod(&corev1.Pod{
			Spec: corev1.PodSpec{Resources: &corev1.ResourceRequirements{Requests: memory("500Mi")}, Overhead: memory("7Mi")},
			Status: corev1.PodStatus{
				AllocatedResources: memory("71Mi"),
				Conditions:         []corev1.PodCondition{{Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: reason}},
			},
		})
		for version, want := range map[string]int64{"v1.35.0": 507 * mi, "v1.36.0": 71 * mi} {
			got := PodRequest(pod, corev1.ResourceMemory, RulesFor(&snapshot.Node{}, version))
			if got.Total != want || got.Resizing != (want == 71*mi) {
				t.Errorf("%s on %s: got %+v, want %d", reason, version, got, want)
			}
		}
		if got := pod.Reserves(corev1.ResourceMemory); got != held {
			t.Errorf("%s: the scheduler holds %d, want %d", reason, got, held)
		}
	}
}
