package snapshot

import corev1 "k8s.io/api/core/v1"

// Reserves returns how much of a node's allocatable the scheduler counts for the pod. It mirrors resource.PodRequests of component-helpers
// with the scheduler's options. The kubelet uses a different formula to rank pods for eviction.
func (p *Pod) Reserves(name corev1.ResourceName) int64 {
	total := p.Aggregate(func(c *Container) int64 { return c.Requests.Get(name) })

	// During a resize, the scheduler counts the larger of the desired requests and the current requests.
	resize := p.Condition(corev1.PodResizePending)
	held := max(
		p.Aggregate(func(c *Container) int64 { return c.granted().Get(name) }),
		p.Aggregate(func(c *Container) int64 { return c.InForce().Requests.Get(name) }),
	)
	if resize.Reason == corev1.PodReasonInfeasible {
		total = held
	}
	total = max(total, held)

	if p.PodLevel != nil && p.PodLevel.Requests.Get(name) > 0 {
		total = p.reservesAtPodLevel(name)
	}
	return total + p.Overhead.Get(name)
}

// reservesAtPodLevel mirrors resource.effectivePodLevelResources, but counts the overhead only once.
func (p *Pod) reservesAtPodLevel(name corev1.ResourceName) int64 {
	wanted := p.PodLevel.Requests.Get(name)
	switch {
	case p.PodLevelAllocated == nil:
		return wanted
	case p.Condition(corev1.PodResizePending).Reason == corev1.PodReasonInfeasible:
		return p.PodLevelAllocated.Get(name)
	}
	return max(wanted, p.PodLevelAllocated.Get(name))
}

// Aggregate returns the pod's effective total of an amount. That is the sum of the app containers and sidecars or, if it is larger, the
// amount of one init container plus the sidecars that start before it.
func (p *Pod) Aggregate(amount func(*Container) int64) int64 {
	var apps, sidecars, startup int64
	for i := range p.Containers {
		switch c := &p.Containers[i]; c.Role {
		case App:
			apps += amount(c)
		case Sidecar:
			sidecars += amount(c)
		case Init:
			startup = max(startup, sidecars+amount(c))
		}
	}
	return max(apps+sidecars, startup)
}

func (c *Container) granted() Resources {
	if c.Allocated != nil {
		return *c.Allocated
	}
	return c.Requests
}

// InForce returns the requests and limits that the container runs with.
func (c *Container) InForce() Requirements {
	if c.Applied != nil {
		return *c.Applied
	}
	return Requirements{Requests: c.Requests, Limits: c.Limits}
}
