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

// urgent returns the proposal that the first step is about, or nil: that of the first growing workload on the tightest node.
func (s *settlement) urgent() *proposal {
	i := slices.IndexFunc(s.proposals, func(p *proposal) bool { return p.workload.growth != nil && p.workload.blame.node == s.tightest })
	if i < 0 {
		return nil
	}
	return s.proposals[i]
}

// allowOneDeletion drops the options that rest on a deletion other than the first step's, which is the only one that is printed.
func (s *settlement) allowOneDeletion() {
	urgent := s.urgent()
	for _, each := range s.proposals {
		if p := each.orIfALeak(); each != urgent && p.options != nil {
			p.options = slices.DeleteFunc(p.options, func(e edit) bool { return e.restart != nil })
		}
	}
}

// firstStep is for the tightest node, and is nil if no node is tight.
func (a *Advisor) firstStep(s *settlement) *report.FirstStep {
	node := s.tightest
	if node == "" {
		return nil
	}
	step := func(advice message.Message, command string) *report.FirstStep {
		return &report.FirstStep{ID: advice.ID, Node: node, Message: advice.Text, Command: command}
	}
	state := standing(node, memoryOf(a.view(node)))
	if p := s.urgent(); p != nil && !p.withheld {
		if advice, command := a.buyTime(state, s, p); command != "" {
			return step(advice, command)
		}
	}
	isLive := func(c termination.Culprit) bool {
		pod := a.snap.Pod(snapshot.Ref(c.Ref()))
		return pod != nil && pod.Active() && !pod.Terminating()
	}
	culprits := a.Filling(node)
	if p := s.urgent(); p != nil {
		culprits = []termination.Culprit{p.workload.blame.culprit}
	}
	switch i := slices.IndexFunc(culprits, isLive); {
	case i >= 0 && s.wholeNode:
		return step(message.AdviceFirstNamesCause(state, culprits[i].Ref()), "")
	case i >= 0:
		return step(message.AdviceFirstPlanNode(state, culprits[i].Ref()), a.aim.HeadroomCommand("plan", "node/"+node))
	case len(culprits) > 0 && culprits[0].Kind == report.PodCulprit:
		return nil // It has been evicted, and the node's figures trail.
	}
	return step(message.AdviceFirstAddCapacity(state), "")
}

// standing says how tight a node is, and how sure that is.
func standing(node string, memory *nodeview.Gauge) message.Message {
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

// buyTime reports whether there is a command for it. A deletion frees memory, where a resize only stops the growth.
func (a *Advisor) buyTime(state message.Message, s *settlement, p *proposal) (advice message.Message, command string) {
	pod := a.worthRestarting(p.workload)
	switch {
	case p.accepted() && p.edit().restart != nil, !p.accepted() && pod != nil && a.canRestart(s.stage, pod):
		advice = message.AdviceFirstDeletePod(state, pod.Key(), a.useOf(pod, ""))
		if len(p.workload.running()) == 1 {
			advice = message.AdviceFirstDeleteOnlyReplica(advice, p.workload.subject)
		}
		return advice, a.restartCommand(pod)
	case p.accepted() && p.inPlace != nil:
		return message.AdviceFirstLimitInPlace(state, p.inPlace.Key()), a.resizeCommand(p.inPlace, p.edit())
	case !p.accepted() && pod != nil && len(p.options) > 0 && a.grants(pod, p.options[0], s.room):
		return message.AdviceFirstLimitOnePod(state, pod.Key()), a.resizeCommand(pod, p.options[0])
	}
	return message.Message{}, ""
}

// canRestart reports whether a pod's replacement would preempt nobody.
func (a *Advisor) canRestart(on *stage, pod *snapshot.Pod) bool {
	v := &verdict{setbacks: map[snapshot.Subject]*setback{}}
	on.judgePreemptions(on.plane.RollOut([]*snapshot.Pod{pod}, nil, simulation.AtOnce), v)
	return v.clean()
}
