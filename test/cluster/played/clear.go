//go:build cluster

package played

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// clear leaves the cluster empty for the next play. Deleting a namespace would take many seconds more.
func (c *Cluster) clear(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	c.locked(func() {
		c.story = nil
		c.held = ""
		c.gate.closed = false
	})
	// Owners come before what they would make again.
	collections := []string{
		"/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers",
		"/apis/batch/v1/namespaces/default/cronjobs",
		"/apis/batch/v1/namespaces/default/jobs",
		appsPath + "deployments",
		appsPath + "replicasets",
		appsPath + "statefulsets",
		appsPath + "daemonsets",
		appsPath + "controllerrevisions",
		"/apis/policy/v1/namespaces/default/poddisruptionbudgets",
		namespacePath + "/resourcequotas",
		namespacePath + "/limitranges",
		namespacePath + "/pods",
		"/apis/node.k8s.io/v1/runtimeclasses",
		"/apis/storage.k8s.io/v1/storageclasses",
		"/apis/storage.k8s.io/v1/csinodes",
	}
	for _, collection := range collections {
		must(t, c.api.ForceDelete(collection))
	}
	ownAccounts := metav1.ListOptions{FieldSelector: "metadata.name!=default"}
	must(t, c.client.CoreV1().ServiceAccounts(namespace).DeleteCollection(c.ctx, metav1.DeleteOptions{}, ownAccounts))
	c.deleteAll(t, namespacePath+"/pods", func() int { return len(c.pods) + len(c.workers) + len(c.replicaSets) })
	c.detachAll(t, s)
	c.deleteAll(t, namespacePath+"/persistentvolumeclaims", func() int { return len(c.claims) })
	c.deleteAll(t, "/api/v1/persistentvolumes", func() int { return len(c.volumes) })
	c.deleteAll(t, "/api/v1/nodes", func() int { return len(c.nodes) })
	c.locked(func() { clear(c.powered) })
	for key := range s.NamespaceLabels {
		must(t, c.api.Merge(namespacePath, "metadata", map[string]any{"labels": map[string]any{key: nil}}))
	}
}

// deleteAll goes on until none is left, as a controller that is behind may make another.
func (c *Cluster) deleteAll(t *testing.T, collection string, left func() int) {
	t.Helper()
	harness.AwaitBriefly(t, collection+" to go", func() error {
		var n int
		c.locked(func() { n = left() })
		if n == 0 {
			return nil
		}
		return errors.Join(errors.New("some are left"), c.api.ForceDelete(collection))
	})
}

// detachAll brings lost nodes back. The controller waits six minutes to detach a disk that no kubelet has let go.
func (c *Cluster) detachAll(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	for _, node := range s.Nodes {
		var lost, deleted bool
		c.locked(func() {
			lost = !c.powered[node.Name] && len(c.attachments) > 0
			deleted = c.nodes[node.Name] == nil
			c.powered[node.Name] = true
		})
		if lost && deleted {
			c.join(t, node)
		}
		if lost {
			c.reportDisks(node.Name)
		}
	}
	c.until(t, "the disks to be detached", func() bool { return len(c.attachments) == 0 })
}
