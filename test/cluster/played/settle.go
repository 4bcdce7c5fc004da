//go:build cluster

package played

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	// quietTime covers the steps of a controller that no status shows.
	quietTime = 400 * time.Millisecond
	// firstJobBackoff is how long a Job waits after its first failed pod. It doubles with each further one.
	firstJobBackoff = 10 * time.Second
)

// settle returns once nothing more will happen.
func (c *Cluster) settle(t *testing.T) {
	t.Helper()
	for {
		seen := c.awaitQuiet(t)
		if c.hurryRetries(t) {
			c.awaitQuiet(t)
		}
		var changed bool
		c.locked(func() { changed = c.podChanges != seen })
		if !changed {
			return
		}
	}
}

// awaitQuiet waits until every status agrees with the pods, and stays so. It returns the count of changes to pods.
func (c *Cluster) awaitQuiet(t *testing.T) (podChanges int) {
	t.Helper()
	c.locked(func() { c.lastChange = time.Now() })
	c.await(t, func() string {
		podChanges = c.podChanges
		if time.Since(c.lastChange) < quietTime {
			return "the cluster to fall quiet"
		}
		for _, check := range []func() string{c.busyPod, c.busyWorkload, c.busyJob, c.busyPolicy} {
			if what := check(); what != "" {
				return what
			}
		}
		return ""
	})
	return podChanges
}

func (c *Cluster) busyPod() string {
	for _, w := range c.workers {
		// The kubelet's own write may have yet to come through the watch.
		pod := c.current(w.pod)
		unheard := w.activity == idle && pod != nil && isPending(pod)
		if unheard || w.activity == timed || w.activity == awaitingDisk && !c.isShutOut(w) {
			return w.pod.Name + " to start or stop"
		}
	}
	for _, pod := range c.pods {
		// This refusal stays on the pod while the scheduler tries again and binds the new claim.
		early := strings.Contains(condition(pod, corev1.PodScheduled).Message, "waiting for ephemeral volume controller")
		if isQueued(pod) && (early || !isUnschedulable(pod) || pod.Status.NominatedNodeName != "") {
			return "the scheduler to decide on " + pod.Name
		}
	}
	return ""
}

func (c *Cluster) busyWorkload() string {
	behind := func(object metav1.Object, observed int64, ready int32) bool {
		return observed != object.GetGeneration() || int(ready) != count(podsOf(object.GetName(), c.pods), isReady)
	}
	for name, d := range c.deployments {
		if behind(d, d.Status.ObservedGeneration, d.Status.ReadyReplicas) {
			return "the status of " + name
		}
	}
	for name, set := range c.replicaSets {
		if set.Status.ObservedGeneration != set.Generation || int(set.Status.Replicas) != c.activePods(set) {
			return "the status of " + name
		}
	}
	for name, set := range c.statefulSets {
		if behind(set, set.Status.ObservedGeneration, set.Status.ReadyReplicas) {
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
		if budget.Status.ObservedGeneration != budget.Generation || int(budget.Status.CurrentHealthy) != count(covered, isReady) {
			return "the status of the budget " + name
		}
	}
	return ""
}

// hurryRetries has each controller that is short of pods try again, as it would after a back-off of up to many minutes.
// It returns whether anything could still change.
func (c *Cluster) hurryRetries(t *testing.T) bool {
	t.Helper()
	var paths []string
	var queued bool
	c.locked(func() {
		add := func(collection string, owner metav1.Object, wanted int32) {
			if c.activePods(owner) < int(wanted) {
				paths = append(paths, collection+"/"+owner.GetName())
			}
		}
		for _, set := range c.replicaSets {
			add(appsPath+"replicasets", set, *set.Spec.Replicas)
		}
		for _, set := range c.statefulSets {
			add(appsPath+"statefulsets", set, *set.Spec.Replicas)
		}
		for _, set := range c.daemonSets {
			add(appsPath+"daemonsets", set, set.Status.DesiredNumberScheduled)
		}
		queued = len(podsWhere(c.pods, isQueued)) > 0
	})
	for _, path := range paths {
		annotations := map[string]string{"lab.test/retried": time.Now().Format(time.RFC3339Nano)}
		must(t, c.api.Merge(path, "metadata", map[string]any{"annotations": annotations}))
	}
	if queued {
		c.awaitScheduler(t)
	}
	return queued || len(paths) > 0
}

// awaitScheduler relies on a watch's order: a scheduler that has refused the marker has seen every earlier change to a pod.
func (c *Cluster) awaitScheduler(t *testing.T) {
	t.Helper()
	marker := harness.Pod("marker", harness.Shell("c", "", 0))
	marker.Namespace = metav1.NamespacePublic
	marker.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "none"}
	pods := c.client.CoreV1().Pods(marker.Namespace)
	_, err := pods.Create(c.ctx, marker, metav1.CreateOptions{})
	must(t, err)
	harness.AwaitBriefly(t, "the scheduler", func() error {
		live, err := pods.Get(c.ctx, marker.Name, metav1.GetOptions{})
		if err == nil && !isUnschedulable(live) {
			return errors.New("it has not tried the marker")
		}
		return err
	})
	must(t, pods.Delete(c.ctx, marker.Name, metav1.DeleteOptions{}))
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
