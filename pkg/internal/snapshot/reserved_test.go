package snapshot

import (
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

func TestReservesEqualsTheSchedulersSum(t *testing.T) {
	memory := rapid.Custom(func(t *rapid.T) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(rapid.Int64Range(1, 100).Draw(t, "bytes"), resource.BinarySI)}
	})
	maybe := rapid.OneOf(memory, rapid.Just[corev1.ResourceList](nil))
	seeded.Check(t, func(t *rapid.T) {
		pod := &corev1.Pod{Spec: corev1.PodSpec{
			Overhead: maybe.Draw(t, "overhead"), Resources: &corev1.ResourceRequirements{Requests: maybe.Draw(t, "pod-level")},
		}}
		for i := range rapid.IntRange(1, 5).Draw(t, "containers") {
			c := corev1.Container{Name: strconv.Itoa(i), Resources: corev1.ResourceRequirements{Requests: maybe.Draw(t, "requests")}}
			switch rapid.SampledFrom([]Role{App, Init, Sidecar}).Draw(t, "role") {
			case Sidecar:
				c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
				fallthrough
			case Init:
				pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
			case App:
				pod.Spec.Containers = append(pod.Spec.Containers, c)
				if rapid.Bool().Draw(t, "resizing") {
					pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
						Name: c.Name, AllocatedResources: memory.Draw(t, "allocated"),
						Resources: &corev1.ResourceRequirements{Requests: memory.Draw(t, "applied")},
					})
				}
			}
		}
		want := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{UseStatusResources: true})
		if got := NewPod(pod).Reserves(corev1.ResourceMemory); got != want.Memory().Value() {
			t.Fatalf("got %d, want %d", got, want.Memory().Value())
		}
	})
}
