package whatif

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/manifest"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// newHash stands for the pod-template-hash of a Deployment's next ReplicaSet.
const newHash = "new"

// templateOf returns the pod that a workload's controller would send to the API server.
func templateOf(w *manifest.Workload) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: w.Template.ObjectMeta, Spec: w.Template.Spec}
	pod.Namespace = w.Namespace
	pod.Name = w.Name
	switch w.Kind {
	case "Deployment":
		pod.Labels = labels.Merge(pod.Labels, labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: newHash})
	case "DaemonSet":
		pod.Spec.Tolerations = slices.Concat(pod.Spec.Tolerations, daemonTolerations())
	}
	return pod
}

// daemonTolerations mirrors daemon/util.AddOrUpdateDaemonPodTolerations.
func daemonTolerations() []corev1.Toleration {
	const exists = corev1.TolerationOpExists
	return []corev1.Toleration{
		{Key: corev1.TaintNodeNotReady, Operator: exists, Effect: corev1.TaintEffectNoExecute},
		{Key: corev1.TaintNodeUnreachable, Operator: exists, Effect: corev1.TaintEffectNoExecute},
		{Key: corev1.TaintNodeDiskPressure, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeMemoryPressure, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodePIDPressure, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeUnschedulable, Operator: exists, Effect: corev1.TaintEffectNoSchedule},
	}
}

// ownerOf returns the controller of a workload's new pods.
func ownerOf(w *manifest.Workload) snapshot.Owner {
	switch w.Kind {
	case "Pod":
		return snapshot.Owner{}
	case "Deployment":
		return snapshot.Owner{Kind: "ReplicaSet", Name: w.Name + "-" + newHash}
	}
	return snapshot.Owner{Kind: w.Kind, Name: w.Name}
}

// daemonPods makes a pod for each node that a DaemonSet runs on.
func daemonPods(w *manifest.Workload, template *snapshot.Pod, cluster *scheduling.Cluster) []*scheduling.PodInfo {
	var pods []*scheduling.PodInfo
	for _, node := range cluster.DaemonNodes(template) {
		pod := scheduling.PinnedTo(*template, node)
		pod.Name = daemonPodName(w, node)
		pods = append(pods, scheduling.NewPodInfo(pod))
	}
	return pods
}

func daemonPodName(w *manifest.Workload, node string) string { return w.Name + "-" + node }

// statefulPods makes a StatefulSet's pods, with the names and claims that they get.
func statefulPods(w *manifest.Workload, template *snapshot.Pod, replicas int) []*scheduling.PodInfo {
	var pods []*scheduling.PodInfo
	for ordinal := range replicas {
		pod := *template
		pod.Name = fmt.Sprintf("%s-%d", w.Name, ordinal)
		pod.Volumes = slices.Clone(pod.Volumes)
		for _, claim := range w.Claims {
			pod.Volumes = append(pod.Volumes, snapshot.Volume{Name: claim, Claim: claim + "-" + pod.Name})
		}
		pods = append(pods, scheduling.NewPodInfo(&pod))
	}
	return pods
}

// numberedPods makes pods whose real names would be random.
func numberedPods(w *manifest.Workload, template *snapshot.Pod, replicas int) []*scheduling.PodInfo {
	var pods []*scheduling.PodInfo
	for i := range replicas {
		pod := *template
		if replicas > 1 {
			pod.Name = fmt.Sprintf("%s-%d", w.Name, i+1)
		}
		pods = append(pods, scheduling.NewPodInfo(&pod))
	}
	return pods
}

// checkPodCount refuses an input that makes too many pods, before any is made.
func checkPodCount(workloads []manifest.Workload, cluster *scheduling.Cluster) error {
	total := 0
	for i := range workloads {
		w := &workloads[i]
		total += podCount(w, cluster)
		if total > manifest.MaxPods {
			return fmt.Errorf("%s: %s %s takes the input past the limit of %d pods; fit it in parts, or with fewer replicas",
				w.File, w.Kind, w.Name, manifest.MaxPods)
		}
	}
	return nil
}

func podCount(w *manifest.Workload, cluster *scheduling.Cluster) int {
	switch {
	case w.Kind == "DaemonSet":
		template := snapshot.NewPod(templateOf(w))
		return len(cluster.DaemonNodes(template))
	case w.Replicas != nil:
		return int(*w.Replicas)
	}
	return max(len(runningPods(w, cluster)), 1)
}
