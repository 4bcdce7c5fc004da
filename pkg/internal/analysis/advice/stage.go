package advice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// realism says which copy of the cluster a rehearsal is played on.
type realism int

const (
	// calm is the cluster once its nodes' memory pressure has passed.
	calm realism = iota
	// pressed is the cluster as it is, where that pressure keeps new pods off some nodes.
	pressed
	// roomy has room for anything, and so proves only what admission and the quotas allow.
	roomy
)

// realism is roomy where the nodes, or the pods on them, are not all known.
func (a *Advisor) realism() realism {
	if a.snap.Failure(snapshot.ReadNodes) != nil || a.snap.Failure(snapshot.ReadPods) != nil {
		return roomy
	}
	return calm
}

// stage is a copy of the cluster, with what happens on it anyway.
type stage struct {
	realism  realism
	plane    *simulation.ControlPlane
	baseline *world
	// bound counts the waiting pods of each workload that get a node anyway, and preempts marks those that preempt to.
	bound    map[snapshot.Subject]int
	preempts map[snapshot.Subject]bool
}

func (a *Advisor) stage(r realism) *stage {
	if a.stages[r] == nil {
		a.stages[r] = a.newStage(r, nil)
	}
	return a.stages[r]
}

// newStage has some pods resized in place.
func (a *Advisor) newStage(r realism, resized []*proposal) *stage {
	copied := *a.snap
	copied.Nodes = slices.Clone(a.snap.Nodes)
	copied.Pods = slices.Clone(a.snap.Pods)
	for i, node := range copied.Nodes {
		switch {
		case r == roomy:
			copied.Nodes[i] = withRoom(node)
		case r == calm && isPressed(node):
			copied.Nodes[i] = withoutPressure(node)
		}
	}
	for i, pod := range copied.Pods {
		if pod.Node == "" && !pod.Finished() && r != pressed {
			copied.Pods[i] = untried(pod)
		}
	}
	resizeIn(&copied, resized)

	s := &stage{realism: r, plane: simulation.New(&copied, snapshot.Policies{}), preempts: map[snapshot.Subject]bool{}}
	story := s.plane.RollOut(nil, nil, simulation.AtOnce)
	s.bound = boundIn(story)
	for _, p := range story.Pods {
		s.preempts[p.Workload.Subject] = s.preempts[p.Workload.Subject] || len(p.Victims) > 0
	}
	if r == roomy {
		story = &simulation.Result{}
	}
	s.baseline = a.newWorld(story)
	return s
}

func boundIn(story *simulation.Result) map[snapshot.Subject]int {
	bound := map[snapshot.Subject]int{}
	for _, p := range story.Pods {
		if p.Spec.Node == "" && p.Node != "" {
			bound[p.Workload.Subject]++
		}
	}
	return bound
}

func isPressureTaint(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeMemoryPressure }

func isPressed(node *snapshot.Node) bool { return slices.ContainsFunc(node.Taints, isPressureTaint) }

func withoutPressure(node *snapshot.Node) *snapshot.Node {
	calmed := *node
	calmed.Taints = slices.DeleteFunc(slices.Clone(node.Taints), isPressureTaint)
	return &calmed
}

func withRoom(node *snapshot.Node) *snapshot.Node {
	const plenty = units.Most / 1024
	room := snapshot.Resources{CPU: plenty, Memory: plenty, Storage: plenty}
	room.Set(corev1.ResourcePods, snapshot.MaxPods)
	return &snapshot.Node{Name: node.Name, Labels: node.Labels, Allocatable: room}
}

// untried forgets that the scheduler has failed a pod, so that it tries again.
func untried(pod *snapshot.Pod) *snapshot.Pod {
	fresh := *pod
	fresh.Conditions = nil
	return &fresh
}

// resizeIn has the quotas count afresh.
func resizeIn(copied *snapshot.Snapshot, resized []*proposal) {
	if len(resized) == 0 {
		return
	}
	for _, p := range resized {
		place, _ := slices.BinarySearchFunc(copied.Pods, p.inPlace, snapshot.ComparePods)
		copied.Pods[place] = p.edit().onPod(p.inPlace)
	}
	if copied.Policies == nil {
		return
	}
	policies := *copied.Policies
	policies.Quotas = slices.Clone(policies.Quotas)
	for i := range policies.Quotas {
		policies.Quotas[i].Used = nil
	}
	copied.Policies = &policies
}

// play rolls the proposals out in their order.
func (s *stage) play(proposals []*proposal, pace simulation.Pace) *simulation.Result {
	var restarts []*snapshot.Pod
	var changes []simulation.Change
	for _, p := range proposals {
		change, exists := s.plane.Unchanged(p.workload.subject)
		if !exists {
			continue
		}
		template := p.edit().onTemplate(change.Workload.Template)
		if s.realism == roomy && p.workload.subject.Kind != snapshot.KindDaemonSet {
			template.Placement, template.Volumes, template.Node = snapshot.Placement{}, nil, ""
		}
		change.Workload.Template = template
		changes = append(changes, change)
		if pod := p.edit().restart; pod != nil {
			restarts = append(restarts, pod)
		}
	}
	return s.plane.RollOut(restarts, changes, pace)
}
