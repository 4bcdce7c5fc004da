package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// load tracks how the memory usage of each node changes as the simulation adds and removes pods.
type load struct {
	current *measurements
	result  *simulation.Result
	moves   map[string][]simulation.Move
	// arrivals has the moment after each pod's arrival. peaks has, for each node, the arrival with the highest usage.
	arrivals map[*simulation.Pod]moment
	peaks    map[string]moment
	// replicaUsage caches the highest usage among the running pods of each workload in the release.
	replicaUsage map[*simulation.Workload]int64
}

// moment is the state of a node after a number of moves. growth is the usage that those moves have added.
type moment struct {
	moves  int
	growth int64
}

func newLoad(current *measurements, result *simulation.Result) *load {
	l := &load{
		current:      current,
		result:       result,
		moves:        map[string][]simulation.Move{},
		arrivals:     map[*simulation.Pod]moment{},
		peaks:        map[string]moment{},
		replicaUsage: map[*simulation.Workload]int64{},
	}
	receives := sets.New[string]()
	for _, move := range result.Moves {
		if move.Arrives {
			receives.Insert(move.Pod.Node)
		}
	}
	growth := map[string]int64{}
	for _, move := range result.Moves {
		node := move.Pod.Node
		if !receives.Has(node) {
			continue
		}
		l.moves[node] = append(l.moves[node], move)
		if !move.Arrives {
			growth[node] -= l.memoryOf(move.Pod)
			continue
		}
		growth[node] += l.memoryOf(move.Pod)
		now := moment{moves: len(l.moves[node]), growth: growth[node]}
		l.arrivals[move.Pod] = now
		if peak, seen := l.peaks[node]; !seen || now.growth >= peak.growth {
			l.peaks[node] = now
		}
	}
	return l
}

// memoryOf returns what a pod uses, or what a new pod is expected to use.
func (l *load) memoryOf(p *simulation.Pod) int64 {
	if !p.New {
		return ptr.Deref(l.current.usage(p.Spec).WorkingSet, p.Request.Memory)
	}
	pod := nodeview.NewPod{Spec: p.Spec, NewVersion: p.Workload.Applied}
	switch {
	case p.Workload.Applied:
		pod.Observed = l.usageOfReplicas(p.Workload)
	case p.Predecessor != nil:
		pod.Observed = l.memoryOf(p.Predecessor)
	}
	return pod.ExpectedUsage()
}

// leastUsage returns what a new pod of the release is expected to use, however low its request is set.
func (l *load) leastUsage(p *simulation.Pod) int64 {
	if !p.New || !p.Workload.Applied {
		return 0
	}
	return min(l.usageOfReplicas(p.Workload), cmp.Or(eviction.PodLimit(p.Spec), units.MaxAmount))
}

// growthBefore returns the usage that each node has gained before a pod arrives or preempts.
// For a pod that stays Pending, it covers the whole simulation.
func (l *load) growthBefore(p *simulation.Pod) map[string]int64 {
	growth := map[string]int64{}
	for _, move := range l.result.Moves {
		node := move.Pod.Node
		switch {
		case move.Pod == p, slices.Contains(p.Victims, move.Pod):
			return growth
		case move.Arrives:
			growth[node] += l.memoryOf(move.Pod)
		case l.moves[node] != nil:
			growth[node] -= l.memoryOf(move.Pod)
		}
	}
	return growth
}

func (l *load) usageOfReplicas(w *simulation.Workload) int64 {
	use, known := l.replicaUsage[w]
	if !known {
		peak, _ := l.current.peak(w.Before, "")
		use = peak.workingSet
		l.replicaUsage[w] = use
	}
	return use
}

// spareHeadroom estimates the headroom of an empty spare node from the node that it is a copy of, or returns nil.
// The spare's DaemonSet pods are assumed to use what they use on the original.
func (l *load) spareHeadroom(spare, original string) *int64 {
	current := l.current.headroom(original)
	if current == nil {
		return nil
	}
	room := *current
	for _, pod := range l.current.view(original).Pods {
		if !pod.Pod.Static && pod.Pod.Owner.Kind != snapshot.KindDaemonSet {
			room += ptr.Deref(pod.Usage.WorkingSet, 0)
		}
	}
	for _, move := range l.moves[spare] {
		if move.Arrives && tiedToNode(move.Pod) {
			room += l.memoryOf(move.Pod) // The spare's growth counts this pod a second time.
		}
	}
	return &room
}

// evicted returns the pods that a node's kubelet would evict at the given moment, in eviction order.
func (l *load) evicted(node string, at moment) (victims []report.Ref) {
	view := l.current.view(node)
	if !view.Order.Ranked {
		return nil
	}
	order := slices.Clone(view.Order.Candidates)
	for _, move := range l.moves[node][:at.moves] {
		pod := move.Pod.Spec
		switch {
		case !move.Arrives:
			order = slices.DeleteFunc(order, func(c eviction.Candidate) bool { return c.Pod == pod })
		case !eviction.Critical(pod):
			request := eviction.PodRequest(pod, corev1.ResourceMemory, view.Rules).Total
			order = append(order, eviction.Candidate{Pod: pod, Priority: pod.Priority, Usage: l.memoryOf(move.Pod), Request: request})
		}
	}
	eviction.OrderFor(eviction.Memory).Sort(order)
	for _, victim := range order[:eviction.Victims(order, view.Order.Margins, at.growth)] {
		victims = append(victims, report.Ref(victim.Pod.Ref()))
	}
	return victims
}
