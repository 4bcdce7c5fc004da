package whatif

import (
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// measurements remembers what nodes and pods use today. A node is looked at, and its notes are
// taken, only when it comes into play.
type measurements struct {
	views       *nodeview.Views
	notes       *notes.List
	headrooms   map[string]*int64
	bases       map[string]report.Basis
	workingSets map[*snapshot.Pod]*int64
}

func newMeasurements(views *nodeview.Views, list *notes.List) *measurements {
	return &measurements{
		views:       views,
		notes:       list,
		headrooms:   map[string]*int64{},
		bases:       map[string]report.Basis{},
		workingSets: map[*snapshot.Pod]*int64{},
	}
}

func (m *measurements) load(node string) {
	if _, loaded := m.headrooms[node]; loaded {
		return
	}
	view := m.views.Node(node)
	m.notes.Add(view.Notes...)
	m.headrooms[node] = view.Gauge(eviction.Memory).Room()
	m.bases[node] = view.Gauge(eviction.Memory).Basis
	for _, resident := range view.Pods {
		m.workingSets[resident.Pod] = resident.Usage.WorkingSet
	}
}

// headroom returns a node's memory headroom, or nil.
func (m *measurements) headroom(node string) *int64 {
	m.load(node)
	return m.headrooms[node]
}

// basis returns that of a node's headroom.
func (m *measurements) basis(node string) report.Basis {
	m.load(node)
	return m.bases[node]
}

// memoryOf returns what a pod uses, or failing that what it requests.
func (m *measurements) memoryOf(p *scheduling.PodInfo) int64 {
	if p.Pod.Node != "" {
		m.load(p.Pod.Node)
	}
	return ptr.Deref(m.workingSets[p.Pod], p.Request.Memory)
}
