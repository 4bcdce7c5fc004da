package snapshot

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// These are our names for two states of a resize. The other states are the kubelet's reasons: Deferred, Infeasible and Error.
const (
	ResizeUnanswered = "Pending"
	ResizeInProgress = "InProgress"
)

// Resize is an in-place change to a pod's resources that is not in force yet.
type Resize struct {
	State   string
	Message string
	Since   time.Time
	// Wanted is the desired and Granted the current total of the pod's requests, as the scheduler sums them.
	Wanted, Granted Resources
	// WantedLimit and GrantedLimit sum the containers' memory limits.
	WantedLimit, GrantedLimit int64
	// Held is how much more than the smaller of Wanted and Granted the scheduler reserves. An infeasible resize reserves nothing extra.
	Held Resources
}

// ReservesExtra reports whether the resize reserves CPU or memory that other pods could otherwise use.
func (r *Resize) ReservesExtra() bool { return r.Held.Memory > 0 || r.Held.CPU > 0 }

// PendingResize returns the pod's unfinished resize, or nil.
func (p *Pod) PendingResize() *Resize {
	if !p.Active() {
		return nil
	}
	pending := p.Condition(corev1.PodResizePending)
	applying := p.Condition(corev1.PodResizeInProgress)
	switch {
	case pending.Status == corev1.ConditionTrue:
		return p.newResize(pending, ResizeUnanswered, (*Container).granted)
	case slices.ContainsFunc(p.Containers, func(c Container) bool { return c.Allocated != nil }):
		if resize := p.newResize(pending, ResizeUnanswered, (*Container).granted); !resize.Wanted.equal(resize.Granted) {
			return resize
		}
	case slices.ContainsFunc(p.Containers, func(c Container) bool { return c.Applied != nil }):
		resize := p.newResize(applying, ResizeInProgress, func(c *Container) Resources { return c.InForce().Requests })
		// The kubelet has already allocated any increase, so only a decrease that is not yet applied counts as held.
		resize.Held.CPU = max(resize.Granted.CPU-resize.Wanted.CPU, 0)
		resize.Held.Memory = max(resize.Granted.Memory-resize.Wanted.Memory, 0)
		if applying.Status == corev1.ConditionTrue || resize.ReservesExtra() {
			return resize
		}
	}
	return nil
}

// BeforeResize returns the pod with the requests and limits that it currently runs with, instead of those of an unfinished resize.
func (p *Pod) BeforeResize() *Pod {
	if !p.Resizing() {
		return p
	}
	pod := *p
	pod.Conditions = nil
	pod.Containers = slices.Clone(p.Containers)
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if c.Applied != nil {
			c.Requests, c.Limits = c.Applied.Requests, c.Applied.Limits
		} else {
			c.Requests = c.granted()
		}
		c.Allocated, c.Applied = nil, nil
	}
	return &pod
}

// Resizing reports whether the pod has an unfinished resize.
func (p *Pod) Resizing() bool { return p.PendingResize() != nil }

// newResize describes a resize. current returns the requests that a container has until the resize completes.
func (p *Pod) newResize(condition Condition, state string, current func(*Container) Resources) *Resize {
	resize := &Resize{
		State:        cmp.Or(condition.Reason, state),
		Message:      condition.Message,
		Since:        condition.Since,
		WantedLimit:  p.Aggregate(func(c *Container) int64 { return c.Limits.Memory }),
		GrantedLimit: p.Aggregate(func(c *Container) int64 { return c.InForce().Limits.Memory }),
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		wanted := p.Aggregate(func(c *Container) int64 { return c.Requests.Get(name) })
		granted := p.Aggregate(func(c *Container) int64 { return current(c).Get(name) })
		if p.PodLevel != nil && p.PodLevel.Requests.Get(name) > 0 {
			wanted = p.PodLevel.Requests.Get(name)
			granted = ptr.Deref(p.PodLevelAllocated, p.PodLevel.Requests).Get(name)
		}
		overhead := p.Overhead.Get(name)
		resize.Wanted.Set(name, wanted+overhead)
		resize.Granted.Set(name, granted+overhead)
		resize.Held.Set(name, max(p.Reserves(name)-min(wanted, granted)-overhead, 0))
	}
	return resize
}
