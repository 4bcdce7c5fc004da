package scheduling

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// DaemonNodes returns the nodes on which a DaemonSet runs this pod (daemon.NodeShouldRunDaemonPod).
func (c *Cluster) DaemonNodes(pod *snapshot.Pod) []string {
	affinity := newRequiredNodeAffinity(pod)
	var names []string
	for i := range c.Nodes {
		node := &c.Nodes[i]
		if untoleratedTaint(pod, node.Node) == nil && affinity.matches(node) {
			names = append(names, node.Name())
		}
	}
	return names
}

// PinnedTo returns the pod with the node affinity that a DaemonSet gives it.
// It mirrors daemon/util.ReplaceDaemonSetPodNodeNameNodeAffinity.
func PinnedTo(pod snapshot.Pod, node string) *snapshot.Pod {
	byName := corev1.NodeSelectorRequirement{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{node}}
	term := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{byName}}
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}

	var affinity corev1.Affinity
	if pod.Placement.Affinity != nil {
		affinity = *pod.Placement.Affinity
	}
	affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: selector}
	pod.Placement.Affinity = &affinity
	return &pod
}
