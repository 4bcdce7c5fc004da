package advice

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// tightestOf returns the node with the least headroom, or "" if none of them is tight.
func (a *Advisor) tightestOf(nodes []string) string {
	tight := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return !a.isTight(node) })
	if len(tight) == 0 || a.snap.IsPast() {
		return ""
	}
	return slices.MinFunc(tight, func(x, y string) int {
		return cmp.Or(cmp.Compare(*memoryOf(a.view(x)).Room(), *memoryOf(a.view(y)).Room()), cmp.Compare(x, y))
	})
}

// urgent returns the proposal for the first growing workload on the tightest node, or nil. The first step is about that workload.
func (s *selection) urgent() *proposal {
	i := slices.IndexFunc(s.proposals, func(p *proposal) bool { return p.workload.growth != nil && p.workload.cause.node == s.tightest })
	if i < 0 {
		return nil
	}
	return s.proposals[i]
}

// allowOneDeletion drops the options that delete a pod, except for the urgent proposal. Only the first step prints a delete command.
func (s *selection) allowOneDeletion() {
	urgent := s.urgent()
	for _, each := range s.proposals {
		if p := each.orIfALeak(); each != urgent && p.options != nil {
			p.options = slices.DeleteFunc(p.options, func(e edit) bool { return e.podToDelete != nil })
		}
	}
}

// firstStep returns what to do right now about the tightest node, or nil if no node is tight.
func (a *Advisor) firstStep(s *selection) *report.FirstStep {
	node := s.tightest
	if node == "" {
		return nil
	}
	step := func(advice message.Message, command string) *report.FirstStep {
		return &report.FirstStep{ID: advice.ID, Node: node, Message: advice.Text, Command: command}
	}
	state := describeTightNode(node, memoryOf(a.view(node)))
	if p := s.urgent(); p != nil && !p.withheld {
		if advice, command := a.stopGrowthNow(state, s, p); command != "" {
			return step(advice, command)
		}
	}
	isLive := func(c termination.ProbableCause) bool {
		pod := a.snap.Pod(snapshot.Ref(c.Ref()))
		return pod != nil && pod.Active() && !pod.Terminating()
	}
	causes := a.ProbableCausesOn(node)
	if p := s.urgent(); p != nil {
		causes = []termination.ProbableCause{p.workload.cause.probableCause}
	}
	switch i := slices.IndexFunc(causes, isLive); {
	case i >= 0 && s.wholeNode:
		return step(message.AdviceFirstNamesCause(state, causes[i].Ref()), "")
	case i >= 0:
		return step(message.AdviceFirstPlanNode(state, causes[i].Ref()), a.kubectl.HeadroomCommand("plan", "node/"+node))
	case len(causes) > 0 && causes[0].Kind == report.PodCulprit:
		return nil // The probable cause is already evicted, and the node's metrics lag behind.
	}
	return step(message.AdviceFirstAddCapacity(state), "")
}

// describeTightNode says how tight a node is, and whether that is an estimate.
func describeTightNode(node string, memory *nodeview.Gauge) message.Message {
	left := *memory.Room()
	switch {
	case memory.HeadroomLow != nil && (*memory.Headroom >= memory.Warn || *memory.Room() < 0 && *memory.Headroom >= 0):
		return message.AdviceNodeMayBeTight(node, left, *memory.Headroom)
	case *memory.Room() < 0 && memory.Basis == report.Estimated:
		return message.AdviceNodeMayBeEvicting(node)
	case *memory.Room() < 0:
		return message.AdviceNodeIsEvicting(node)
	case memory.Basis == report.Estimated:
		return message.AdviceNodeIsTightEstimated(node, left)
	}
	return message.AdviceNodeIsTight(node, left)
}

// stopGrowthNow returns a step that delays evictions, with an empty command if there is no such step. It prefers deleting the pod, which frees
// memory, to a resize, which only stops the growth.
func (a *Advisor) stopGrowthNow(state message.Message, s *selection, p *proposal) (advice message.Message, command string) {
	pod := a.podWorthDeleting(p.workload)
	switch {
	case p.accepted() && p.edit().podToDelete != nil, !p.accepted() && pod != nil && a.canDelete(s.simulator, pod):
		advice = message.AdviceFirstDeletePod(state, pod.Key(), a.useOf(pod, ""))
		if len(p.workload.running()) == 1 {
			advice = message.AdviceFirstDeleteOnlyReplica(advice, p.workload.subject)
		}
		return advice, a.deleteCommand(pod)
	case p.accepted() && p.inPlace != nil:
		return message.AdviceFirstLimitInPlace(state, p.inPlace.Key()), a.resizeCommand(p.inPlace, p.edit())
	case !p.accepted() && pod != nil && len(p.options) > 0 && a.tryResize(pod, p.options[0], s.ledger):
		return message.AdviceFirstLimitOnePod(state, pod.Key()), a.resizeCommand(pod, p.options[0])
	}
	return message.Message{}, ""
}

// canDelete reports whether the replacement of a deleted pod would preempt no other pod.
func (a *Advisor) canDelete(on *simulator, pod *snapshot.Pod) bool {
	v := &trialResult{rejections: map[snapshot.Subject]*rejection{}}
	on.checkPreemptions(on.plane.RollOut([]*snapshot.Pod{pod}, nil, simulation.AtOnce), v)
	return v.succeeded()
}
