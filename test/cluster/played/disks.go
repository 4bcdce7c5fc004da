//go:build cluster

package played

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// attachmentChanged plays a CSI attacher that does as it is told. The attach/detach controller is the one that refuses.
func (c *Cluster) attachmentChanged(before, after *storagev1.VolumeAttachment) {
	if before != nil || after == nil {
		return
	}
	go func() {
		patch := []byte(`{"status": {"attached": true}}`)
		_, err := c.client.StorageV1().VolumeAttachments().Patch(c.ctx, after.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		c.failUnlessGone(err)
	}()
}

// disksOf names a pod's CSI volumes as a node's status does. It must be called with the lock held.
func (c *Cluster) disksOf(pod *corev1.Pod) []corev1.UniqueVolumeName {
	var claims []string
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.PersistentVolumeClaim != nil:
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			claims = append(claims, pod.Name+"-"+volume.Name)
		}
	}
	var disks []corev1.UniqueVolumeName
	for _, volume := range c.volumes {
		if volume.Spec.CSI != nil && volume.Spec.ClaimRef != nil && slices.Contains(claims, volume.Spec.ClaimRef.Name) {
			disks = append(disks, corev1.UniqueVolumeName("kubernetes.io/csi/"+volume.Spec.CSI.Driver+"^"+volume.Spec.CSI.VolumeHandle))
		}
	}
	return disks
}

// mountDisks waits until the controller has attached the pod's disks. It returns false if the pod is deleted first.
func (c *Cluster) mountDisks(w *worker) bool {
	if len(w.disks) == 0 {
		return true
	}
	// A kubelet reports a disk in use as soon as it wants it.
	c.reportDisks(w.pod.Spec.NodeName)
	c.setActivity(w, awaitingDisk)
	defer c.setActivity(w, timed)
	return c.poll(w.wanted, func() bool {
		node := c.nodes[w.pod.Spec.NodeName]
		return !slices.ContainsFunc(w.disks, func(disk corev1.UniqueVolumeName) bool { return !isAttached(node, disk) })
	})
}

func (c *Cluster) releaseDisks(w *worker) {
	if len(w.disks) == 0 {
		return
	}
	c.locked(func() { w.disks = nil })
	c.reportDisks(w.pod.Spec.NodeName)
}

func (c *Cluster) reportDisks(node string) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	var inUse []corev1.UniqueVolumeName
	c.mu.Lock()
	powered := c.powered[node]
	for _, w := range c.workers {
		if w.pod.Spec.NodeName == node {
			inUse = append(inUse, w.disks...)
		}
	}
	c.mu.Unlock()
	if !powered {
		return
	}
	slices.Sort(inUse)
	patch, err := json.Marshal(map[string]any{"status": map[string]any{"volumesInUse": slices.Compact(inUse)}})
	if err == nil {
		_, err = c.client.CoreV1().Nodes().Patch(c.ctx, node, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	c.failUnlessGone(err)
}

// isShutOut is true if a disk of the pod is attached to another node, and in use there. It must be called with the lock held.
func (c *Cluster) isShutOut(w *worker) bool {
	for _, node := range c.nodes {
		for _, disk := range w.disks {
			if node.Name != w.pod.Spec.NodeName && isAttached(node, disk) && slices.Contains(node.Status.VolumesInUse, disk) {
				return true
			}
		}
	}
	return false
}

func isAttached(node *corev1.Node, disk corev1.UniqueVolumeName) bool {
	return node != nil && slices.ContainsFunc(node.Status.VolumesAttached, func(v corev1.AttachedVolume) bool { return v.Name == disk })
}
