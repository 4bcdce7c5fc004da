package advice

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// edit is one possible change to a workload.
type edit struct {
	resizes []resize
	// class is a new PriorityClass, or "".
	class string
	// podToDelete is a pod that is deleted before the rollout, or nil.
	podToDelete *snapshot.Pod
}

// resize sets a new request and limit for a container or, if container is empty, for the pod-level resources.
type resize struct {
	container string
	role      snapshot.Role
	// volume is set for the sizeLimit of an emptyDir, which is the limit in from and to.
	volume string
	// resource is empty for memory.
	resource corev1.ResourceName
	from, to requestAndLimit
	// used is the usage that the new values are based on.
	used int64
}

// requestAndLimit has zero for a value that is not set.
type requestAndLimit struct{ request, limit int64 }

func requestAndLimitOf(set snapshot.Requirements, name corev1.ResourceName) requestAndLimit {
	return requestAndLimit{request: set.Requests.Get(name), limit: set.Limits.Get(name)}
}

// unchanged returns the resize that leaves a container's memory as it is.
func unchanged(c *snapshot.Container, used int64) resize {
	now := requestAndLimit{request: c.Requests.Memory, limit: c.Limits.Memory}
	return resize{container: c.Name, role: c.Role, from: now, to: now, used: used}
}

// raisesLimit reports whether the resize raises a limit that is already set.
func (r resize) raisesLimit() bool { return r.from.limit > 0 && r.to.limit > r.from.limit }

func (r resize) name() corev1.ResourceName { return cmp.Or(r.resource, corev1.ResourceMemory) }

// written returns the values that a patch sets. A patch that sets a limit also sets the request, because the API server would otherwise
// default the request to the limit.
func (r resize) written() requestAndLimit {
	if r.to.limit == r.from.limit {
		return requestAndLimit{request: r.to.request}
	}
	return r.to
}

func (r resize) onLists(requests, limits corev1.ResourceList) (corev1.ResourceList, corev1.ResourceList) {
	with := func(list corev1.ResourceList, bytes int64) corev1.ResourceList {
		if bytes == 0 {
			return list
		}
		changed := corev1.ResourceList{}
		maps.Copy(changed, list)
		changed[r.name()] = *resource.NewQuantity(bytes, resource.BinarySI)
		return changed
	}
	return with(requests, r.written().request), with(limits, r.written().limit)
}

// ofResources leaves out the sizeLimits, which affect neither admission nor scheduling.
func (e edit) ofResources() []resize {
	return slices.DeleteFunc(slices.Clone(e.resizes), func(r resize) bool { return r.volume != "" })
}

func (e edit) onTemplate(from *snapshot.Template) *snapshot.Template {
	template := *from
	template.PriorityClass = cmp.Or(e.class, from.PriorityClass)
	template.Containers = slices.Clone(from.Containers)
	for _, r := range e.ofResources() {
		if r.container == "" && from.PodLevel != nil {
			template.PodLevel = &corev1.ResourceRequirements{}
			template.PodLevel.Requests, template.PodLevel.Limits = r.onLists(from.PodLevel.Requests, from.PodLevel.Limits)
		}
		for i := range template.Containers {
			if c := &template.Containers[i]; c.Name == r.container {
				c.Requests, c.Limits = r.onLists(c.Requests, c.Limits)
			}
		}
	}
	return &template
}

// onPod returns a copy of the pod with the new values applied.
func (e edit) onPod(from *snapshot.Pod) *snapshot.Pod {
	pod := *from
	pod.Containers = slices.Clone(from.Containers)
	for _, r := range e.ofResources() {
		if c := pod.Container(r.container); c != nil {
			set := r.on(snapshot.Requirements{Requests: c.Requests, Limits: c.Limits})
			c.Requests, c.Limits = set.Requests, set.Limits
			c.Allocated, c.Applied = nil, nil
		} else if r.container == "" && pod.PodLevel != nil {
			pod.PodLevel = new(r.on(*pod.PodLevel))
			pod.PodLevelAllocated = nil
		}
	}
	pod.Conditions = nil // The conditions may describe an earlier resize.
	pod.QOS = pod.ComputeQOS()
	return &pod
}

func (r resize) on(set snapshot.Requirements) snapshot.Requirements {
	requests, limits := r.onLists(set.Requests.List(), set.Limits.List())
	changed := snapshot.Requirements{Requests: snapshot.NewResources(requests), Limits: snapshot.NewResources(limits)}
	changed.Requests.Memory = cmp.Or(changed.Requests.Memory, changed.Limits.Memory) // v1.SetDefaults_Pod
	return changed
}

func (e edit) sameAs(other edit) bool {
	return slices.Equal(e.resizes, other.resizes) && e.class == other.class && e.podToDelete == other.podToDelete
}
