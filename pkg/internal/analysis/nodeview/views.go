package nodeview

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Options are the user's choices that bear on a view.
type Options struct {
	// Source limits where usage may come from. Empty is snapshot.Auto.
	Source snapshot.Source
	// Resource is the one in question. Empty is memory.
	Resource eviction.Resource
	// Warn is the headroom on it under which a node is tight; nil is the default.
	Warn *units.Level
	// EvictionHard stands in for the thresholds of kubelets whose configuration cannot be read.
	EvictionHard map[snapshot.Signal]snapshot.Setting
	// ClockLeads says how far the clocks of some nodes are ahead of the API server's, as a watch has learnt.
	ClockLeads map[string]time.Duration
	// Outdated says that a newer snapshot could not be taken, so that every figure is stale.
	Outdated bool
}

// Views gives the view of any node in one snapshot.
type Views struct {
	snap    *snapshot.Snapshot
	options Options
	pods    map[string][]*snapshot.Pod
	built   map[string]*View

	failingAlike int
}

// Of prepares to view a snapshot. A view is built when it is asked for and is not kept, as most
// questions need few nodes, or need each once.
func Of(snap *snapshot.Snapshot, options Options) *Views {
	options.Source = cmp.Or(options.Source, snapshot.Auto)
	options.Resource = cmp.Or(options.Resource, eviction.Memory)
	return &Views{snap: snap, options: options, pods: snap.ActivePodsByNode(), failingAlike: failingAlike(snap, options)}
}

// All is Of with every node's view built and kept, for a snapshot that is asked several questions.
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

// Snapshot returns what is being viewed.
func (v *Views) Snapshot() *snapshot.Snapshot { return v.snap }

// ContextOf returns what any answer says of the snapshot that it is from.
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
		snap:         v.snap,
		options:      v.options,
		node:         node,
		rules:        eviction.RulesFor(node, v.snap.ServerVersion),
		clockLead:    clockLead(v.snap, node, v.options),
		pods:         v.pods[name],
		failingAlike: v.failingAlike,
		podsUnlisted: v.snap.LeavesOutPodsOn(name),
	})
}
