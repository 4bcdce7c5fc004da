package whatif

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// measurements caches the measured usage of nodes and pods. It builds a node's view, and adds the view's
// notes to the answer, only when the simulation needs that node.
type measurements struct {
	views  *nodeview.Views
	notes  *message.List
	nodes  map[string]*nodeview.View
	usages map[*snapshot.Pod]*nodeview.PodUsage
	rooms  map[string]*int64
}

func newMeasurements(views *nodeview.Views, list *message.List) *measurements {
	return &measurements{
		views:  views,
		notes:  list,
		nodes:  map[string]*nodeview.View{},
		usages: map[*snapshot.Pod]*nodeview.PodUsage{},
		rooms:  map[string]*int64{},
	}
}

func (m *measurements) view(node string) *nodeview.View {
	view := m.nodes[node]
	if view != nil {
		return view
	}
	view = m.views.Node(node)
	m.nodes[node] = view
	m.notes.Add(view.Notes...)
	for i := range view.Pods {
		m.usages[view.Pods[i].Pod] = &view.Pods[i].Usage
	}
	return view
}

// headroom returns a node's memory headroom, or nil.
func (m *measurements) headroom(node string) *int64 {
	return m.view(node).Gauge(eviction.Memory).Room()
}

// peekHeadroom is like headroom, but does not add the node's notes. It is for nodes that are only compared with others.
func (m *measurements) peekHeadroom(node string) *int64 {
	room, seen := m.rooms[node]
	if !seen {
		room = m.views.Node(node).Gauge(eviction.Memory).Room()
		m.rooms[node] = room
	}
	return room
}

// isHeadroomReliable is false if a node's headroom is unknown, comes from a failed or stale read,
// or is an estimate for a node that reports memory pressure.
func (m *measurements) isHeadroomReliable(node string) bool {
	view := m.view(node)
	memory := view.Gauge(eviction.Memory)
	return memory.Known() && memory.Pressure == nil && !view.Usage.Sample.Stale && len(view.HeadroomGaps()) == 0
}

// basis says whether a node's headroom is measured or estimated.
func (m *measurements) basis(node string) report.Basis {
	return m.view(node).Gauge(eviction.Memory).Basis
}

// usage returns the usage of a pod in the snapshot. It is empty for a pod that has no node.
func (m *measurements) usage(pod *snapshot.Pod) *nodeview.PodUsage {
	if pod.Node != "" {
		m.view(pod.Node)
	}
	if usage := m.usages[pod]; usage != nil {
		return usage
	}
	return &nodeview.PodUsage{}
}

// sample is what one container or pod uses. rss is zero when it is unknown.
type sample struct {
	workingSet, rss int64
	basis           report.Basis
}

// peak returns a container's highest usage among the pods. With no container name, it compares whole pods.
func (m *measurements) peak(pods []*snapshot.Pod, container string) (most sample, known bool) {
	for _, pod := range pods {
		usage := m.usage(pod)
		workingSet, rss := usage.WorkingSet, usage.RSS
		if container != "" {
			stats := usage.Container(container)
			workingSet, rss = stats.WorkingSet, stats.RSS
		}
		if workingSet != nil && *workingSet >= most.workingSet {
			most = sample{workingSet: *workingSet, rss: max(rss, most.rss), basis: usage.Basis}
			known = true
		}
	}
	return most, known
}
