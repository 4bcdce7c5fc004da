package advice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// world is where the pods stand at the end of a story, and what they use there.
type world struct {
	advisor *Advisor
	left    map[snapshot.Ref]bool
	arrived map[string][]resident
	// landed are the nodes on which each workload gets a pod.
	landed map[*workload][]string
	// limits are the culprits that count at their new limit.
	limits map[*workload]*proposal
}

// resident is a pod on a node.
type resident struct {
	workload *workload
	pod      *snapshot.Pod
	usage    int64
	arrived  bool
}

// newWorld takes a pod that arrives to use what its workload's largest does.
func (a *Advisor) newWorld(story *simulation.Result) *world {
	in := &world{
		advisor: a,
		left:    map[snapshot.Ref]bool{},
		arrived: map[string][]resident{},
		landed:  map[*workload][]string{},
		limits:  map[*workload]*proposal{},
	}
	expected := map[*workload]int64{}
	for _, p := range story.Pods {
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
			in.arrived[p.Node] = append(in.arrived[p.Node], resident{workload: w, pod: p.Spec, usage: expected[w], arrived: true})
			in.landed[w] = append(in.landed[w], p.Node)
		}
	}
	return in
}

// expectedUse is no more than its request for a workload that grows, whose usage is no guide.
// Nor is the size at which a probable cause was evicted, because it may have leaked.
func (a *Advisor) expectedUse(w *workload) int64 {
	model := a.modelOf(w)
	used := a.presentUsage(w.running()).pod
	if used == 0 && len(w.evictions) > 0 && w.blame == nil {
		used = ptr.Deref(w.evictions[len(w.evictions)-1].UsageBytes, 0)
	}
	if w.growth != nil {
		used = min(used, model.Reserves(corev1.ResourceMemory))
	}
	return nodeview.NewPod{Spec: model, Observed: used}.ExpectedUsage()
}

// baseline is the world with no change: the pods that wait have come, and those that are leaving have gone.
func (a *Advisor) baseline() *world { return a.stage(a.realism()).baseline }

func (in *world) limit(p *proposal) { in.limits[p.workload] = p }

// countIn has a culprit count at its limit.
func (p *proposal) countIn(worlds []*world) {
	for _, in := range worlds {
		in.limit(p)
	}
}

func (in *world) nodesOf(w *workload) []string {
	names := slices.Concat(w.nodes(), in.landed[w])
	slices.Sort(names)
	return slices.Compact(names)
}

func (in *world) residents(node string) []resident {
	a := in.advisor
	view := a.view(node)
	all := make([]resident, 0, len(view.Pods))
	for i := range view.Pods {
		if pod := view.Pods[i].Pod; !in.left[pod.Ref()] {
			used := ptr.Deref(view.Pods[i].Usage.WorkingSet, 0)
			if view.Pods[i].Usage.NoStats && !pod.Terminating() {
				used = a.expectedUse(a.workloads[simulation.SubjectOf(pod)])
			}
			all = append(all, resident{workload: a.workloads[simulation.SubjectOf(pod)], pod: pod, usage: used})
		}
	}
	return append(all, in.arrived[node]...)
}

// headroom counts each limited culprit but one at its limit. It is nil when unknown.
func (in *world) headroom(node string, but *workload) *int64 {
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
	for _, r := range in.residents(node) {
		headroom -= r.usage
		if p := in.limits[r.workload]; p != nil && r.workload != but {
			limited := p.edit().resizes[0]
			headroom -= limited.to.limit - a.shareOf(r, p.limited, limited.used)
		}
	}
	return &headroom
}

// lingering returns what a node's figure still holds of the pods that have just been evicted.
func (a *Advisor) lingering(view *nodeview.View) int64 {
	unowned := ptr.Deref(view.Usage.PodsWorkingSet, 0)
	for i := range view.Pods {
		unowned -= ptr.Deref(view.Pods[i].Usage.WorkingSet, 0)
	}
	return min(max(unowned, 0), a.logOf(view.Node.Name).justFreed)
}
