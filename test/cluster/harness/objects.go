//go:build cluster

package harness

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MiB is a mebibyte in bytes.
const MiB = 1 << 20

// Pod returns a bare pod in the default namespace.
func Pod(name string, containers ...corev1.Container) *corev1.Pod {
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: metav1.NamespaceDefault},
		Spec:       corev1.PodSpec{Containers: containers},
	}
}

// Hog returns a container that holds memory. A request of 0 is left out.
func Hog(name string, holdMiB, requestMiB int64) corev1.Container {
	container := Shell(name, "", requestMiB)
	container.Command = []string{"hog", strconv.FormatInt(holdMiB, 10)}
	return container
}

// Shell returns a container that runs a script. A request of 0 is left out.
func Shell(name, script string, requestMiB int64) corev1.Container {
	container := corev1.Container{
		Name:            name,
		Image:           "lab.test/hog:1",
		ImagePullPolicy: corev1.PullNever,
		Command:         []string{"sh", "-c", script},
	}
	if requestMiB > 0 {
		container.Resources.Requests = Memory(requestMiB)
	}
	return container
}

// Memory returns a resource list that holds only memory.
func Memory(mib int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(mib*MiB, resource.BinarySI)}
}

// PriorityClass returns a class that pods can name.
func PriorityClass(name string, value int32) *schedulingv1.PriorityClass {
	return &schedulingv1.PriorityClass{
		TypeMeta:   metav1.TypeMeta{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Value:      value,
	}
}

// Key names a pod as the kubelet's log does.
func Key(namespace, name string) string { return namespace + "/" + name }
