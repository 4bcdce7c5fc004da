package nodeview

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Options are the flags that affect a view.
type Options struct {
	// Source limits where usage may come from. Empty is snapshot.Auto.
	Source snapshot.Source
	// Resource is the resource that the user asked about. Empty means memory.
	Resource eviction.Resource
	// Warn is the headroom on Resource below which a node is tight. Nil means the default.
	Warn *units.Level
	// EvictionHard is used as the thresholds of kubelets whose configuration cannot be read.
	EvictionHard map[snapshot.Signal]snapshot.Setting
	// ClockLeads says how far each node's clock is ahead of the API server's, for the nodes on which a watch has measured that.
	ClockLeads map[string]time.Duration
	// Outdated is true if a watch failed to take a newer snapshot. Every sample then counts as stale.
	Outdated bool
}

// Views gives the view of any node in one snapshot.
type Views struct {
	snap    *snapshot.Snapshot
	options Options
	pods    map[string][]*snapshot.Pod
	built   map[string]*View

	kubeletsFailingAlike int
}

// Of returns the views of a snapshot. Each view is built on demand and is not cached, because most commands need only a few nodes, or
// need each node only once.
func Of(snap *snapshot.Snapshot, options Options) *Views {
	options.Source = cmp.Or(options.Source, snapshot.Auto)
	options.Resource = cmp.Or(options.Resource, eviction.Memory)
	return &Views{snap: snap, options: options, pods: snap.ActivePodsByNode(), kubeletsFailingAlike: kubeletsFailingAlike(snap, options)}
}

// All is like Of, but builds and caches the view of every node. Use it when one snapshot answers several questions.
func All(snap *snapshot.Snapshot, options Options) *Views {
	views := Of(snap, options)
	built := make(map[string]*View, len(snap.Nodes))
	for _, node := range snap.Nodes {
		built[node.Name] = views.Node(node.Name)
	}
	views.built = built
	return views
}

// WithDefaultWarn returns the views as they are without --warn.
func (v *Views) WithDefaultWarn() *Views {
	if v.options.Warn == nil {
		return v
	}
	changed := *v
	changed.options.Warn = nil
	changed.built = nil
	return &changed
}

// Snapshot returns the snapshot that the views are built from.
func (v *Views) Snapshot() *snapshot.Snapshot { return v.snap }

// ContextOf returns the fields that every report has about its snapshot: the cluster, the time and the notes.
func ContextOf(snap *snapshot.Snapshot, notes []report.Note) report.Context {
	context := report.Context{Cluster: snap.Cluster, ObservedAt: snap.TakenAt, ObservedAtIsBound: snap.Dump != nil, Notes: notes}
	if snap.Prometheus != nil {
		context.Store = snap.Prometheus.Name
	}
	return context
}

// Node returns the view of the named node, which need not be in the snapshot.
func (v *Views) Node(name string) *View {
	if view, built := v.built[name]; built {
		return view
	}
	node := v.snap.Node(name)
	if node == nil {
		node = &snapshot.Node{Name: name, NameOnly: true}
	}
	node = v.snap.Verified(node, v.pods[name])
	return build(facts{
		snap:                 v.snap,
		options:              v.options,
		node:                 node,
		rules:                eviction.RulesFor(node, v.snap.ServerVersion),
		clockLead:            clockLead(v.snap, node, v.options),
		pods:                 v.pods[name],
		kubeletsFailingAlike: v.kubeletsFailingAlike,
		podsUnlisted:         v.snap.PodsLeftOutOn.Has(name),
	})
}

// About returns the views of the same snapshot for a resource, with the default level of --warn unless they are about it already.
func (v *Views) About(resource eviction.Resource) *Views {
	if v.options.Resource == resource {
		return v
	}
	changed := *v
	changed.options.Resource, changed.options.Warn, changed.built = resource, nil, nil
	return &changed
}
