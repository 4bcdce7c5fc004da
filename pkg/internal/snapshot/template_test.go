package snapshot

import (
	"encoding/json"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// The encoded workloads must be identical. Even a hash of these fields would let someone guess a short secret.
func TestAWorkloadKeepsNoTraceOfItsImageArgumentsOrEnvironment(t *testing.T) {
	saved := func(secret string) string {
		deployment := &appsv1.Deployment{}
		deployment.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: secret}
		deployment.Spec.Template.Annotations = map[string]string{"checksum": secret}
		container := corev1.Container{
			Name: "c", Image: secret, Command: []string{secret}, Args: []string{secret}, Env: []corev1.EnvVar{{Name: secret, Value: secret}},
		}
		deployment.Spec.Template.Spec.Containers = []corev1.Container{container}
		deployment.Spec.Template.Spec.InitContainers = []corev1.Container{container}
		w := NewDeployment(deployment)
		w.Object = deployment
		text, err := json.Marshal(w)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if a, b := saved("one"), saved("another"); a != b {
		t.Errorf("these differ:\n%s\n%s", a, b)
	}
}
