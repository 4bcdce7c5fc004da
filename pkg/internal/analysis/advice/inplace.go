package advice

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// resizesSince is the first Kubernetes minor version that resizes pods in place. From limitsFallSince, a resize can also add or lower a memory
// limit without a restart.
const (
	resizesSince    = 33
	limitsFallSince = 34
)

// resizeLedger tracks how much of each node and ResourceQuota the accepted in-place resizes take.
type resizeLedger struct {
	taken  map[string]int64
	quotas *admission.Ledger
}

func (a *Advisor) newResizeLedger() *resizeLedger {
	none := func(string) []admission.Usage { return nil }
	return &resizeLedger{taken: map[string]int64{}, quotas: admission.NewLedger(a.policies().Quotas, none, &undo.Log{})}
}

// freeOn returns a node's allocatable memory that no pod or accepted resize requests.
func (a *Advisor) freeOn(node string, r *resizeLedger) int64 {
	view := a.view(node)
	free := view.Node.Allocatable.Memory - r.taken[node]
	for i := range view.Pods {
		free -= view.Pods[i].Pod.Reserves(corev1.ResourceMemory)
	}
	return free
}

// refusalOf returns why validation or a LimitRange would refuse a pod's resources, or "".
func (a *Advisor) refusalOf(pod *snapshot.Pod) string {
	return admission.ResourcesRefusal(pod, a.policies().LimitRanges)
}

// tryResize reports whether the API server and the kubelet would resize a pod immediately. If so, it records the added memory in the ledger.
// It mirrors ValidatePodResize and allocation.canResizePod.
func (a *Advisor) tryResize(pod *snapshot.Pod, e edit, r *resizeLedger) bool {
	resized := e.onPod(pod)
	growth := resized.Reserves(corev1.ResourceMemory) - pod.Reserves(corev1.ResourceMemory)
	lowers := resized.Reserves(corev1.ResourceMemory) < pod.BeforeResize().Reserves(corev1.ResourceMemory)
	if !a.canResize(pod, e) || resized.QOS != pod.ComputeQOS() || lowers || growth > max(a.freeOn(pod.Node, r), 0) || a.refusalOf(resized) != "" {
		return false
	}
	before := admission.PodComputeUsage(pod)
	r.quotas.Release(pod.Namespace, before)
	if r.quotas.Charge(pod.Namespace, admission.PodComputeUsage(resized)) != "" {
		r.quotas.Charge(pod.Namespace, before)
		return false
	}
	r.taken[pod.Node] += growth
	return true
}

// canResize reports whether a pod can be resized without a restart. It returns false for Guaranteed pods and on nodes with swap, where the
// answer depends on settings that this tool does not read.
func (a *Advisor) canResize(pod *snapshot.Pod, e edit) bool {
	view := a.view(pod.Node)
	swaps := view.Node.Config != nil && view.Node.Config.MemorySwap.SwapBehavior == eviction.LimitedSwap
	minor := min(minorOf(a.snap.ServerVersion), minorOf(view.Node.KubeletVersion))
	switch {
	case minor < resizesSince, !view.Rules.AllocatedRequests, !view.PodsKnown, view.Node.Windows(), swaps:
		return false
	case pod.Static, pod.PodLevel != nil, pod.QOS == corev1.PodQOSGuaranteed, isBeingApplied(pod), len(e.resizes) == 0:
		return false
	}
	return !slices.ContainsFunc(e.resizes, func(r resize) bool {
		c := pod.Container(r.container)
		if c == nil || !c.Running || c.RestartsOnMemoryResize || r.resource != "" {
			return true
		}
		limit := r.written().limit
		falls := limit > 0 && (c.Limits.Memory == 0 || limit < c.Limits.Memory)
		return falls && (minor < limitsFallSince || limit <= a.useOf(pod, r.container))
	})
}

// isBeingApplied reports whether a resize is in progress. A Deferred or Infeasible resize does not count, because a new resize replaces it.
func isBeingApplied(pod *snapshot.Pod) bool {
	resize := pod.PendingResize()
	return resize != nil && resize.State != corev1.PodReasonDeferred && resize.State != corev1.PodReasonInfeasible
}

// replacePendingResize offers a growing pod's new limit as an in-place resize, if the pod has a pending resize. The pending resize holds
// memory that the rollout may need.
func (a *Advisor) replacePendingResize(p *decision, r *resizeLedger) {
	if pod := a.podToResize(p); pod != nil && pod.Resizing() && a.tryResize(pod, p.edit(), r) {
		p.inPlace = pod
		p.cautions = append(p.cautions, message.AdviceResizeFirst())
	}
}

func minorOf(text string) uint {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return 0
	}
	return parsed.Minor()
}

// selectWithoutRollout picks an option for a workload whose rollout cannot be simulated. Its pod is resized in place, or must be created
// again.
func (a *Advisor) selectWithoutRollout(p *decision, r *resizeLedger) {
	w := p.workload
	model := a.templatePod(w)
	if running := w.running(); w.isStandalonePod() && len(running) == 1 {
		if i := slices.IndexFunc(p.remaining, func(e edit) bool { return a.tryResize(running[0], e, r) }); i >= 0 {
			p.remaining, p.inPlace = p.remaining[i:], running[0]
			return
		}
	}
	for p.accepted() {
		obstacle := a.obstacleTo(w, p.edit().onPod(model), r)
		if obstacle == nil {
			p.notChecked = append(p.notChecked, message.AdviceUncheckedScheduling())
			return
		}
		p.reject(obstacle)
	}
}

func (a *Advisor) obstacleTo(w *workload, pod *snapshot.Pod, r *resizeLedger) *rejection {
	if refusal := a.refusalOf(pod); refusal != "" {
		return &rejection{reason: message.SimPodRefused(refusal), refused: true}
	}
	if a.scenario() == unlimitedCapacity || a.snap.Excerpt != nil {
		return nil
	}
	var most int64
	for _, node := range a.snap.Nodes {
		free := a.freeOn(node.Name, r)
		if i := slices.IndexFunc(w.pods, func(own *snapshot.Pod) bool { return own.Active() && own.Node == node.Name }); i >= 0 {
			free += w.pods[i].Reserves(corev1.ResourceMemory)
		}
		most = max(most, free)
	}
	if needed := pod.Reserves(corev1.ResourceMemory); needed > most {
		return &rejection{reason: message.AdviceTooLittleFree(needed, most), free: most, needed: needed}
	}
	return nil
}

// offerResizes adds an in-place resize for each workload's most endangered pod, if the rollouts still succeed with the memory that the resizes
// take.
func (a *Advisor) offerResizes(s *selection, resized []*decision) {
	var offered []*decision
	for _, p := range s.rolling {
		if a.OffersNoResizes || p.inPlace != nil || p.edit().podToDelete != nil || p.edit().class != "" {
			continue
		}
		if pod := a.podToResize(p); pod != nil && a.tryResize(pod, p.edit(), s.ledger) {
			p.inPlace = pod
			offered = append(offered, p)
		}
	}
	a.protectResizes(s)
	offered = slices.DeleteFunc(offered, func(p *decision) bool { return p.inPlace == nil })
	// If the simulation fails, drop the less urgent half of the resizes and try again. After the third failure, drop them all.
	for tries := 0; len(offered) > 0; tries++ {
		if a.simulate(a.newSimulator(s.simulator.scenario, slices.Concat(resized, offered)), s.rolling).succeeded() {
			return
		}
		kept := len(offered) / 2
		if tries == 2 || s.lastSuccess.simulatedPods > maxSimulatedPods/4 {
			kept = 0
		}
		for _, p := range offered[kept:] {
			p.inPlace = nil
		}
		offered = offered[:kept]
	}
}

// podToResize returns the growing pod of a workload that gets a limit. For another workload, it returns the pod that is over its request on
// the node with the least headroom. It returns nil if there is no such pod.
func (a *Advisor) podToResize(p *decision) (worst *snapshot.Pod) {
	w := p.workload
	roomOn := func(pod *snapshot.Pod) int64 { return *cmp.Or(memoryOf(a.view(pod.Node)).Room(), new(units.MaxAmount)) }
	for _, pod := range w.running() {
		if p.limited != "" && pod.Ref() == w.growth.pod.Ref() {
			return pod
		}
		if p.limited == "" && a.sampleOf(pod).Candidate.Overage() > 0 && (worst == nil || roomOn(pod) < roomOn(worst)) {
			worst = pod
		}
	}
	return worst
}
