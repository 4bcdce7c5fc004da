package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	nearLimitPercent = 90
	// A pod is far over its request at twice that, unless the difference is too small to matter.
	farOverFactor  = 2
	farOverAtLeast = 64 * units.Mi
)

func (c *checker) checkPods(view *nodeview.View) {
	for i := range view.Pods {
		c.checkRequest(&view.Pods[i])
		c.checkLimits(view, &view.Pods[i])
	}
	if view.PodsKnown && len(view.Pods) > 0 {
		c.checkLargest(view)
		c.checkFirstToGo(view)
	}
}

func (c *checker) checkRequest(pod *nodeview.Pod) {
	figures := pod.Candidate
	uses := "uses " + units.Bytes(figures.Usage)
	switch {
	case eviction.Critical(pod.Pod):
	case figures.Request == 0 && pod.Usage.WorkingSet == nil:
		c.addPod(noRequest, pod.Pod, 0, "has no memory request")
	case figures.Request == 0:
		c.addPod(noRequest, pod.Pod, figures.Usage, uses+" with no memory request")
	case figures.Usage >= farOverFactor*figures.Request && figures.Overage() >= farOverAtLeast:
		c.addPod(farOverRequest, pod.Pod, figures.Overage(), uses+" against a request of "+units.Bytes(figures.Request))
	}
}

func (c *checker) checkLimits(view *nodeview.View, pod *nodeview.Pod) {
	for i := range pod.Pod.Containers {
		container := &pod.Pod.Containers[i]
		limit := container.InForce().Limits.Memory
		used := pod.Usage.Container(container.Name)
		switch {
		case limit <= 0:
		case used == nil && container.Running && view.Usage.Known():
			c.skip(view, "unchecked-limits", "the limits of containers that have no usage figure")
		case used != nil && 100**used >= nearLimitPercent*limit:
			c.addPod(nearLimit, pod.Pod, 100**used/limit,
				fmt.Sprintf("uses %s of the %s limit on container %s", units.Bytes(*used), units.Bytes(limit), container.Name))
		}
	}
}

func (c *checker) checkLargest(view *nodeview.View) {
	largest := slices.MaxFunc(view.Pods, func(a, b nodeview.Pod) int { return cmp.Compare(a.Candidate.Usage, b.Candidate.Usage) })
	used := largest.Usage.WorkingSet
	if used != nil && eviction.Critical(largest.Pod) && largest.OwnLimit() == nil {
		c.addPod(exemptUnlimited, largest.Pod, *used,
			"uses "+units.Bytes(*used)+", the most on "+view.Node.Name+", is exempt and has no limit")
	}
}

func (c *checker) checkFirstToGo(view *nodeview.View) {
	first := view.FirstToGo()
	memory := view.Gauge(eviction.Memory)
	if first == nil || !memory.Short() {
		return
	}
	where := "is first to go on " + view.Node.Name + ", which is " + string(memory.State)
	about := first.Subject()
	switch {
	case about.Kind == "Pod":
		c.addPod(fragileHead, first, 0, where+", and nothing would recreate it")
	case c.replicas[about] == 1 && about.Kind != "DaemonSet" && about.Kind != "Job":
		c.addPod(fragileHead, first, 0, where+", and is the only replica")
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
