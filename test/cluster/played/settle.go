//go:build cluster

package played

import (
	"errors"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

// quietTime covers the steps of a controller that no status shows.
const quietTime = 400 * time.Millisecond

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
	return c.awaitCalm(t, quietTime, c.busyKubelet, c.busyScheduler, c.busyWorkload, c.busyJob, c.busyPolicy)
}

// awaitCalm waits until nothing has changed for a while, and no check finds anything to wait for.
func (c *Cluster) awaitCalm(t *testing.T, still time.Duration, checks ...func() string) (podChanges int) {
	t.Helper()
	c.locked(func() { c.lastChange = time.Now() })
	c.await(t, func() string {
		podChanges = c.podChanges
		if time.Since(c.lastChange) < still {
			return "the cluster to fall quiet"
		}
		for _, check := range checks {
			if what := check(); what != "" {
				return what
			}
		}
		return ""
	})
	return podChanges
}

// hurryRetries has each controller that is short of pods try again, and lets the scheduler catch up.
// It returns whether anything could still change.
func (c *Cluster) hurryRetries(t *testing.T) bool {
	t.Helper()
	short := c.shortOfPods()
	for _, path := range short {
		c.retry(t, path)
	}
	queued := len(c.queued()) > 0
	if queued {
		c.awaitScheduler(t)
	}
	return queued || len(short) > 0
}

// shortOfPods returns the paths of the controllers that have fewer pods than they want.
func (c *Cluster) shortOfPods() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var paths []string
	add := func(collection string, owner metav1.Object, wanted int32) {
		if c.activePods(owner) < int(wanted) {
			paths = append(paths, appsPath+collection+"/"+owner.GetName())
		}
	}
	for _, set := range c.replicaSets {
		add("replicasets", set, *set.Spec.Replicas)
	}
	for _, set := range c.statefulSets {
		add("statefulsets", set, *set.Spec.Replicas)
	}
	for _, set := range c.daemonSets {
		add("daemonsets", set, set.Status.DesiredNumberScheduled)
	}
	slices.Sort(paths)
	return paths
}

// retry wakes a controller, as the end of a back-off of up to many minutes would.
func (c *Cluster) retry(t *testing.T, path string) {
	t.Helper()
	annotations := map[string]string{"lab.test/retried": time.Now().Format(time.RFC3339Nano)}
	must(t, c.api.Merge(path, "metadata", map[string]any{"annotations": annotations}))
}

func (c *Cluster) queued() []*corev1.Pod {
	c.mu.Lock()
	defer c.mu.Unlock()
	return podsWhere(c.pods, isQueued)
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
