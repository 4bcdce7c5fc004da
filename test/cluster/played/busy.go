//go:build cluster

package played

import (
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// firstJobBackoff is how long a Job waits after its first failed pod. It doubles with each further one.
const firstJobBackoff = 10 * time.Second

// Each check here names something that has yet to happen, or returns nothing. It is called with the lock held.

func (c *Cluster) busyKubelet() string {
	for _, w := range c.workers {
		// The kubelet's own write may have yet to come through the watch.
		pod := c.current(w.pod)
		unheard := w.activity == idle && pod != nil && isPending(pod)
		if unheard || w.activity == timed || w.activity == awaitingDisk && !c.isShutOut(w) {
			return w.pod.Name + " to start or stop"
		}
	}
	return ""
}

func (c *Cluster) busyScheduler() string {
	for _, pod := range c.pods {
		// This refusal stays on the pod while the scheduler tries again and binds the new claim.
		early := strings.Contains(condition(pod, corev1.PodScheduled).Message, "waiting for ephemeral volume controller")
		// In turns, a preemptor waits for the turn in which its victims stop.
		preempting := pod.Status.NominatedNodeName != "" && !c.takesTurns()
		if isQueued(pod) && (early || preempting || !isUnschedulable(pod)) {
			return "the scheduler to decide on " + pod.Name
		}
	}
	return ""
}

func (c *Cluster) busyWorkload() string {
	behind := func(object metav1.Object, observed int64, ready int32) bool {
		// A StatefulSet and a DaemonSet count a ready pod until it has stopped, and the others until it is deleted.
		pods := podsOf(object.GetName(), c.pods)
		least := count(pods, isReady)
		most := least + len(pods) - count(pods, isActive)
		return observed != object.GetGeneration() || int(ready) > most || int(ready) < least-surplus(pods)
	}
	for name, d := range c.deployments {
		if behind(d, d.Status.ObservedGeneration, d.Status.ReadyReplicas) || int(d.Status.Replicas) != count(podsOf(name, c.pods), isActive) {
			return "the status of " + name
		}
	}
	for name, set := range c.replicaSets {
		if set.Status.ObservedGeneration != set.Generation || int(set.Status.Replicas) != c.activePods(set) {
			return "the status of " + name
		}
	}
	for name, set := range c.statefulSets {
		if behind(set, set.Status.ObservedGeneration, set.Status.ReadyReplicas) || int(set.Status.Replicas) != len(podsOf(name, c.pods)) {
			return "the status of " + name
		}
	}
	for name, set := range c.daemonSets {
		if behind(set, set.Status.ObservedGeneration, set.Status.NumberReady) {
			return "the status of " + name
		}
	}
	for name, autoscaler := range c.autoscalers {
		target := c.deployments[autoscaler.Spec.ScaleTargetRef.Name]
		if target != nil && *target.Spec.Replicas < *autoscaler.Spec.MinReplicas {
			return "the autoscaler " + name
		}
	}
	return ""
}

// surplus counts a DaemonSet's ready pods that share their node with another of its pods. Its status counts only the older.
func surplus(pods []*corev1.Pod) int {
	return count(pods, func(pod *corev1.Pod) bool {
		sameNode := func(other *corev1.Pod) bool { return other.Spec.NodeName == pod.Spec.NodeName }
		return kindOf(pod) == "DaemonSet" && isReady(pod) && count(pods, sameNode) > 1
	})
}

func (c *Cluster) busyJob() string {
	for name, job := range c.jobs {
		pods := podsOf(name, c.pods)
		status := job.Status
		if status.StartTime == nil || status.Ready == nil || int(*status.Ready) != count(pods, isReady) {
			return "the status of " + name
		}
		if c.story == nil || hasFailed(job) || count(pods, isActive) >= wantedBy(job) {
			continue
		}
		deletions := c.story.deletions[name]
		if len(deletions) == 0 {
			continue
		}
		// No status shows the back-off, or that a retry was refused.
		backoff := firstJobBackoff << (len(deletions) - 1)
		if time.Since(deletions[len(deletions)-1]) < backoff+3*time.Second {
			return "the back-off of " + name
		}
	}
	return ""
}

func (c *Cluster) busyPolicy() string {
	for name, quota := range c.quotas {
		if len(quota.Status.Used) != len(quota.Spec.Hard) {
			return "the status of the quota " + name
		}
	}
	for name, budget := range c.budgets {
		selector := labels.SelectorFromSet(budget.Spec.Selector.MatchLabels)
		covered := podsWhere(c.pods, func(pod *corev1.Pod) bool { return selector.Matches(labels.Set(pod.Labels)) })
		status := budget.Status
		if status.ObservedGeneration != budget.Generation || int(status.CurrentHealthy) != count(covered, isReady) || len(status.DisruptedPods) > 0 {
			return "the status of the budget " + name
		}
	}
	return ""
}

func (c *Cluster) activePods(owner metav1.Object) int {
	return count(slices.Collect(maps.Values(c.pods)), func(pod *corev1.Pod) bool {
		return isActive(pod) && metav1.IsControlledBy(pod, owner)
	})
}

// wantedBy returns how many pods a Job runs at once. No played pod ever completes.
func wantedBy(job *batchv1.Job) int {
	if job.Spec.Completions == nil {
		return int(*job.Spec.Parallelism)
	}
	return int(min(*job.Spec.Parallelism, *job.Spec.Completions))
}

func hasFailed(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobFailed || c.Type == batchv1.JobFailureTarget
	})
}
