package admission

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// defaultContainerRequests mirrors v1.SetDefaults_Pod: a missing request defaults to the limit.
func defaultContainerRequests(pod *corev1.Pod) {
	for _, container := range containersOf(pod) {
		fillMissing(&container.Resources.Requests, container.Resources.Limits)
	}
}

// defaultPodRequests mirrors v1.defaultPodRequests, for a pod with pod-level limits.
func defaultPodRequests(pod *corev1.Pod) {
	podLevel := pod.Spec.Resources
	if podLevel == nil || len(podLevel.Limits) == 0 {
		return
	}
	total := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
	maps.DeleteFunc(total, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return !resourcehelper.IsSupportedPodLevelResource(name)
	})
	fillMissing(&podLevel.Requests, total)
	fillMissing(&podLevel.Requests, podLevel.Limits)
}

// fillMissing adds the entries that a list lacks.
func fillMissing(list *corev1.ResourceList, defaults corev1.ResourceList) {
	for name, amount := range defaults {
		if _, set := (*list)[name]; set {
			continue
		}
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[name] = amount
	}
}

// sortedNames gives a fixed order, so that a pod with several errors always gets the same refusal.
func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}

// validateRequests returns a refusal if a request is above its limit, and "" otherwise.
func validateRequests(pod *corev1.Pod) string {
	for _, container := range containersOf(pod) {
		for _, name := range sortedNames(container.Resources.Limits) {
			request := container.Resources.Requests[name]
			limit := container.Resources.Limits[name]
			if request.Cmp(limit) > 0 {
				return fmt.Sprintf("container %s requests %s of %s, above its limit of %s",
					container.Name, &request, name, &limit)
			}
		}
	}
	return ""
}
