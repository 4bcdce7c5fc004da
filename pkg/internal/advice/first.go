package advice

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// lead returns the first step, and leaves every other restart to its own proposal's command.
func (a *Advisor) lead(s *settlement, nodes []string) *report.FirstStep {
	step := a.firstStep(s, nodes)
	for _, each := range s.proposals {
		if p := each.orIfALeak(); p.accepted() && p.edit().restart != nil {
			p.restartsItself = step == nil || step.Command != a.restartCommand(p.edit().restart)
		}
	}
	return step
}

// firstStep is for the tightest of some nodes, and is nil if none of them is tight.
func (a *Advisor) firstStep(s *settlement, nodes []string) *report.FirstStep {
	tight := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return !a.isTight(node) })
	if len(tight) == 0 || a.snap.IsPast() {
		return nil
	}
	node := slices.MinFunc(tight, func(x, y string) int {
		return cmp.Or(cmp.Compare(*memoryOf(a.view(x)).Room(), *memoryOf(a.view(y)).Room()), cmp.Compare(x, y))
	})
	step := &report.FirstStep{Node: node, Message: node + " " + standing(memoryOf(a.view(node)))}
	for _, p := range s.proposals {
		if blame := p.workload.blame; blame != nil && blame.node == node && !p.withheld && a.buyTime(step, s, p) {
			return step
		}
	}
	isLive := func(c report.Culprit) bool {
		pod := a.snap.Pod(snapshot.Ref(c.Ref()))
		return pod != nil && pod.Active() && !pod.Terminating()
	}
	culprits := a.Filling(node)
	switch i := slices.IndexFunc(culprits, isLive); {
	case i >= 0 && !slices.ContainsFunc(s.proposals, func(p *proposal) bool { return p.workload == a.workloadOf(snapshot.Ref(culprits[i].Ref()), nil) }):
		step.Message += ", likely for " + culprits[i].Ref().String() + "; deal with that"
		step.Command = a.PlanCommand(snapshot.Ref(culprits[i].Ref()))
	case i >= 0:
		step.Message += ", likely for " + culprits[i].Ref().String() + "; stop or move that pod to buy time"
	case len(culprits) > 0 && culprits[0].Kind == report.PodCulprit:
		return nil // It has been evicted, and the node's figures trail.
	default:
		step.Message += "; move a pod off it to buy time, as a request frees nothing"
	}
	return step
}

// standing says how tight a node is, and how sure that is.
func standing(memory *nodeview.Gauge) string {
	left := units.Bytes(*memory.Room())
	switch {
	case memory.HeadroomLow != nil && *memory.Headroom >= memory.Warn:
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

// buyTime reports whether there is a command for it. A restart frees memory, where a resize only stops the growth.
func (a *Advisor) buyTime(step *report.FirstStep, s *settlement, p *proposal) bool {
	pod := a.worthRestarting(p.workload)
	switch {
	case p.accepted() && p.edit().restart != nil, !p.accepted() && pod != nil && a.canRestart(s.stage, pod):
		used := a.useOf(pod, "")
		step.Message += "; restart " + pod.Key() + " to free up to " + units.Bytes(used) + " until it grows again"
		step.Command = a.restartCommand(pod)
	case p.accepted() && p.inPlace != nil:
		step.Message += "; limit " + p.inPlace.Key() + " in place to stop its growth"
		step.Command = a.resizeCommand(p.inPlace, p.edit())
	case !p.accepted() && pod != nil && len(p.options) > 0 && a.grants(pod, p.options[0], s.room):
		step.Message += "; limit " + pod.Key() + " in place to stop its growth, for as long as that pod lives"
		step.Command = a.resizeCommand(pod, p.options[0])
	}
	return step.Command != ""
}

// canRestart reports whether a pod's replacement would preempt nobody.
func (a *Advisor) canRestart(on *stage, pod *snapshot.Pod) bool {
	v := &verdict{setbacks: map[snapshot.Subject]*setback{}}
	on.judgePreemptions(on.plane.Rehearse([]*snapshot.Pod{pod}, nil, simulation.AtOnce), v)
	return v.clean()
}
