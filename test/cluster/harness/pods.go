//go:build cluster

package harness

import (
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// Run binds pods to the node, bypassing the scheduler. It does not wait for them to start.
func (n *Node) Run(t *testing.T, pods ...*corev1.Pod) {
	t.Helper()
	var objects []any
	for _, pod := range pods {
		bound := pod.DeepCopy()
		bound.Spec.NodeName = n.Name
		objects = append(objects, bound)
	}
	n.Lab.Apply(t, objects...)
}

// Pods returns the node's pods in every namespace, finished ones included.
func (n *Node) Pods() ([]corev1.Pod, error) {
	list, err := Get[corev1.PodList](n.Lab, "/api/v1/pods?fieldSelector=spec.nodeName="+n.Name)
	return list.Items, err
}

// Evicted returns the keys of the pods that the kubelet has reported as evicted.
func (n *Node) Evicted() ([]string, error) {
	pods, err := n.Pods()
	var keys []string
	for _, pod := range pods {
		// One whose containers exit with 0 may end as Succeeded, with only the condition to tell.
		byKubelet := func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonTerminationByKubelet }
		if pod.Status.Reason == "Evicted" || pod.Status.Phase == corev1.PodSucceeded && slices.ContainsFunc(pod.Status.Conditions, byKubelet) {
			keys = append(keys, Key(pod.Namespace, pod.Name))
		}
	}
	return keys, err
}

// Grow returns once the hog in the pod's first container holds mib more, or less if mib is negative.
func (l *Lab) Grow(t *testing.T, pod *corev1.Pod, mib int64) {
	t.Helper()
	l.Kubectl(t, "exec", "-n", pod.Namespace, pod.Name, "-c", pod.Spec.Containers[0].Name,
		"--", "hog", "grow", strconv.FormatInt(mib, 10))
}
