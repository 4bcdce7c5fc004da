//go:build cluster

package played

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// story is what the watch of the pods has seen since just before the act. Its maps are by workload, except for pods.
type story struct {
	began     time.Time
	pace      Pace
	pods      map[string]*corev1.Pod
	workloads map[string]controller

	leastReady      map[string]int
	leastReadyInAll int
	victims         map[string][]*corev1.Pod
	deletions       map[string][]time.Time
	timeline        []string
	// complaints is what kubectl apply said of the objects that were refused.
	complaints string
	// decided has the pods in the order in which the scheduler chose their nodes.
	decided []decision
}

type decision struct {
	pod *corev1.Pod
	// turn is the same for the decisions of one turn of the scheduler's.
	turn int
}

// newStory must be called with the lock held.
func (c *Cluster) newStory(pace Pace) *story {
	s := &story{
		began:      time.Now(),
		pace:       pace,
		pods:       maps.Clone(c.pods),
		workloads:  c.controllers(),
		leastReady: map[string]int{},
		victims:    map[string][]*corev1.Pod{},
		deletions:  map[string][]time.Time{},
	}
	for _, pod := range podsWhere(c.pods, isReady) {
		s.leastReady[nameOf(pod)]++
		s.leastReadyInAll++
	}
	for _, pod := range podsWhere(c.pods, func(*corev1.Pod) bool { return true }) {
		s.timeline = append(s.timeline, "before "+describe(pod))
	}
	return s
}

func (s *story) observe(before, after *corev1.Pod, pods map[string]*corev1.Pod) {
	pod := cmp.Or(after, before)
	workload := nameOf(pod)
	s.leastReady[workload] = min(s.leastReady[workload], count(podsOf(workload, pods), isReady))
	s.leastReadyInAll = min(s.leastReadyInAll, len(podsWhere(pods, isReady)))
	if before != nil && isActive(before) && (after == nil || !isActive(after)) {
		s.deletions[workload] = append(s.deletions[workload], time.Now())
		// The scheduler marks a victim and then deletes it, so one that was already terminating does not count.
		if isPreempted(pod) {
			s.victims[workload] = append(s.victims[workload], pod)
		}
	}
	switch {
	case after == nil:
		s.note(pod.Name + " is gone")
	case before == nil || describe(before) != describe(after):
		s.note(describe(after))
	}
}

// placeInLine says when a pod was given its node. A DaemonSet makes its pods in no order, so in one turn they go by node.
func (s *story) placeInLine(pod *corev1.Pod) int {
	own := len(s.decided)
	for i, d := range s.decided {
		if d.pod.UID == pod.UID {
			own = i
		}
	}
	if own == len(s.decided) || kindOf(pod) != "DaemonSet" {
		return own
	}
	var places []int
	earlier := 0
	for i, d := range s.decided {
		if d.turn != s.decided[own].turn || nameOf(d.pod) != nameOf(pod) {
			continue
		}
		places = append(places, i)
		if pinnedNode(d.pod) < pinnedNode(pod) {
			earlier++
		}
	}
	return places[earlier]
}

func pinnedNode(daemon *corev1.Pod) string {
	return daemon.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0]
}

// startTime sets new pods a second apart, as preemption ranks by a time that has no fractions. All follow the staged pods.
func (s *story) startTime(pod *corev1.Pod) time.Time {
	return s.began.Add(-5*time.Minute + time.Duration(s.placeInLine(pod))*time.Second)
}

func (s *story) note(line string) {
	s.timeline = append(s.timeline, fmt.Sprintf("%5.2fs %s", time.Since(s.began).Seconds(), line))
}

func (c *Cluster) note(line string) {
	c.locked(func() { c.story.note(line) })
}

// podsOn returns the pods that were on a node before the act.
func (s *story) podsOn(node string) []*corev1.Pod {
	return podsWhere(s.pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node })
}

func describe(pod *corev1.Pod) string {
	container := pod.Spec.Containers[0]
	words := []string{pod.Name, container.Image, container.Resources.Requests.Memory().String(), cmp.Or(pod.Spec.NodeName, "-"), stateOf(pod)}
	switch {
	case isPreempted(pod):
		words = append(words, "preempted")
	case isQueued(pod) && pod.Status.NominatedNodeName != "":
		words = append(words, "nominated for", pod.Status.NominatedNodeName)
	case isQueued(pod) && isUnschedulable(pod):
		words = append(words, "unschedulable")
	}
	return strings.Join(words, " ")
}

// current returns the pod as it is now, or nil if it has gone. It must be called with the lock held.
func (c *Cluster) current(pod *corev1.Pod) *corev1.Pod {
	now := c.pods[pod.Name]
	if now == nil || now.UID != pod.UID {
		return nil
	}
	return now
}

func (c *Cluster) isStillActive(pod *corev1.Pod) bool {
	now := c.current(pod)
	return now != nil && isActive(now)
}
