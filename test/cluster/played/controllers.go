//go:build cluster

package played

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// controller is a workload at one moment, whatever its kind.
type controller struct {
	kind     string
	replicas int
	template *corev1.PodTemplateSpec
	// newest holds the label of the pods that are of the newest revision. It is empty for a kind with no revisions.
	newest map[string]string
	// toUpdate is how many pods a finished rollout leaves at the newest revision.
	toUpdate int
	// givenUp is true if no pod will be replaced.
	givenUp bool
	// waitsForEnd is true if a pod is replaced only once it has really ended.
	waitsForEnd bool
}

// controllers returns the workloads by name. It must be called with the lock held.
func (c *Cluster) controllers() map[string]controller {
	all := map[string]controller{}
	for name, pod := range c.pods {
		if kindOf(pod) == "Pod" {
			all[name] = controller{kind: "Pod", replicas: 1, givenUp: true}
		}
	}
	for name, d := range c.deployments {
		replicas := int(*d.Spec.Replicas)
		newest := map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: c.newestHash(d)}
		all[name] = controller{kind: "Deployment", replicas: replicas, template: &d.Spec.Template, newest: newest, toUpdate: replicas}
	}
	for name, set := range c.statefulSets {
		replicas := int(*set.Spec.Replicas)
		toUpdate := replicas
		if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && rolling.Partition != nil {
			toUpdate -= int(*rolling.Partition)
		}
		newest := map[string]string{appsv1.ControllerRevisionHashLabelKey: set.Status.UpdateRevision}
		all[name] = controller{
			kind: "StatefulSet", replicas: replicas, template: &set.Spec.Template, newest: newest, toUpdate: toUpdate, waitsForEnd: true,
		}
	}
	for name, set := range c.daemonSets {
		replicas := int(set.Status.DesiredNumberScheduled)
		newest := map[string]string{"pod-template-generation": set.Annotations[appsv1.DeprecatedTemplateGeneration]}
		all[name] = controller{kind: "DaemonSet", replicas: replicas, template: &set.Spec.Template, newest: newest, toUpdate: replicas}
	}
	for name, job := range c.jobs {
		waits := *job.Spec.PodReplacementPolicy == batchv1.Failed
		all[name] = controller{kind: "Job", replicas: wantedBy(job), template: &job.Spec.Template, givenUp: hasFailed(job), waitsForEnd: waits}
	}
	return all
}

func (c *Cluster) newestHash(d *appsv1.Deployment) string {
	const revision = "deployment.kubernetes.io/revision"
	for name, set := range c.replicaSets {
		hash := set.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
		if name == d.Name+"-"+hash && set.Annotations[revision] == d.Annotations[revision] {
			return hash
		}
	}
	return ""
}

func (w controller) isNewest(pod *corev1.Pod) bool {
	for key, value := range w.newest {
		if pod.Labels[key] != value {
			return false
		}
	}
	return true
}

func (w controller) sameAs(other controller) bool {
	return w.kind == other.kind && w.replicas == other.replicas && equality.Semantic.DeepEqual(w.template, other.template)
}

// isComplete is true if the pods are all there, all ready, and as new as they are meant to be.
func (w controller) isComplete(pods []*corev1.Pod) bool {
	return len(pods) == w.replicas && count(pods, isReady) == w.replicas && count(pods, w.isNewest) >= w.toUpdate
}
