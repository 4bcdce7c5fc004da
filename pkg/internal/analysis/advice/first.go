package advice

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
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
	step := &report.FirstStep{Node: node, Message: node + " " + standing(memoryOf(a.view(node)))}
	if p := s.urgent(); p != nil && !p.withheld && a.buyTime(step, s, p) {
		return step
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
	case i >= 0:
		step.Message += ". The probable cause is " + culprits[i].Ref().String()
		if !s.wholeNode {
			step.Message += ". Plan for the whole node"
			step.Command = a.aim.HeadroomCommand("plan", "node/"+node)
		}
	case len(culprits) > 0 && culprits[0].Kind == report.PodCulprit:
		return nil // It has been evicted, and the node's figures trail.
	default:
		step.Message += ". A larger request frees no memory, so the node needs fewer pods or more capacity"
	}
	return step
}

// standing says how tight a node is, and how sure that is.
func standing(memory *nodeview.Gauge) string {
	left := units.Bytes(*memory.Room())
	switch {
	case memory.HeadroomLow != nil && (*memory.Headroom >= memory.Warn || *memory.Room() < 0 && *memory.Headroom >= 0):
		return "may be tight, with an estimated " + left + " to " + units.Bytes(*memory.Headroom) + " left"
	case *memory.Room() < 0 && memory.Basis == report.Estimated:
		return "may be evicting"
	case *memory.Room() < 0:
		return "is evicting"
	case memory.Basis == report.Estimated:
		return "is tight, with an estimated " + left + " left"
	}
	return "is tight, with " + left + " left"
}

// buyTime reports whether there is a command for it. A deletion frees memory, where a resize only stops the growth.
func (a *Advisor) buyTime(step *report.FirstStep, s *settlement, p *proposal) bool {
	pod := a.worthRestarting(p.workload)
	switch {
	case p.accepted() && p.edit().restart != nil, !p.accepted() && pod != nil && a.canRestart(s.stage, pod):
		used := a.useOf(pod, "")
		step.Message += ". Delete pod " + pod.Key() + ", which is growing, to free up to " + units.Bytes(used) + " until its replacement has grown too"
		if len(p.workload.running()) == 1 {
			step.Message += ". Warning: it is the only replica, so " + p.workload.String() + " is down until the new pod is ready"
		}
		step.Command = a.restartCommand(pod)
	case p.accepted() && p.inPlace != nil:
		step.Message += ". Limit " + p.inPlace.Key() + " in place to stop its growth"
		step.Command = a.resizeCommand(p.inPlace, p.edit())
	case !p.accepted() && pod != nil && len(p.options) > 0 && a.grants(pod, p.options[0], s.room):
		step.Message += ". Limit " + pod.Key() + " in place to stop its growth, for as long as that pod lives"
		step.Command = a.resizeCommand(pod, p.options[0])
	}
	return step.Command != ""
}

// canRestart reports whether a pod's replacement would preempt nobody.
func (a *Advisor) canRestart(on *stage, pod *snapshot.Pod) bool {
	v := &verdict{setbacks: map[snapshot.Subject]*setback{}}
	on.judgePreemptions(on.plane.RollOut([]*snapshot.Pod{pod}, nil, simulation.AtOnce), v)
	return v.clean()
}
