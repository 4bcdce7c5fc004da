// Package whatif answers what would follow from a change to the cluster.
package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// sandbox is a copy of the cluster that is being changed.
type sandbox struct {
	// These are shared by clones.
	snap  *snapshot.Snapshot
	notes *notes.List
	today *measurements

	cluster *scheduling.Cluster
	// growth is how much memory has been added to each node.
	growth map[string]int64
}

func newSandbox(views *nodeview.Views) (*sandbox, error) {
	snap := views.Snapshot()
	if err := requireObjects(snap); err != nil {
		return nil, err
	}
	list := &notes.List{}
	if unread := unreadPolicies(snap); unread != "" {
		message := "could not be listed everywhere, so the answer may differ where they apply: " + unread
		list.Add(notes.Caveat("policies-unread", message))
	}
	return &sandbox{
		snap:    snap,
		notes:   list,
		today:   newMeasurements(views, list),
		cluster: scheduling.NewCluster(snap),
		growth:  map[string]int64{},
	}, nil
}

func requireObjects(snap *snapshot.Snapshot) error {
	failure := cmp.Or(snap.Failure(snapshot.ReadNodes), snap.Failure(snapshot.ReadPods))
	switch {
	case failure == nil:
		return nil
	case failure.Cause == snapshot.Forbidden:
		return errors.New("a what-if needs every node and pod, and they could not be listed; " +
			"that needs 'list' on both, in all namespaces")
	}
	return fmt.Errorf("a what-if needs every node and pod, and %w", lookup.Unlisted(failure))
}

// unreadPolicies names the kinds of policy that the snapshot lacks, or returns "".
func unreadPolicies(snap *snapshot.Snapshot) string {
	if snap.Policies == nil {
		return "priority classes, budgets, quotas and volumes"
	}
	notPolicies := []snapshot.Read{
		snapshot.ReadNodeMetrics, snapshot.ReadPodMetrics, snapshot.ReadEvents, snapshot.ReadNodeEvents,
	}
	var unread []string
	for _, failure := range snap.Failures {
		switch {
		case slices.Contains(notPolicies, failure.Read):
		case failure.Cause == snapshot.Forbidden:
			unread = append(unread, string(failure.Read))
		default:
			unread = append(unread, string(failure.Read)+" ("+failure.Message+")")
		}
	}
	return strings.Join(unread, ", ")
}

// clone starts again from where s stands.
func (s *sandbox) clone() *sandbox {
	clone := *s
	clone.cluster = s.cluster.Clone()
	clone.growth = maps.Clone(s.growth)
	return &clone
}

// headroom returns a node's headroom after the changes so far, or nil.
func (s *sandbox) headroom(node string) *int64 {
	before := s.today.headroom(node)
	if before == nil {
		return nil
	}
	return new(*before - s.growth[node])
}

// apply carries out a decision that has a node, for a pod that will use this much memory.
func (s *sandbox) apply(d *scheduling.Decision, memory int64) []report.Victim {
	node := d.Node.Name()
	s.growth[node] += memory
	victims := []report.Victim{}
	for _, victim := range d.Victims {
		s.growth[node] -= s.today.memoryOf(victim)
		victims = append(victims, report.Victim{Ref: report.Ref(victim.Pod.Ref()), Priority: victim.Pod.Priority})
	}
	s.cluster.Apply(d)
	return victims
}

// replaceVictims schedules the replacements of preempted pods, and writes each one's fate into victims, which
// goes with preempted. A replacement may preempt in its turn: those further victims are returned.
func (s *sandbox) replaceVictims(preempted []*scheduling.PodInfo, victims []report.Victim) (further []report.Victim) {
	for i, p := range preempted {
		further = append(further, s.replaceVictim(p, &victims[i])...)
	}
	return further
}

func (s *sandbox) replaceVictim(p *scheduling.PodInfo, victim *report.Victim) (further []report.Victim) {
	if p.Pod.Controller() == nil {
		victim.Fate = report.Lost
		return nil
	}
	memory := s.today.memoryOf(p)
	d := s.cluster.Schedule(p.Replacement())
	if d.Node == nil {
		victim.Fate = report.ReplacementPending
		return nil
	}
	victim.Fate = report.Replaced
	victim.ReplacementNode = d.Node.Name()
	return s.applyWithKnockOn(d, memory)
}

// applyWithKnockOn applies a decision and replaces its victims at once. It returns them, then all further victims.
func (s *sandbox) applyWithKnockOn(d *scheduling.Decision, memory int64) []report.Victim {
	victims := s.apply(d, memory)
	further := s.replaceVictims(d.Victims, victims)
	return slices.Concat(victims, further)
}

// obstacles groups the nodes by why the pod does not fit them, first the nodes that it came closest to.
func (s *sandbox) obstacles(d *scheduling.Decision) []report.Obstacle {
	var obstacles []report.Obstacle
	resolvable := map[string]bool{}
	for i := range s.cluster.Nodes {
		node := &s.cluster.Nodes[i]
		refusal := d.Refusal(node)
		if node.Closed || !refusal.Refused() {
			continue
		}
		at := slices.IndexFunc(obstacles, func(o report.Obstacle) bool { return o.Reason == refusal.Reason })
		if at < 0 {
			at = len(obstacles)
			obstacles = append(obstacles, report.Obstacle{Reason: refusal.Reason})
		}
		obstacles[at].Nodes = append(obstacles[at].Nodes, node.Name())
		resolvable[refusal.Reason] = refusal.Resolvable
	}
	slices.SortStableFunc(obstacles, func(a, b report.Obstacle) int {
		return cmp.Or(
			trueFirst(resolvable[a.Reason], resolvable[b.Reason]),
			cmp.Compare(len(b.Nodes), len(a.Nodes)),
		)
	})
	return obstacles
}

// autoscaler names what may add nodes to the cluster, or returns "".
func (s *sandbox) autoscaler() string {
	for _, node := range s.snap.Nodes {
		if name := node.Autoscaler(); name != "" {
			return name
		}
	}
	return ""
}

func (s *sandbox) context() report.Context {
	return report.Context{Cluster: s.snap.Cluster, ObservedAt: s.snap.TakenAt, Notes: s.notes.Report()}
}

// trueFirst is a comparison for sorting.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
