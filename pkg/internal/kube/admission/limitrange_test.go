package admission

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func amounts(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory), corev1.ResourceCPU: resource.MustParse(cpu)}
}

func TestTwoViolatedBoundsAlwaysGiveTheSameRefusal(t *testing.T) {
	container := snapshot.ContainerTemplate{Requests: amounts("10m", "100Mi"), Limits: amounts("4", "4Gi")}
	template := &snapshot.Template{Containers: []snapshot.ContainerTemplate{container}}
	for want, item := range map[string]corev1.LimitRangeItem{
		"a request of at least 1 of cpu":             {Min: amounts("1", "1Gi")},
		"a limit of at most 2 of cpu":                {Max: amounts("2", "2Gi")},
		"a cpu limit of at most 3 times its request": {MaxLimitRequestRatio: amounts("3", "3")},
	} {
		item.Type = corev1.LimitTypeContainer
		policies := &snapshot.Policies{LimitRanges: []snapshot.LimitRange{{Name: "r", Limits: []corev1.LimitRangeItem{item}}}}
		// Each walk over a map starts at a random entry.
		for range 200 {
			admitted, err := Admit("", template, &snapshot.Snapshot{Policies: policies})
			if err != nil || admitted.Refusal != "LimitRange r allows a container "+want {
				t.Fatalf("got %q, %v; want %s", admitted.Refusal, err, want)
			}
		}
	}
}
