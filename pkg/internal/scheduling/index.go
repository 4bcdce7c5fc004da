package scheduling

import (
	"iter"
	"maps"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// podIndex spares a scheduling cycle a walk over every pod.
type podIndex struct {
	byNamespace  map[string][]*PodInfo
	byController map[controllerKey][]*PodInfo
	withAffinity []*PodInfo
}

type controllerKey struct {
	namespace string
	owner     snapshot.Owner
}

func controllerOf(p *PodInfo) controllerKey {
	return controllerKey{namespace: p.Pod.Namespace, owner: p.Pod.Owner}
}

func newPodIndex() podIndex {
	return podIndex{byNamespace: map[string][]*PodInfo{}, byController: map[controllerKey][]*PodInfo{}}
}

func (x *podIndex) add(p *PodInfo) {
	namespace := p.Pod.Namespace
	controller := controllerOf(p)
	x.byNamespace[namespace] = append(x.byNamespace[namespace], p)
	x.byController[controller] = append(x.byController[controller], p)
	if p.terms != nil {
		x.withAffinity = append(x.withAffinity, p)
	}
}

func (x *podIndex) clone() podIndex {
	clone := newPodIndex()
	for _, namespace := range slices.Sorted(maps.Keys(x.byNamespace)) {
		for _, p := range x.byNamespace[namespace] {
			clone.add(p)
		}
	}
	return clone
}

// boundPods yields pods that are on a node now, each with its node.
type boundPods = iter.Seq2[*PodInfo, *NodeInfo]

func (c *Cluster) podsInNamespace(namespace string) boundPods {
	return c.stillBound(c.initial.byNamespace[namespace], c.added.byNamespace[namespace])
}

func (c *Cluster) podsOfController(controller controllerKey) boundPods {
	return c.stillBound(c.initial.byController[controller], c.added.byController[controller])
}

func (c *Cluster) podsWithAffinity() boundPods {
	return c.stillBound(c.initial.withAffinity, c.added.withAffinity)
}

func (c *Cluster) stillBound(initial, added []*PodInfo) boundPods {
	return func(yield func(*PodInfo, *NodeInfo) bool) {
		for _, pods := range [][]*PodInfo{initial, added} {
			for _, p := range pods {
				if len(c.removed) > 0 && c.removed[p] {
					continue
				}
				if !yield(p, &c.Nodes[p.nodeIndex]) {
					return
				}
			}
		}
	}
}
