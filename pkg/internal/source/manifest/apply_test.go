package manifest

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func deployment(t *testing.T, replicas, container string) snapshot.ManifestWorkload {
	t.Helper()
	text := `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": {` + replicas +
		`"selector": {"matchLabels": {"a": "a"}}, "template": {"metadata": {"labels": {"a": "a"}},
		"spec": {"containers": [{"name": "c", "image": "a:1"` + container + `}]}}}}`
	var in Reader
	if err := in.Add("f", strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return in.Workloads[0]
}

// The expectations are those of kubectl apply's three-way merge, as its documentation gives them.
func TestApplyingOverALiveObject(t *testing.T) {
	const env = `, "env": [{"name": "A", "value": "1"}]`
	const four = `"replicas": 4, `
	for name, c := range map[string]struct {
		lastApplied, live, next snapshot.ManifestWorkload
		same                    bool
		replicas                int32
	}{
		"the same":                    {deployment(t, four, env), deployment(t, four, env), deployment(t, four, env), true, 4},
		"a variable is removed":       {deployment(t, four, env), deployment(t, four, env), deployment(t, four, ""), false, 4},
		"another's variable stays":    {deployment(t, four, ""), deployment(t, four, env), deployment(t, four, ""), true, 4},
		"an autoscaler's count stays": {deployment(t, "", ""), deployment(t, four, ""), deployment(t, "", ""), true, 4},
		"a removed count is reset":    {deployment(t, four, ""), deployment(t, four, ""), deployment(t, "", ""), true, 1},
	} {
		live := c.live.Spec.Object.(*appsv1.Deployment)
		live.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: string(c.lastApplied.JSON)}
		applied, err := c.next.AppliedOver(live)
		if err != nil || applied.HasTemplateOf(live) != c.same || applied.Spec.Replicas != c.replicas {
			t.Errorf("%s: got %v, same %t, %d replicas", name, err, applied.HasTemplateOf(live), applied.Spec.Replicas)
		}
	}
}

func TestARestartIsNoChange(t *testing.T) {
	live := deployment(t, "", `, "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}`).Spec.Object.(*appsv1.Deployment)
	live.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}
	applied, err := deployment(t, "", `, "resources": {"requests": {"cpu": 0.5, "memory": "1024Mi"}}`).AppliedOver(live)
	if err != nil || !applied.HasTemplateOf(live) {
		t.Errorf("got %v, or a change", err)
	}
}
