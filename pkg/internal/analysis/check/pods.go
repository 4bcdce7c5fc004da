package check

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// A pod is far over its request at twice that, unless the difference is too small to matter.
	farOverFactor  = 2
	farOverAtLeast = 64 * units.Mi
)

func (c *checker) checkPods(view *nodeview.View) {
	for i := range view.Pods {
		c.checkRequest(&view.Pods[i])
		c.checkResize(view.Pods[i].Pod)
		c.checkLimits(view, &view.Pods[i])
		c.checkStall(view, &view.Pods[i])
	}
	if !view.PodsKnown {
		c.skip(view, "unchecked-pods", "the pods that could not be listed")
		return
	}
	if len(view.Pods) > 0 {
		c.checkLargest(view)
		c.checkFirstToGo(view)
		c.checkExposure(view)
	}
}

func (c *checker) checkRequest(pod *nodeview.Pod) {
	figures := pod.Candidate
	basis := pod.Usage.Basis
	uses := "uses " + size(figures.Usage, basis)
	switch {
	case eviction.Critical(pod.Pod):
	case figures.Request == 0 && pod.Usage.WorkingSet == nil:
		c.addPod(noRequest, pod.Pod, 0, fact("has no memory request"))
	case figures.Request == 0:
		c.addPod(noRequest, pod.Pod, figures.Usage, evidence{uses + " with no memory request", basis})
	case figures.Usage >= farOverFactor*figures.Request && figures.Overage() >= farOverAtLeast:
		text := uses + " against a request of " + units.Bytes(figures.Request)
		c.addPod(farOverRequest, pod.Pod, figures.Overage(), evidence{text, basis})
	}
}

// checkResize passes over a resize that the kubelet has not answered or applied yet, as it does so within seconds.
func (c *checker) checkResize(pod *snapshot.Pod) {
	resize := pod.PendingResize()
	if resize == nil || !resize.HoldsRoom() {
		return
	}
	var stuck string
	switch resize.State {
	case corev1.PodReasonDeferred:
		stuck = "Deferred"
	case corev1.PodReasonError:
		stuck = "failing"
	default:
		return
	}
	amount := func(r snapshot.Resources) string { return units.Requests(r.Memory, r.CPU) }
	text := fmt.Sprintf("has a %s resize of pod %s from %s to %s, which keeps %s on %s from other pods",
		stuck, pod.Name, amount(resize.Granted), amount(resize.Wanted), amount(resize.Held), pod.Node)
	c.addPod(resizePending, pod, resize.Held.Memory, fact(text))
}

func (c *checker) checkLargest(view *nodeview.View) {
	largest := slices.MaxFunc(view.Pods, func(a, b nodeview.Pod) int { return cmp.Compare(a.Candidate.Usage, b.Candidate.Usage) })
	used := largest.Usage.WorkingSet
	if used != nil && eviction.Critical(largest.Pod) && view.OwnLimit(&largest) == nil {
		text := "uses " + size(*used, largest.Usage.Basis) + ", the most on " + view.Node.Name + ", is exempt and has no limit"
		c.addPod(criticalWithoutLimit, largest.Pod, *used, evidence{text, largest.Usage.Basis})
	}
}

func (c *checker) checkFirstToGo(view *nodeview.View) {
	first := view.EvictedFirst()
	memory := view.Gauge(eviction.Memory)
	if first == nil || !memory.TightOrEvicting() {
		return
	}
	where := "is first to go on " + view.Node.Name + ", which is " + string(memory.State)
	if memory.Basis == report.Estimated {
		where = "is likely first to go on " + view.Node.Name + ", which may be " + string(memory.State)
	}
	about := first.Subject()
	switch {
	case about.Kind == "Pod":
		c.addPod(singleReplicaEvictedFirst, first, 0, evidence{where + ", and nothing would recreate it", memory.Basis})
	case c.replicas[about] == 1 && about.Kind != "DaemonSet" && about.Kind != "Job":
		c.addPod(singleReplicaEvictedFirst, first, 0, evidence{where + ", and is the only replica", memory.Basis})
	}
}

// checkExposure leaves a pod that has no request to the finding of that name.
func (c *checker) checkExposure(view *nodeview.View) {
	first := view.EvictedFirst()
	if first == nil {
		return
	}
	pod := view.Pod(first)
	if overage := pod.Candidate.Overage(); overage > 0 && pod.Candidate.Request > 0 {
		text := "is first to go on " + view.Node.Name + ", " + size(overage, pod.Usage.Basis) + " over its request of " + units.Bytes(pod.Candidate.Request)
		c.addPod(overRequestEvictedFirst, first, overage, evidence{text, pod.Usage.Basis})
	}
}

func countReplicas(snap *snapshot.Snapshot) map[snapshot.Subject]int {
	replicas := map[snapshot.Subject]int{}
	for _, pod := range snap.Pods {
		if pod.Active() && !pod.Terminating() {
			replicas[pod.Subject()]++
		}
	}
	return replicas
}
