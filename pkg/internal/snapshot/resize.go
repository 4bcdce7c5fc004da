package snapshot

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Resize is an in-place change to a pod's requests that its kubelet has not granted yet.
type Resize struct {
	// State is the kubelet's word, Deferred or Infeasible, or Pending while it has given none.
	State   string
	Message string
	Since   time.Time
	// Wanted and Granted are the whole pod's requests, as the scheduler sums them.
	Wanted, Granted Resources
	// Held is what the scheduler sets aside beyond what is granted. An infeasible resize holds nothing.
	Held Resources
}

// HoldsRoom reports whether the resize keeps anything from other pods.
func (r *Resize) HoldsRoom() bool { return r.Held.Memory > 0 || r.Held.CPU > 0 }

// PendingResize returns the pod's resize, or nil if it has none that waits.
func (p *Pod) PendingResize() *Resize {
	condition := p.Condition(corev1.PodResizePending)
	waits := condition.Status == corev1.ConditionTrue
	if !p.Active() || !waits && !slices.ContainsFunc(p.Containers, func(c Container) bool { return c.Allocated != nil }) {
		return nil
	}
	resize := &Resize{State: cmp.Or(condition.Reason, "Pending"), Message: condition.Message, Since: condition.Since}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		wanted, granted := p.wantedAndGranted(name)
		resize.Wanted.Set(name, wanted)
		resize.Granted.Set(name, granted)
		resize.Held.Set(name, max(p.Reserves(name)-granted, 0))
	}
	if !waits && resize.Wanted.equal(resize.Granted) {
		return nil
	}
	return resize
}

func (p *Pod) wantedAndGranted(name corev1.ResourceName) (wanted, granted int64) {
	wanted = p.Aggregate(func(c *Container) int64 { return c.Requests.Get(name) })
	granted = p.Aggregate(func(c *Container) int64 { return c.granted().Get(name) })
	if p.PodLevel != nil && p.PodLevel.Requests.Get(name) > 0 {
		wanted = p.PodLevel.Requests.Get(name)
		granted = wanted
	}
	return wanted + p.Overhead.Get(name), granted + p.Overhead.Get(name)
}
