//go:build cluster

package played

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

// workloads sums up the story of each workload. Like all in this file, it must be called with the lock held.
func (c *Cluster) workloads(s *scenario.Scenario) []playback.Workload {
	now := c.controllers()
	all := maps.Clone(c.story.workloads)
	maps.Copy(all, now)
	inputKinds := map[string]string{}
	for _, object := range s.Input {
		if isWorkload(object) {
			inputKinds[object.GetName()] = object.GetKind()
			all[object.GetName()] = now[object.GetName()]
		}
	}

	var workloads []playback.Workload
	for _, name := range slices.Sorted(maps.Keys(all)) {
		owner := all[name]
		pods := podsOf(name, c.pods)
		w := playback.Workload{
			Kind:        cmp.Or(inputKinds[name], owner.kind),
			Name:        name,
			Replicas:    owner.replicas,
			ReadyBefore: count(podsOf(name, c.story.pods), isReady),
			LeastReady:  c.story.leastReady[name],
			Ready:       count(pods, isReady),
			Pending:     count(pods, isPending),
			NewPending:  count(pods, func(pod *corev1.Pod) bool { return isPending(pod) && owner.isNewest(pod) }),
			Victims:     len(c.story.victims[name]),
		}
		if inputKinds[name] != "" {
			w.Refused = owner.kind == ""
			w.Outcome = c.outcome(name, owner)
		}
		c.addFates(&w, owner, s)
		workloads = append(workloads, w)
	}
	return workloads
}

func (c *Cluster) outcome(name string, owner controller) string {
	invalid := strings.Contains(c.story.complaints, fmt.Sprintf("%s %q is invalid", owner.kind, name))
	switch {
	case owner.kind == "", invalid, !owner.isComplete(podsOf(name, c.pods)):
		return playback.Stalls
	case owner.sameAs(c.story.workloads[name]):
		return playback.Unchanged
	default:
		return playback.Completes
	}
}

// addFates gives fates only where they are plain. A pod that is made to follow one that went cannot be told from another.
func (c *Cluster) addFates(w *playback.Workload, owner controller, s *scenario.Scenario) {
	var displaced []*corev1.Pod
	switch scenario.ActOf(s.Args()) {
	case scenario.SerialDrain:
		return
	case scenario.Drain, scenario.PowerCut, scenario.DeleteNode:
		displaced = slices.DeleteFunc(c.story.podsOn(s.Subjects()[0]), func(pod *corev1.Pod) bool { return nameOf(pod) != w.Name })
	}
	victims := c.story.victims[w.Name]
	w.Fates = c.fates(displaced, owner, len(victims) > 0)

	madeSince := func(pod *corev1.Pod) bool {
		before := c.story.pods[pod.Name]
		return before == nil || before.UID != pod.UID
	}
	onlyPreempted := len(displaced) == w.Fates[playback.Stays] && owner.sameAs(c.story.workloads[w.Name])
	if onlyPreempted && w.ReadyBefore == w.Replicas && !slices.ContainsFunc(victims, madeSince) {
		w.VictimFates = c.fates(victims, owner, false)
		// A DaemonSet's victim leaves a node that is still there, so its fate is like any other's.
		if owner.kind == "DaemonSet" {
			w.VictimFates = c.fates(victims, controller{}, false)
		}
	}
}

// fates counts pods of one workload. As many of those that went are ReplacementPending as the workload now runs fewer.
func (c *Cluster) fates(pods []*corev1.Pod, owner controller, mixed bool) map[string]int {
	if len(pods) == 0 {
		return nil
	}
	name := nameOf(pods[0])
	short := count(podsOf(name, c.story.pods), isRunning) - count(podsOf(name, c.pods), isRunning)
	fates := map[string]int{}
	for _, pod := range pods {
		switch {
		case c.isStillActive(pod):
			fates[playback.Stays]++
		case owner.givenUp, owner.kind == "DaemonSet":
			fates[playback.Lost]++
		case owner.waitsForEnd && c.current(pod) != nil:
			fates[playback.Stuck]++
			short--
		case mixed:
			fates[playback.ReplacedOrPending]++
		case short > 0:
			fates[playback.ReplacementPending]++
			short--
		default:
			fates[playback.Replaced]++
		}
	}
	return fates
}

func (c *Cluster) ending(result *playback.Result) scenario.Ending {
	ending := scenario.Ending{
		Pods:         map[string]int{},
		Victims:      map[string]int{},
		DrainBlocked: result.DrainBlocked,
		DrainFlags:   result.DrainFlags,
		StuckAt:      result.StuckAt(),
		LeastReady:   new(c.story.leastReadyInAll),
	}
	for _, pod := range c.pods {
		ending.Pods[fmt.Sprintf("%s %s %s", nameOf(pod), pod.Spec.Containers[0].Image, stateOf(pod))]++
	}
	for workload, victims := range c.story.victims {
		ending.Victims[workload] = len(victims)
	}
	return ending
}
