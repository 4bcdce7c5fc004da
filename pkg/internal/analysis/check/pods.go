package check

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// A pod is far over its request if it uses at least twice the request, and the overage is at least 64Mi.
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
		c.skip(view, message.UncheckedPods())
		return
	}
	if len(view.Pods) > 0 {
		c.checkLargest(view)
		c.checkSingleReplica(view)
		c.checkFirstOverRequest(view)
	}
}

func (c *checker) checkRequest(pod *nodeview.Pod) {
	candidate := pod.Candidate
	basis := pod.Usage.Basis
	usage := size(candidate.Usage, basis)
	switch {
	case eviction.Critical(pod.Pod):
	case candidate.Request == 0 && pod.Usage.WorkingSet == nil:
		c.addPod(noRequest, pod.Pod, 0, fact(message.FindingNoRequest()))
	case candidate.Request == 0:
		c.addPod(noRequest, pod.Pod, candidate.Usage, observed(basis, message.FindingUsesWithNoRequest(usage)))
	case candidate.Usage >= farOverFactor*candidate.Request && candidate.Overage() >= farOverAtLeast:
		c.addPod(farOverRequest, pod.Pod, candidate.Overage(), observed(basis, message.FindingFarOverRequest(usage, candidate.Request)))
	}
}

// checkResize ignores a resize that the kubelet has not accepted or applied yet, because the kubelet does so within seconds.
func (c *checker) checkResize(pod *snapshot.Pod) {
	resize := pod.PendingResize()
	if resize == nil || !resize.ReservesExtra() {
		return
	}
	var describe func(pod, from, to string) message.Message
	switch resize.State {
	case corev1.PodReasonDeferred:
		describe = message.FindingResizeDeferred
	case corev1.PodReasonError:
		describe = message.FindingResizeFailing
	default:
		return
	}
	amount := func(r snapshot.Resources) string { return units.Requests(r.Memory, r.CPU) }
	seen := fact(describe(pod.Name, amount(resize.Granted), amount(resize.Wanted)), message.FindingResizeHolds(amount(resize.Held), pod.Node))
	c.addPod(resizePending, pod, resize.Held.Memory, seen)
}

func (c *checker) checkLargest(view *nodeview.View) {
	largest := slices.MaxFunc(view.Pods, func(a, b nodeview.Pod) int { return cmp.Compare(a.Candidate.Usage, b.Candidate.Usage) })
	used := largest.Usage.WorkingSet
	if used != nil && eviction.Critical(largest.Pod) && view.OwnLimit(&largest) == nil {
		seen := message.FindingCriticalUnlimited(size(*used, largest.Usage.Basis), view.Node.Name)
		c.addPod(criticalWithoutLimit, largest.Pod, *used, observed(largest.Usage.Basis, seen))
	}
}

func (c *checker) checkSingleReplica(view *nodeview.View) {
	first := view.EvictedFirst()
	memory := view.Gauge(eviction.Memory)
	if first == nil || !memory.TightOrEvicting() {
		return
	}
	position := message.FindingEvictedFirst(view.Node.Name, string(memory.State))
	if memory.Basis == report.Estimated {
		position = message.FindingProbablyEvictedFirst(view.Node.Name, string(memory.State))
	}
	about := first.Subject()
	switch {
	case about.Kind == "Pod":
		c.addPod(singleReplicaEvictedFirst, first, 0, observed(memory.Basis, position, message.FindingNoController()))
	case c.replicas[about] == 1 && about.Kind != "DaemonSet" && about.Kind != "Job":
		c.addPod(singleReplicaEvictedFirst, first, 0, observed(memory.Basis, position, message.FindingOnlyReplica()))
	}
}

// checkFirstOverRequest skips a pod that has no request, because the no-request finding reports that pod.
func (c *checker) checkFirstOverRequest(view *nodeview.View) {
	first := view.EvictedFirst()
	if first == nil {
		return
	}
	pod := view.Pod(first)
	if overage := pod.Candidate.Overage(); overage > 0 && pod.Candidate.Request > 0 {
		seen := message.FindingFirstOverRequest(size(overage, pod.Usage.Basis), pod.Candidate.Request, view.Node.Name)
		level := report.LevelNote // Some pod is first on every node, which matters only when an eviction is near.
		if view.Gauge(eviction.Memory).TightOrEvicting() {
			level = report.LevelWarning
		}
		c.addPodAtLevel(overRequestEvictedFirst, level, first, overage, observed(pod.Usage.Basis, seen))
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
