package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// load follows how much more memory each node holds, as a story's pods come and go.
type load struct {
	today *measurements
	story *simulation.Result
	moves map[string][]simulation.Move
	// arrivals has the moment after each pod's arrival. peaks has each node's fullest such moment.
	arrivals map[*simulation.Pod]moment
	peaks    map[string]moment
	// replicaUse is the most that a running pod of each of a release's workloads uses.
	replicaUse map[*simulation.Workload]int64
}

// moment is a node after so many moves.
type moment struct {
	moves  int
	growth int64
}

func newLoad(today *measurements, story *simulation.Result) *load {
	l := &load{
		today:      today,
		story:      story,
		moves:      map[string][]simulation.Move{},
		arrivals:   map[*simulation.Pod]moment{},
		peaks:      map[string]moment{},
		replicaUse: map[*simulation.Workload]int64{},
	}
	receives := sets.New[string]()
	for _, move := range story.Moves {
		if move.Arrives {
			receives.Insert(move.Pod.Node)
		}
	}
	growth := map[string]int64{}
	for _, move := range story.Moves {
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

// memoryOf returns what a pod uses, or is expected to. A release's pod is taken to use what it requests, or what
// its workload's replicas use if that is more. Any other replacement uses what the pod before it did.
func (l *load) memoryOf(p *simulation.Pod) int64 {
	switch {
	case !p.New:
		return ptr.Deref(l.today.usage(p.Spec).WorkingSet, p.Request.Memory)
	case p.Workload.Applied:
		return max(p.Request.Memory, l.leastUse(p))
	case p.Predecessor != nil:
		return l.memoryOf(p.Predecessor)
	}
	return p.Request.Memory
}

// leastUse returns what a release's pod is expected to use however little it requests.
func (l *load) leastUse(p *simulation.Pod) int64 {
	if !p.New || !p.Workload.Applied {
		return 0
	}
	return min(l.useOfReplicas(p.Workload), ceilingOf(p.Spec))
}

// growthBefore returns what each node has gained before a pod arrives or preempts. For a Pending pod, that is the whole story.
func (l *load) growthBefore(p *simulation.Pod) map[string]int64 {
	growth := map[string]int64{}
	for _, move := range l.story.Moves {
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

func (l *load) useOfReplicas(w *simulation.Workload) int64 {
	use, known := l.replicaUse[w]
	if !known {
		peak, _ := l.today.peak(w.Before, "")
		use = peak.workingSet
		l.replicaUse[w] = use
	}
	return use
}

// spareHeadroom estimates the headroom of an empty spare node from the node that it is a copy of, or returns nil.
// The spare's DaemonSet pods are taken to use what they use on the original.
func (l *load) spareHeadroom(spare, original string) *int64 {
	today := l.today.headroom(original)
	if today == nil {
		return nil
	}
	room := *today
	for _, pod := range l.today.view(original).Pods {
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

// ceilingOf returns the most that a pod's limits let it use.
func ceilingOf(pod *snapshot.Pod) int64 { return cmp.Or(eviction.PodLimit(pod), units.Most) }

// evicted returns the pods that a node's kubelet would evict at that moment, in its order.
func (l *load) evicted(node string, at moment) (victims []report.Ref) {
	view := l.today.view(node)
	if !view.Order.Ranked {
		return nil
	}
	queue := slices.Clone(view.Order.Candidates)
	for _, move := range l.moves[node][:at.moves] {
		pod := move.Pod.Spec
		switch {
		case !move.Arrives:
			queue = slices.DeleteFunc(queue, func(c eviction.Candidate) bool { return c.Pod == pod })
		case !eviction.Critical(pod):
			request := eviction.PodRequest(pod, corev1.ResourceMemory, view.Rules).Total
			queue = append(queue, eviction.Candidate{Pod: pod, Priority: pod.Priority, Usage: l.memoryOf(move.Pod), Request: request})
		}
	}
	eviction.OrderFor(eviction.Memory).Sort(queue)
	for _, victim := range queue[:eviction.Victims(queue, view.Order.Margins, at.growth)] {
		victims = append(victims, report.Ref(victim.Pod.Ref()))
	}
	return victims
}
