//go:build cluster

package played

import (
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// Aftermath is how a cluster stands once it has settled.
type Aftermath struct {
	Pods []*corev1.Pod
	// Preempted and Unfinished name workloads: those that lost a pod to the scheduler, and those that are not all new and ready.
	Preempted, Unfinished []string
	Timeline              []string
}

// Obey stages a scenario with kubelets that give statistics, lets a user loose on it, and clears the cluster again.
func (c *Cluster) Obey(t *testing.T, s *scenario.Scenario, user func(settle func())) *Aftermath {
	t.Helper()
	defer c.clear(t, s)
	c.stage(t, s)
	for number, node := range s.Nodes {
		c.serveStats(t, node, number)
	}
	c.locked(func() { c.story = c.newStory(Freely) })
	user(func() { c.settle(t) })
	c.settle(t)

	var after Aftermath
	c.locked(func() {
		after.Pods = podsWhere(c.pods, isActive)
		after.Preempted = slices.Sorted(maps.Keys(c.story.victims))
		after.Timeline = c.story.timeline
		for name, owner := range c.controllers() {
			if !owner.isComplete(podsOf(name, c.pods)) {
				after.Unfinished = append(after.Unfinished, name)
			}
		}
	})
	return &after
}
