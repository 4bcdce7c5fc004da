package simulation

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// kubectl apply takes off the labels that it set, and leaves those that others did.
func TestANamespaceLosesTheLabelsThatAreNoLongerApplied(t *testing.T) {
	live := snapshot.NewNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:        "shop",
		Labels:      map[string]string{"applied": "a", "by-hand": "b"},
		Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: `{"metadata":{"labels":{"applied":"a"}}}`},
	}})
	merged := mergedNamespaces([]snapshot.Namespace{live}, []snapshot.Namespace{{Name: "shop"}})
	if got := merged[0].Labels.String(); got != "by-hand=b" {
		t.Errorf("got %s", got)
	}
}
