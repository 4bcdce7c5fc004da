// Package whatif answers what would follow from a change to the cluster.
package whatif

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// whatIf is a copy of the cluster that is being changed.
type whatIf struct {
	views *nodeview.Views
	snap  *snapshot.Snapshot
	notes *notes.List
	*usage
	cluster *scheduling.Cluster
	// growth is how much memory has been added to each node.
	growth map[string]int64
}

// usage remembers what nodes and pods use today. Nodes are looked at only when they come into play.
type usage struct {
	rooms map[string]*int64
	uses  map[*snapshot.Pod]*int64
	// ready holds the nodes of each workload's ready pods.
	ready map[snapshot.Subject][]string
}

func newWhatIf(views *nodeview.Views) (*whatIf, error) {
	snap := views.Snapshot()
	if snap.Failure(snapshot.ReadNodes) != nil || snap.Failure(snapshot.ReadPods) != nil {
		return nil, errors.New("a what-if needs every node and pod, and they could not be listed; that needs 'list' on both, in all namespaces")
	}
	w := &whatIf{
		views: views, snap: snap, notes: &notes.List{}, cluster: scheduling.NewCluster(snap), growth: map[string]int64{},
		usage: &usage{rooms: map[string]*int64{}, uses: map[*snapshot.Pod]*int64{}},
	}
	var unread []string
	for _, failure := range snap.Failures {
		if !slices.Contains([]snapshot.Read{snapshot.ReadNodeMetrics, snapshot.ReadPodMetrics, snapshot.ReadEvents, snapshot.ReadNodeEvents}, failure.Read) {
			unread = append(unread, string(failure.Read))
		}
	}
	if snap.Policies == nil {
		unread = []string{"priority classes, budgets, quotas and volumes"}
	}
	if unread != nil {
		w.notes.Add(notes.Caveat("policies-unread", "could not be listed everywhere, so the answer may differ where they apply: "+strings.Join(unread, ", ")))
	}
	return w, nil
}

// fork starts again from where w stands.
func (w *whatIf) fork() *whatIf {
	return &whatIf{views: w.views, snap: w.snap, notes: w.notes, usage: w.usage, cluster: w.cluster.Clone(), growth: maps.Clone(w.growth)}
}

// room returns a node's headroom today, or nil.
func (w *whatIf) room(name string) *int64 {
	room, seen := w.rooms[name]
	if !seen {
		view := w.views.Node(name)
		w.notes.Add(view.Notes...)
		room = view.Gauge(eviction.Memory).Room()
		w.rooms[name] = room
		for _, resident := range view.Pods {
			w.uses[resident.Pod] = resident.Usage.WorkingSet
		}
	}
	return room
}

// roomNow is room after the changes so far.
func (w *whatIf) roomNow(name string) *int64 {
	if room := w.room(name); room != nil {
		return new(*room - w.growth[name])
	}
	return nil
}

// weight is what a pod uses today, or failing that what it requests.
func (w *whatIf) weight(p *scheduling.Pod) int64 {
	if p.Node != "" {
		w.room(p.Node)
	}
	return *cmp.Or(w.uses[p.Pod], &p.Request.Memory)
}

// carryOut applies a decision for a pod that will use this much.
func (w *whatIf) carryOut(d *scheduling.Decision, weight int64) []report.Victim {
	victims := []report.Victim{}
	if d.Node == nil {
		return victims
	}
	w.growth[d.Node.Name] += weight
	for _, victim := range d.Victims {
		w.growth[d.Node.Name] -= w.weight(victim)
		victims = append(victims, report.Victim{Ref: report.Ref(victim.Ref()), Priority: victim.Priority})
	}
	w.cluster.Apply(d)
	return victims
}

// replace follows the victims' replacements, which may preempt in their turn. It returns those further victims.
func (w *whatIf) replace(preempted []*scheduling.Pod, victims []report.Victim) (further []report.Victim) {
	for i, pod := range preempted {
		if victims[i].Fate = report.Lost; pod.Controller() == nil {
			continue
		}
		d := w.cluster.Schedule(pod.Successor())
		next := w.carryOut(d, w.weight(pod))
		if victims[i].Fate = report.ReplacementPending; d.Node != nil {
			victims[i].Fate, victims[i].ReplacementNode = report.Replaced, d.Node.Name
		}
		deeper := w.replace(d.Victims, next)
		further = slices.Concat(further, next, deeper)
	}
	return further
}

// obstacles groups the nodes by why the pod does not fit them, first the nodes that it came closest to.
func (w *whatIf) obstacles(d *scheduling.Decision) []report.Obstacle {
	var all []report.Obstacle
	near := map[string]bool{}
	for i := range w.cluster.Nodes {
		node := &w.cluster.Nodes[i]
		if refusal := d.Refusal(node); refusal.Reason != "" && !node.Closed {
			reason := refusal.Reason
			near[reason] = refusal.Resolvable
			at := slices.IndexFunc(all, func(o report.Obstacle) bool { return o.Reason == reason })
			if at < 0 {
				at, all = len(all), append(all, report.Obstacle{Reason: reason})
			}
			all[at].Nodes = append(all[at].Nodes, node.Name)
		}
	}
	slices.SortStableFunc(all, func(a, b report.Obstacle) int {
		return cmp.Or(compareBool(near[b.Reason], near[a.Reason]), len(b.Nodes)-len(a.Nodes))
	})
	return all
}

func (w *whatIf) autoscaler() string {
	for _, node := range w.snap.Nodes {
		if name := node.Autoscaler(); name != "" {
			return name
		}
	}
	return ""
}

func (w *whatIf) context() report.Context {
	return report.Context{ObservedAt: w.snap.TakenAt, Notes: w.notes.Report()}
}
