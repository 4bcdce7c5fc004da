package advice

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// placement says which node each pod is on at the end of a simulation, and how much memory the pod uses there.
type placement struct {
	advisor *Advisor
	left    map[snapshot.Ref]bool
	arrived map[string][]placedPod
	// newNodes holds the nodes on which each workload gets a new pod.
	newNodes map[*workload][]string
	// limits holds the growing workloads that are counted at their new limit.
	limits map[*workload]*decision
}

// placedPod is a pod on a node. arrived is true if the simulation put it there.
type placedPod struct {
	workload *workload
	pod      *snapshot.Pod
	usage    int64
	arrived  bool
}

// newPlacement assumes that each newly scheduled pod uses as much memory as expectedUse returns.
func (a *Advisor) newPlacement(result *simulation.Result) *placement {
	in := &placement{
		advisor:  a,
		left:     map[snapshot.Ref]bool{},
		arrived:  map[string][]placedPod{},
		newNodes: map[*workload][]string{},
		limits:   map[*workload]*decision{},
	}
	expected := map[*workload]int64{}
	for _, p := range result.Pods {
		w := a.workloads[p.Workload.Subject]
		wasBound := !p.New && p.Spec.Node != ""
		switch {
		case wasBound && p.State == simulation.Gone:
			in.left[p.Spec.Ref()] = true
		case wasBound, p.Node == "", p.State >= simulation.Terminating, w == nil:
		default:
			if _, known := expected[w]; !known {
				expected[w] = a.expectedUse(w)
			}
			in.arrived[p.Node] = append(in.arrived[p.Node], placedPod{workload: w, pod: p.Spec, usage: expected[w], arrived: true})
			in.newNodes[w] = append(in.newNodes[w], p.Node)
		}
	}
	return in
}

// expectedUse returns how much memory a new pod of the workload will use. For a growing workload this is its usual usage or
// its request, because the current usage includes the growth. For the same reason, the usage at which a probable cause was evicted is ignored.
func (a *Advisor) expectedUse(w *workload) int64 {
	model := a.templatePod(w)
	used := a.presentUsage(w.running()).pod
	if used == 0 && len(w.evictions) > 0 && w.cause == nil {
		used = ptr.Deref(w.evictions[len(w.evictions)-1].UsageBytes, 0)
	}
	if w.growth != nil {
		used = cmp.Or(w.usage.Parts[0].Usual, min(used, model.Reserves(corev1.ResourceMemory)))
	}
	return nodeview.NewPod{Spec: model, Observed: used}.ExpectedUsage()
}

// baseline returns the placement without any change, after Pending pods have been scheduled and terminating pods are gone.
func (a *Advisor) baseline() *placement { return a.simulator(a.scenario()).baseline }

// countAtLimit makes the placements count the decision's workload at its new limit.
func (p *decision) countAtLimit(placements []*placement) {
	for _, in := range placements {
		in.limits[p.workload] = p
	}
}

func (in *placement) nodesOf(w *workload) []string {
	names := slices.Concat(w.nodes(), in.newNodes[w])
	slices.Sort(names)
	return slices.Compact(names)
}

func (in *placement) podsOn(node string) []placedPod {
	a := in.advisor
	view := a.view(node)
	all := make([]placedPod, 0, len(view.Pods))
	for i := range view.Pods {
		if pod := view.Pods[i].Pod; !in.left[pod.Ref()] {
			used := ptr.Deref(view.Pods[i].Usage.WorkingSet, 0)
			if view.Pods[i].Usage.NoStats && !pod.Terminating() {
				used = a.expectedUse(a.workloads[simulation.SubjectOf(pod)])
			}
			all = append(all, placedPod{workload: a.workloads[simulation.SubjectOf(pod)], pod: pod, usage: used})
		}
	}
	return append(all, in.arrived[node]...)
}

// headroom returns a node's headroom, or nil if it is unknown. Each workload in limits is counted at its limit, other than except.
func (in *placement) headroom(node string, except *workload) *int64 {
	a := in.advisor
	view := a.view(node)
	room := memoryOf(view).Room()
	if room == nil || !view.PodsKnown {
		return nil
	}
	headroom := *room + a.lingering(view)
	for i := range view.Pods {
		headroom += ptr.Deref(view.Pods[i].Usage.WorkingSet, 0)
	}
	for _, r := range in.podsOn(node) {
		headroom -= r.usage
		if p := in.limits[r.workload]; p != nil && r.workload != except {
			limited := p.edit().resizes[0]
			headroom -= limited.to.limit - a.shareOf(r, p.limited, limited.used)
		}
	}
	return &headroom
}

// lingering returns how much of a node's reported usage still belongs to pods that have just been evicted.
func (a *Advisor) lingering(view *nodeview.View) int64 {
	unowned := ptr.Deref(view.Usage.PodsWorkingSet, 0)
	for i := range view.Pods {
		unowned -= ptr.Deref(view.Pods[i].Usage.WorkingSet, 0)
	}
	return min(max(unowned, 0), a.Causes.JustFreed(view.Node.Name))
}
