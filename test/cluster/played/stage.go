//go:build cluster

package played

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

const (
	namespacePath = "/api/v1/namespaces/" + namespace
	appsPath      = "/apis/apps/v1/namespaces/" + namespace + "/"
)

// staging gives the staged pods ages, so that the controllers' choice among them is the same in every play.
type staging struct {
	began   time.Time
	nodes   []scenario.Node
	started map[string]int
}

// startTime makes each pod of a workload twice as old as the last: a ReplicaSet ranks ages by their power of two.
func (s *staging) startTime(pod *corev1.Pod) time.Time {
	kind, name := workloadOf(pod)
	rank := s.started[name]
	s.started[name]++
	if kind == "DaemonSet" {
		rank = slices.IndexFunc(s.nodes, func(node scenario.Node) bool { return node.Name == pod.Spec.NodeName })
	}
	apart := time.Duration(crc32.ChecksumIEEE([]byte(name))%240) * time.Second
	return s.began.Add(-(10*time.Minute<<rank + apart))
}

// stage builds the scene. The nodes join cordoned, so that the scheduler leaves it to the scenario where pods go.
func (c *Cluster) stage(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	c.locked(func() { c.staging = &staging{began: time.Now(), nodes: s.Nodes, started: map[string]int{}} })
	var early, late []scenario.Node
	var open []string
	for _, node := range s.Nodes {
		if node.JoinsLate {
			late = append(late, node)
			continue
		}
		if !node.Cordoned {
			open = append(open, node.Name)
		}
		node.Cordoned = true
		early = append(early, node)
	}
	c.join(t, early...)
	if !s.LabelsComeLate {
		c.labelNamespace(t, s)
	}
	for _, object := range s.Existing {
		c.create(t, object)
		if isWorkload(object) {
			c.place(t, object.GetName(), s.Placement[object.GetName()])
		}
	}
	c.uncordon(t, open...)
	c.settle(t)
	if s.LabelsComeLate {
		c.labelNamespace(t, s)
	}
	if len(late) > 0 || len(s.Unready) > 0 || s.Resized != nil || s.Terminating != "" {
		c.join(t, late...)
		c.disturb(t, s)
		c.settle(t)
	}
	c.locked(func() { c.staging = nil })
}

// create does not apply, so the object has no last-applied annotation.
func (c *Cluster) create(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	object = object.DeepCopy()
	owners := object.GetOwnerReferences()
	for i, owner := range owners {
		if owner.Kind == "Pod" {
			c.locked(func() { owners[i].UID = c.pods[owner.Name].UID })
		}
	}
	object.SetOwnerReferences(owners)
	must(t, c.api.Create(collectionOf(object), object))

	name := object.GetName()
	switch object.GetKind() {
	case "ResourceQuota":
		// A quota holds nothing back until it has a status.
		c.until(t, "the status of "+name, func() bool { return c.quotas[name] != nil && len(c.quotas[name].Status.Used) > 0 })
	case "PersistentVolume":
		c.until(t, name+" to be available", func() bool {
			return c.volumes[name] != nil && c.volumes[name].Status.Phase == corev1.VolumeAvailable
		})
	case "PersistentVolumeClaim":
		// The attach/detach controller is minutes late for a pod that comes before its claim is bound.
		c.until(t, name+" to be bound", func() bool {
			claim := c.claims[name]
			return claim != nil && (claim.Status.Phase == corev1.ClaimBound || !c.hasVolumeFor(name))
		})
	}
}

func (c *Cluster) hasVolumeFor(claim string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.volumes)), func(volume *corev1.PersistentVolume) bool {
		return volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.Name == claim
	})
}

func collectionOf(object *unstructured.Unstructured) string {
	plural, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	path := "/apis/" + object.GetAPIVersion()
	if plural.Group == "" {
		path = "/api/v1"
	}
	if !slices.Contains([]string{"PersistentVolume", "StorageClass", "RuntimeClass", "CSINode"}, object.GetKind()) {
		path += "/namespaces/" + namespace
	}
	return path + "/" + plural.Resource
}

// isWorkload is true of a pod, and of any kind that has a template for pods.
func isWorkload(object *unstructured.Unstructured) bool {
	_, hasTemplate, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template")
	return hasTemplate || object.GetKind() == "Pod" || object.GetKind() == "CronJob"
}

// place binds a workload's pods to the nodes, in order of name.
func (c *Cluster) place(t *testing.T, workload string, nodes []string) {
	t.Helper()
	for i, node := range nodes {
		var next *corev1.Pod
		c.until(t, "a pod of "+workload+" to place", func() bool {
			pods := podsOf(workload, c.pods)
			queued := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !isQueued(pod) })
			if len(queued) == 0 || len(pods)-len(queued) != i {
				return false
			}
			next = queued[0]
			// Until the scheduler has refused it, its word could overwrite the binding's.
			return isUnschedulable(next)
		})
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: next.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: node}}
		must(t, c.client.CoreV1().Pods(namespace).Bind(c.ctx, binding, metav1.CreateOptions{}))
	}
}

// disturb does what the scenario asks to pods that already run.
func (c *Cluster) disturb(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	var pods map[string]*corev1.Pod
	c.locked(func() { pods = maps.Clone(c.pods) })
	for workload, node := range s.Unready {
		there := podsWhere(pods, func(pod *corev1.Pod) bool { return nameOf(pod) == workload && pod.Spec.NodeName == node })
		c.setStatus(there[0], runningStatus(there[0], time.Now(), false))
	}
	if s.Resized != nil {
		c.resize(t, podsOf(s.Resized.Workload, pods)[0], s.Resized)
	}
	if s.Terminating != "" {
		c.locked(func() { c.held = s.Terminating })
		must(t, c.client.CoreV1().Pods(namespace).Delete(c.ctx, s.Terminating, metav1.DeleteOptions{}))
	}
}

func (c *Cluster) resize(t *testing.T, pod *corev1.Pod, resize *scenario.Resize) {
	t.Helper()
	container := map[string]any{
		"name":      pod.Spec.Containers[0].Name,
		"resources": map[string]any{"requests": map[string]string{"memory": resize.Memory}},
	}
	patch, err := json.Marshal(map[string]any{"spec": map[string]any{"containers": []any{container}}})
	must(t, err)
	pod, err = c.client.CoreV1().Pods(namespace).Patch(c.ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "resize")
	must(t, err)
	if !resize.InProgress {
		c.setStatus(pod, runningStatus(pod, pod.Status.StartTime.Time, true))
	}
}

func (c *Cluster) labelNamespace(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	if len(s.NamespaceLabels) > 0 {
		must(t, c.api.Merge(namespacePath, "metadata", map[string]any{"labels": s.NamespaceLabels}))
	}
}
