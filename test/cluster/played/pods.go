//go:build cluster

package played

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// workloadOf returns a pod's built-in controller, or else the pod itself.
func workloadOf(pod *corev1.Pod) (kind, name string) {
	owner := metav1.GetControllerOf(pod)
	hash := pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	switch {
	case owner == nil, !slices.Contains([]string{"ReplicaSet", "StatefulSet", "DaemonSet", "Job"}, owner.Kind):
		return "Pod", pod.Name
	case hash != "":
		return "Deployment", strings.TrimSuffix(owner.Name, "-"+hash)
	default:
		return owner.Kind, owner.Name
	}
}

func kindOf(pod *corev1.Pod) string {
	kind, _ := workloadOf(pod)
	return kind
}

func nameOf(pod *corev1.Pod) string {
	_, name := workloadOf(pod)
	return name
}

// podsOf returns a workload's pods in order of name.
func podsOf(workload string, pods map[string]*corev1.Pod) []*corev1.Pod {
	return podsWhere(pods, func(pod *corev1.Pod) bool { return nameOf(pod) == workload })
}

func podsWhere(pods map[string]*corev1.Pod, wanted func(*corev1.Pod) bool) []*corev1.Pod {
	var found []*corev1.Pod
	for _, pod := range pods {
		if wanted(pod) {
			found = append(found, pod)
		}
	}
	slices.SortFunc(found, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return found
}

func count(pods []*corev1.Pod, is func(*corev1.Pod) bool) int {
	n := 0
	for _, pod := range pods {
		if is(pod) {
			n++
		}
	}
	return n
}

func isActive(pod *corev1.Pod) bool  { return pod.DeletionTimestamp == nil }
func isPending(pod *corev1.Pod) bool { return isActive(pod) && pod.Status.Phase == corev1.PodPending }
func isRunning(pod *corev1.Pod) bool { return isActive(pod) && pod.Status.Phase == corev1.PodRunning }
func isQueued(pod *corev1.Pod) bool  { return isActive(pod) && pod.Spec.NodeName == "" }

func isReady(pod *corev1.Pod) bool {
	return isActive(pod) && condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

func isUnschedulable(pod *corev1.Pod) bool {
	return condition(pod, corev1.PodScheduled).Status == corev1.ConditionFalse
}

func isPreempted(pod *corev1.Pod) bool {
	return condition(pod, corev1.DisruptionTarget).Reason == corev1.PodReasonPreemptionByScheduler
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func stateOf(pod *corev1.Pod) string {
	switch {
	case !isActive(pod):
		return "Terminating"
	case isReady(pod):
		return "Ready"
	case isRunning(pod):
		return "Unready"
	default:
		return "Pending"
	}
}
