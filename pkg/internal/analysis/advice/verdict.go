package advice

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/simreason"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// setback is why a change cannot be made.
type setback struct {
	reason message.Message
	// needed is zero unless it is memory that is short.
	free, needed int64
	// refused is true when it is admission or a quota that stands in the way, and not the nodes.
	refused bool
}

// missing returns how much more memory the change needs. It is positive only if memory is what is lacking.
func (s *setback) missing() int64 { return s.needed - s.free }

// verdict is what came of rehearsing some proposals together.
type verdict struct {
	// setbacks has each under the workload that met or caused it, which need not be one that is changed.
	setbacks map[snapshot.Subject]*setback
	// stories has the usual order of events first. It is whole only if there is no setback.
	stories []*simulation.Result
	// work counts the pods that were played.
	work int
}

func (v *verdict) clean() bool { return len(v.setbacks) == 0 }

func (v *verdict) blame(subject snapshot.Subject, s *setback) {
	if v.setbacks[subject] == nil {
		v.setbacks[subject] = s
	}
}

// against returns a workload's own setback, or else any.
func (v *verdict) against(subject snapshot.Subject) *setback {
	if own := v.setbacks[subject]; own != nil {
		return own
	}
	return v.setbacks[slices.MinFunc(slices.Collect(maps.Keys(v.setbacks)), compareSubjects)]
}

// rehearse plays the proposals at once and, if that goes well, one after another.
// While a node's pressure lasts pods may wait for it, but must not preempt elsewhere.
func (a *Advisor) rehearse(on *stage, proposals []*proposal) *verdict {
	v := &verdict{setbacks: map[snapshot.Subject]*setback{}}
	if on.realism == roomy {
		on.judge(on.play(proposals, simulation.AtOnce), v)
		return v
	}
	a.rehearseAt(simulation.AtOnce, on, proposals, v)
	// A story too large to be played in other orders is too large for this one.
	if v.clean() && len(proposals) > 1 && len(v.stories) > 1 {
		a.rehearseAt(simulation.InTurn, on, proposals, v)
	}
	if v.clean() && slices.ContainsFunc(a.snap.Nodes, isPressed) {
		now := a.stage(pressed)
		story := now.play(proposals, simulation.AtOnce)
		now.judgePreemptions(story, v)
		v.stories = append(v.stories, story)
	}
	return v
}

// rehearseAt plays the usual order of events and, if that goes well, others.
func (a *Advisor) rehearseAt(pace simulation.Pace, on *stage, proposals []*proposal, v *verdict) {
	play := func() *simulation.Result { return on.play(proposals, pace) }
	usual := play()
	on.judge(usual, v)
	a.judgeLoad(usual, on, v)
	v.stories = append(v.stories, usual)
	if !v.clean() {
		return
	}
	for _, story := range on.plane.OtherOrders(usual, play) {
		on.judge(story, v)
		v.stories = append(v.stories, story)
	}
}

func (s *stage) judge(story *simulation.Result, v *verdict) {
	v.work += len(story.Pods)
	for _, w := range story.Workloads {
		if stall := s.stallOf(w); stall != nil {
			v.blame(w.Subject, stall)
		}
	}
	if s.realism == roomy {
		return
	}
	s.judgePreemptions(story, v)
	bound := boundIn(story)
	for subject, anyway := range s.bound {
		isChanged := func(w *simulation.Workload) bool { return w.Subject == subject && w.Applied }
		if bound[subject] < anyway && !slices.ContainsFunc(story.Workloads, isChanged) {
			v.blame(subject, &setback{reason: message.AdviceTakesRoomOfPendingPod(subject)})
		}
	}
}

func (s *stage) judgePreemptions(story *simulation.Result, v *verdict) {
	for _, p := range story.Pods {
		if len(p.Victims) > 0 && (p.New || !s.preempts[p.Workload.Subject]) {
			v.blame(p.Workload.Subject, shortOfRoom(p, message.AdviceWouldPreempt(p.Victims[0].Spec.Key())))
		}
	}
}

// stallOf returns nil for a workload whose pods all come up, or that is not changed.
func (s *stage) stallOf(w *simulation.Workload) *setback {
	switch {
	case !w.Applied:
		return nil
	case !w.Refused.IsZero():
		return &setback{reason: simreason.Explain(w.Refused), refused: true}
	}
	var unmade bool
	for _, p := range w.After {
		unmade = unmade || p.State == simulation.Unmade
		switch {
		case s.realism == roomy, p.State == simulation.Pending && scheduling.UnmodelledAsks(p.Spec) != nil:
			unmade = false
		case p.State == simulation.Pending:
			return shortOfRoom(p, message.AdviceWouldStayPending())
		case p.Disk != "":
			return &setback{reason: message.AdviceWouldWaitForVolume(p.Disk)}
		}
	}
	isUnmade := func(p *simulation.Pod) bool { return p.State == simulation.Unmade }
	switch {
	case !w.Blocked.IsZero() && !w.WaitsForPod && slices.ContainsFunc(w.After, isUnmade):
		return &setback{reason: simreason.Explain(w.Blocked), refused: true}
	case unmade && !slices.ContainsFunc(w.After, func(p *simulation.Pod) bool { return p.NotModelled != nil }):
		return &setback{reason: message.AdviceWouldStall()}
	}
	return nil
}

// shortOfRoom gives the figures where memory is what the pod lacks.
func shortOfRoom(p *simulation.Pod, what message.Message) *setback {
	h := p.SchedulingFailure
	if h == nil || len(h.Obstacles) == 0 {
		return &setback{reason: what}
	}
	noMemory := scheduling.Insufficient(corev1.ResourceMemory)
	var reasons []string
	for _, obstacle := range h.Obstacles {
		if slices.Equal(obstacle.Nodes, h.Obstacles[0].Nodes) || obstacle.Reason == noMemory {
			reasons = append(reasons, obstacle.Reason)
		}
	}
	if !slices.Contains(reasons, noMemory) || h.Smaller.Memory >= p.Request.Memory {
		return &setback{reason: message.Paragraph(what, message.SimNoNodeFits(reasons))}
	}
	why := message.AdviceNothingFree(p.Request.Memory)
	if h.Smaller.Memory > 0 {
		why = message.AdviceTooLittleFree(p.Request.Memory, h.Smaller.Memory)
	}
	return &setback{reason: message.Paragraph(what, why), free: h.Smaller.Memory, needed: p.Request.Memory}
}

// judgeLoad faults the pods that the scheduler puts on a node whose requests leave room, and whose usage does not.
func (a *Advisor) judgeLoad(story *simulation.Result, on *stage, v *verdict) {
	after := a.newWorld(story)
	for _, node := range slices.Sorted(maps.Keys(after.arrived)) {
		headroom := after.headroom(node, nil)
		if headroom == nil || *headroom >= 0 || *headroom >= *on.baseline.headroom(node, nil)-leastMargin {
			continue
		}
		last := after.arrived[node][len(after.arrived[node])-1]
		reason := message.AdviceWouldCauseEviction(node)
		v.blame(last.workload.subject, &setback{reason: reason, free: max(last.usage+*headroom, 0), needed: last.usage})
	}
}
