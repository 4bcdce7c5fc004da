// Package admission decides, as the API server does, on a request to create or evict a pod.
// Upstream names in comments are in k8s.io/kubernetes.
package admission

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Admit makes of a template the pod that the API server would store. refusal is set when a
// LimitRange would reject it; an error means that the template names a class that does not exist.
func Admit(template *corev1.Pod, policies *snapshot.Policies) (admitted *snapshot.Pod, refusal string, err error) {
	pod := template.DeepCopy()
	ranges := limitRangesIn(pod.Namespace, policies.LimitRanges)

	defaultContainerRequests(pod)
	applyLimitRangeDefaults(pod, ranges)
	defaultPodRequests(pod)
	if err := applyPriority(pod, policies.PriorityClasses); err != nil {
		return nil, "", err
	}
	if err := applyRuntimeClass(pod, policies.RuntimeClasses); err != nil {
		return nil, "", err
	}
	addDefaultTolerations(pod)
	mergeLabelKeys(pod)
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qosOf(pod)}

	refusal = cmp.Or(validateRequests(pod), validateLimitRanges(pod, ranges))
	return snapshot.NewPod(pod), refusal, nil
}

// containersOf returns the init containers, then the others.
func containersOf(pod *corev1.Pod) []*corev1.Container {
	var all []*corev1.Container
	for i := range pod.Spec.InitContainers {
		all = append(all, &pod.Spec.InitContainers[i])
	}
	for i := range pod.Spec.Containers {
		all = append(all, &pod.Spec.Containers[i])
	}
	return all
}
