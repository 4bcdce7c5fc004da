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

// The minor versions from which a pod can be resized, and from which that can add or lower a limit with no restart.
const (
	resizesSince    = 33
	limitsFallSince = 34
)

// room follows what is free on the nodes and in the quotas as resizes are granted.
type room struct {
	taken  map[string]int64
	quotas *admission.Ledger
}

func (a *Advisor) newRoom() *room {
	none := func(string) []admission.Usage { return nil }
	return &room{taken: map[string]int64{}, quotas: admission.NewLedger(a.policies().Quotas, none, &undo.Log{})}
}

// freeOn returns what is not requested on a node.
func (a *Advisor) freeOn(node string, r *room) int64 {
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

// grants reports whether the API server and the kubelet would resize a pod at once and, if so, sets the room aside.
// It mirrors ValidatePodResize and allocation.canResizePod.
func (a *Advisor) grants(pod *snapshot.Pod, e edit, r *room) bool {
	resized := e.onPod(pod)
	growth := resized.Reserves(corev1.ResourceMemory) - pod.Reserves(corev1.ResourceMemory)
	lowers := resized.Reserves(corev1.ResourceMemory) < pod.Unresized().Reserves(corev1.ResourceMemory)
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

// canResize reports whether a pod can be resized with no restart.
// It leaves out Guaranteed pods and nodes that swap, where it turns on settings that are not read.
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
		c := containerOf(pod, r.container)
		if c == nil || !c.Running || c.RestartsOnMemoryResize || r.resource != "" {
			return true
		}
		limit := r.written().limit
		falls := limit > 0 && (c.Limits.Memory == 0 || limit < c.Limits.Memory)
		return falls && minor < limitsFallSince
	})
}

// isBeingApplied is false of a resize that the kubelet has put off or refused, which a new one replaces.
func isBeingApplied(pod *snapshot.Pod) bool {
	resize := pod.PendingResize()
	return resize != nil && resize.State != corev1.PodReasonDeferred && resize.State != corev1.PodReasonInfeasible
}

// takeBackResize has a culprit's limit replace a resize that waits, and so holds room that the rollout may need.
func (a *Advisor) takeBackResize(p *proposal, r *room) bool {
	pod := a.worstPod(p)
	if pod == nil || !pod.Resizing() || !a.grants(pod, p.edit(), r) {
		return false
	}
	p.inPlace = pod
	p.cautions = append(p.cautions, message.AdviceResizeFirst())
	return true
}

func minorOf(text string) uint {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return 0
	}
	return parsed.Minor()
}

// settleAlone is for a workload that no command rolls out: its pod is resized, or has to be made anew.
func (a *Advisor) settleAlone(p *proposal, r *room) {
	w := p.workload
	model := a.modelOf(w)
	if running := w.running(); w.isBare() && len(running) == 1 {
		for p.chosen = range p.options {
			if a.grants(running[0], p.edit(), r) {
				p.inPlace = running[0]
				return
			}
		}
	}
	for p.chosen = 0; p.accepted(); p.chosen++ {
		p.setback = a.obstacleTo(w, p.edit().onPod(model), r)
		if p.setback == nil {
			p.unproved = append(p.unproved, message.AdviceUncheckedScheduling())
			return
		}
	}
}

func (a *Advisor) obstacleTo(w *workload, pod *snapshot.Pod, r *room) *setback {
	if refusal := a.refusalOf(pod); refusal != "" {
		return &setback{reason: message.SimPodRefused(refusal), refused: true}
	}
	if a.realism() == roomy || a.snap.Excerpt != nil {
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
		return &setback{reason: message.AdviceTooLittleFree(needed, most), free: most, needed: needed}
	}
	return nil
}

// offerResizes offers each workload's worst pod a resize, if the rollouts still go through with the room that those take.
func (a *Advisor) offerResizes(s *settlement, resized []*proposal) {
	var offered []*proposal
	for _, p := range s.rolling {
		if pod := a.worstPod(p); pod != nil && p.inPlace == nil && !p.workload.mayBeALeak() && p.edit().restart == nil && p.edit().class == "" && a.grants(pod, p.edit(), s.room) {
			p.inPlace = pod
			offered = append(offered, p)
		}
	}
	a.keepResizesSure(s)
	offered = slices.DeleteFunc(offered, func(p *proposal) bool { return p.inPlace == nil })
	// The less urgent half gives way, twice at most.
	for tries := 0; len(offered) > 0; tries++ {
		if a.rehearse(a.newStage(s.stage.realism, slices.Concat(resized, offered)), s.rolling).clean() {
			return
		}
		kept := len(offered) / 2
		if tries == 2 || s.proof.work > mostWork/4 {
			kept = 0
		}
		for _, p := range offered[kept:] {
			p.inPlace = nil
		}
		offered = offered[:kept]
	}
}

// worstPod returns a culprit's own pod, or else the pod that is over its request on the tightest node, or nil.
func (a *Advisor) worstPod(p *proposal) (worst *snapshot.Pod) {
	w := p.workload
	roomOn := func(pod *snapshot.Pod) int64 { return *cmp.Or(memoryOf(a.view(pod.Node)).Room(), new(units.Most)) }
	for _, pod := range w.running() {
		if p.limited != "" && pod.Ref() == snapshot.Ref(w.blame.culprit.Ref()) {
			return pod
		}
		if p.limited == "" && a.sampleOf(pod).Candidate.Overage() > 0 && (worst == nil || roomOn(pod) < roomOn(worst)) {
			worst = pod
		}
	}
	return worst
}
