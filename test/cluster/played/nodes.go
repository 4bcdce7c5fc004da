//go:build cluster

package played

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

const leaseInterval = 2 * time.Second

func nodeObject(spec scenario.Node) *corev1.Node {
	resources := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("4"),
		corev1.ResourceMemory: resource.MustParse(spec.Memory),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
	if spec.GPUs > 0 {
		resources["nvidia.com/gpu"] = *resource.NewQuantity(spec.GPUs, resource.DecimalSI)
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:        spec.Name,
			Labels:      map[string]string{corev1.LabelHostname: spec.Name, corev1.LabelOSStable: "linux"},
			Annotations: map[string]string{"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
		},
		Spec: corev1.NodeSpec{Unschedulable: spec.Cordoned},
		Status: corev1.NodeStatus{
			Capacity:    resources,
			Allocatable: resources,
			Conditions:  []corev1.NodeCondition{trueCondition(corev1.NodeReady)},
			NodeInfo:    corev1.NodeSystemInfo{KubeletVersion: "v" + harness.Current, OperatingSystem: "linux"},
		},
	}
	maps.Copy(node.Labels, spec.Labels)
	if spec.Zone != "" {
		node.Labels[corev1.LabelTopologyZone] = spec.Zone
	}
	if spec.Taint != "" {
		node.Spec.Taints = []corev1.Taint{{Key: spec.Taint, Effect: corev1.TaintEffectNoSchedule}}
	}
	// The controller would take this taint off a node that lacks its condition.
	if spec.Taint == corev1.TaintNodeNetworkUnavailable {
		node.Status.Conditions = append(node.Status.Conditions, trueCondition(corev1.NodeNetworkUnavailable))
	}
	return node
}

func trueCondition(kind corev1.NodeConditionType) corev1.NodeCondition {
	now := metav1.Now()
	return corev1.NodeCondition{Type: kind, Status: corev1.ConditionTrue, LastHeartbeatTime: now, LastTransitionTime: now}
}

// join returns once the controller has taken the not-ready taint off the new nodes.
func (c *Cluster) join(t *testing.T, specs ...scenario.Node) {
	t.Helper()
	for _, spec := range specs {
		c.locked(func() { c.powered[spec.Name] = true })
		must(t, c.renewLease(spec.Name))
		_, err := c.client.CoreV1().Nodes().Create(c.ctx, nodeObject(spec), metav1.CreateOptions{})
		must(t, err)
	}
	for _, spec := range specs {
		c.until(t, spec.Name+" to be ready", func() bool {
			node := c.nodes[spec.Name]
			return node != nil && !hasTaint(node, corev1.TaintNodeNotReady, corev1.TaintEffectNoSchedule)
		})
	}
}

func (c *Cluster) uncordon(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		must(t, c.api.Merge("/api/v1/nodes/"+name, "spec", map[string]any{"unschedulable": nil}))
	}
	for _, name := range names {
		c.until(t, name+" to lose its cordon", func() bool {
			node := c.nodes[name]
			return !node.Spec.Unschedulable && !hasTaint(node, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)
		})
	}
}

func hasTaint(node *corev1.Node, key string, effect corev1.TaintEffect) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == key && taint.Effect == effect })
}

func (c *Cluster) renewLeases() {
	for sleep(c.ctx, leaseInterval) {
		var powered []string
		c.locked(func() { powered = slices.Collect(maps.Keys(c.powered)) })
		for _, name := range powered {
			c.failUnlessGone(c.renewLease(name))
		}
	}
}

func (c *Cluster) renewLease(node string) error {
	lease := fmt.Appendf(nil, `{"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": %[1]q},
		"spec": {"holderIdentity": %[1]q, "renewTime": %[2]q}}`, node, time.Now().UTC().Format(metav1.RFC3339Micro))
	leases := c.client.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	_, err := leases.Patch(c.ctx, node, types.ApplyPatchType, lease, metav1.PatchOptions{FieldManager: "kubelet"})
	return err
}

// cutPower silences a node's kubelet, and tells no one.
func (c *Cluster) cutPower(node string) {
	c.locked(func() { delete(c.powered, node) })
}
