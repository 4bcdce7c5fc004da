package advice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// scenario says which version of the cluster a simulation runs on.
type scenario int

const (
	// afterPressure is the cluster after the kubelets have ended their memory and disk pressure, which removes those taints.
	afterPressure scenario = iota
	// underPressure is the cluster as it is, where those taints keep new pods off some nodes.
	underPressure
	// unlimitedCapacity gives every node room for any pod, so only admission and ResourceQuotas are checked.
	unlimitedCapacity
)

// scenario assumes unlimited capacity if nodes or pods could not be listed, so only admission is checked.
func (a *Advisor) scenario() scenario {
	if a.snap.Failure(snapshot.ReadNodes) != nil || a.snap.Failure(snapshot.ReadPods) != nil {
		return unlimitedCapacity
	}
	return afterPressure
}

// simulator is a copy of the cluster, together with what happens on it when nothing is changed.
type simulator struct {
	scenario scenario
	plane    *simulation.ControlPlane
	baseline *placement
	// bound counts each workload's Pending pods that are scheduled even without a change. preempts marks the workloads whose Pending pods
	// preempt others even without a change.
	bound    map[snapshot.Subject]int
	preempts map[snapshot.Subject]bool
}

func (a *Advisor) simulator(r scenario) *simulator {
	if a.simulators[r] == nil {
		a.simulators[r] = a.newSimulator(r, nil)
	}
	return a.simulators[r]
}

// newSimulator copies the cluster for a scenario, and applies the in-place resizes of the given decisions.
func (a *Advisor) newSimulator(r scenario, resized []*decision) *simulator {
	copied := *a.snap
	copied.Nodes = slices.Clone(a.snap.Nodes)
	copied.Pods = slices.Clone(a.snap.Pods)
	for i, node := range copied.Nodes {
		switch {
		case r == unlimitedCapacity:
			copied.Nodes[i] = withRoom(node)
		case r == afterPressure && hasPressureTaint(node):
			copied.Nodes[i] = withoutPressure(node)
		}
	}
	for i, pod := range copied.Pods {
		if pod.Node == "" && !pod.Finished() && r != underPressure {
			copied.Pods[i] = withoutConditions(pod)
		}
	}
	applyResizes(&copied, resized)

	s := &simulator{scenario: r, plane: simulation.New(&copied, snapshot.Policies{}), preempts: map[snapshot.Subject]bool{}}
	result := s.plane.RollOut(nil, nil, simulation.AtOnce)
	s.bound = boundIn(result)
	for _, p := range result.Pods {
		s.preempts[p.Workload.Subject] = s.preempts[p.Workload.Subject] || len(p.Victims) > 0
	}
	if r == unlimitedCapacity {
		result = &simulation.Result{}
	}
	s.baseline = a.newPlacement(result)
	return s
}

func boundIn(result *simulation.Result) map[snapshot.Subject]int {
	bound := map[snapshot.Subject]int{}
	for _, p := range result.Pods {
		if p.Spec.Node == "" && p.Node != "" {
			bound[p.Workload.Subject]++
		}
	}
	return bound
}

func isPressureTaint(taint corev1.Taint) bool {
	return taint.Key == corev1.TaintNodeMemoryPressure || taint.Key == corev1.TaintNodeDiskPressure
}

func hasPressureTaint(node *snapshot.Node) bool {
	return slices.ContainsFunc(node.Taints, isPressureTaint)
}

func withoutPressure(node *snapshot.Node) *snapshot.Node {
	untainted := *node
	untainted.Taints = slices.DeleteFunc(slices.Clone(node.Taints), isPressureTaint)
	return &untainted
}

func withRoom(node *snapshot.Node) *snapshot.Node {
	const plenty = units.MaxAmount / 1024
	room := snapshot.Resources{CPU: plenty, Memory: plenty, Storage: plenty}
	room.Set(corev1.ResourcePods, snapshot.MaxPods)
	return &snapshot.Node{Name: node.Name, Labels: node.Labels, Allocatable: room}
}

// withoutConditions returns a copy of a Pending pod without its failed scheduling attempts, so that the scheduler tries it again.
func withoutConditions(pod *snapshot.Pod) *snapshot.Pod {
	fresh := *pod
	fresh.Conditions = nil
	return &fresh
}

// applyResizes resizes the pods in a copied snapshot. It clears the usage of the ResourceQuotas, so that the simulation counts it again.
func applyResizes(copied *snapshot.Snapshot, resized []*decision) {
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

// rollOut simulates the rollouts of the decisions, in their order.
func (s *simulator) rollOut(decisions []*decision, pace simulation.Pace) *simulation.Result {
	var deletions []*snapshot.Pod
	var changes []simulation.Change
	for _, p := range decisions {
		change, exists := s.plane.Unchanged(p.workload.subject)
		if !exists {
			continue
		}
		template := p.edit().onTemplate(change.Workload.Template)
		if s.scenario == unlimitedCapacity && p.workload.subject.Kind != snapshot.KindDaemonSet {
			template.Placement, template.Volumes, template.Node = snapshot.Placement{}, nil, ""
		}
		change.Workload.Template = template
		changes = append(changes, change)
		if pod := p.edit().podToDelete; pod != nil {
			deletions = append(deletions, pod)
		}
	}
	return s.plane.RollOut(deletions, changes, pace)
}
