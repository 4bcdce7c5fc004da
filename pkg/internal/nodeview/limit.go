package nodeview

import (
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Limit is a memory limit of a pod's own.
type Limit struct {
	// Container is empty for a pod-level limit.
	Container string
	Bytes     int64
	// Room is nil when the usage is unknown.
	Room *int64
}

// OwnLimit returns the limit that the pod meets if its largest container is the one that grows, or nil.
func (p *Pod) OwnLimit() *Limit {
	var own, whole *Limit
	if largest := p.largestContainer(); largest != nil {
		own = newLimit(largest.Name, largest.InForce().Limits.Memory, p.Usage.Container(largest.Name))
	}
	if p.Pod.PodLevel != nil {
		whole = newLimit("", p.Pod.PodLevel.Limits.Memory, p.Usage.WorkingSet)
	}
	if own == nil || whole != nil && units.CompareKnown(whole.Room, own.Room) < 0 {
		return whole
	}
	return own
}

// largestContainer takes the first ordinary container while no usage is known.
func (p *Pod) largestContainer() (largest *snapshot.Container) {
	var most *int64
	for i := range p.Pod.Containers {
		container := &p.Pod.Containers[i]
		used := p.Usage.Container(container.Name)
		firstApp := largest == nil && container.Role == snapshot.App
		if firstApp || units.CompareKnown(used, most) > 0 {
			largest, most = container, used
		}
	}
	return largest
}

func newLimit(container string, limit int64, used *int64) *Limit {
	if limit <= 0 {
		return nil
	}
	own := &Limit{Container: container, Bytes: limit}
	if used != nil {
		own.Room = new(max(limit-*used, 0))
	}
	return own
}

// StorageLimits returns the limits past which the kubelet evicts the pod at once.
func (v *View) StorageLimits(pod *Pod) []eviction.StorageLimit {
	config := v.Node.Config
	enforced := config == nil || ptr.Deref(config.LocalStorageIsolation, true)
	if !enforced || eviction.Critical(pod.Pod) {
		return nil
	}
	return eviction.StorageLimits(pod.Pod, pod.Usage.Stats, v.Layout, v.Rules)
}
