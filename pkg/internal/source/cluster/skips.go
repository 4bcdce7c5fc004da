package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// nodeSkips must not name a field that snapshot.NewNode reads.
func nodeSkips() kubeapi.Skips {
	return kubeapi.SkipsOf[corev1.Node]("ObjectMeta.ManagedFields", "Status.Images")
}

// podSkips must not name a field that snapshot.NewPod reads.
func podSkips() kubeapi.Skips {
	paths := []string{"ObjectMeta.ManagedFields", "Spec.SecurityContext", "Spec.Volumes.VolumeSource.Projected"}
	for _, containers := range []string{"Spec.InitContainers.", "Spec.Containers."} {
		for _, field := range []string{
			"Image", "Command", "Args", "Env", "EnvFrom", "VolumeMounts",
			"LivenessProbe", "ReadinessProbe", "StartupProbe", "Lifecycle", "SecurityContext",
		} {
			paths = append(paths, containers+field)
		}
	}
	for _, statuses := range []string{"Status.InitContainerStatuses.", "Status.ContainerStatuses."} {
		for _, field := range []string{"Image", "ImageID", "ContainerID", "VolumeMounts", "User"} {
			paths = append(paths, statuses+field)
		}
	}
	return kubeapi.SkipsOf[corev1.Pod](paths...)
}
