// Package check finds risky memory settings on nodes and pods. rules.go lists every kind of finding.
package check

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Query says what to check.
type Query struct {
	// Selector chooses nodes. Nil means all nodes.
	Selector labels.Selector
	// Namespace limits the check to the pods of one namespace, and to the errors on their nodes that affect them now. Empty means all.
	Namespace string
	// Ignore has the IDs of the findings to leave out.
	Ignore []string
	// FailOn is the lowest level that fails the CI check. Empty means error.
	FailOn report.Level
}

func (q Query) ignores(r *rule) bool {
	return slices.Contains(q.Ignore, r.id) || q.Namespace != "" && r.onlyForCluster
}

// leavesOut reports whether a node is known to run no pod of the namespace.
func (q Query) leavesOut(view *nodeview.View) bool {
	isInNamespace := func(pod nodeview.Pod) bool { return pod.Pod.Namespace == q.Namespace }
	return q.Namespace != "" && view.PodsKnown && !slices.ContainsFunc(view.Pods, isInNamespace)
}

// checker collects findings while it visits the nodes.
type checker struct {
	Findings
	target  message.Target
	views   *nodeview.Views
	history History
	// leaks holds one finding for each workload that is growing, and rising those that may be.
	leaks  map[snapshot.Subject]finding
	rising map[snapshot.Subject]time.Duration
	// defaultNodes have enough headroom, but still use the kubelet's default threshold or reserve no memory.
	defaultNodes     []string
	defaultsInferred bool
	pools            map[string][]poolMember
	// grouped holds one finding for each rule and workload.
	grouped  map[groupKey]*group
	replicas map[snapshot.Subject]int
}

// Run applies every rule to the selected nodes and their pods. The views must be about memory.
func Run(views *nodeview.Views, history History, query Query) (Findings, error) {
	snap := views.Snapshot()
	if err := lookup.NodesUnread(snap); err != nil && len(snap.Nodes) == 0 {
		return Findings{}, err
	}
	c := &checker{
		Findings: Findings{snap: snap, query: query},
		target:   message.TargetOf(snap),
		views:    views,
		history:  history,
		leaks:    map[snapshot.Subject]finding{},
		rising:   map[snapshot.Subject]time.Duration{},
		pools:    map[string][]poolMember{},
		grouped:  map[groupKey]*group{},
		replicas: countReplicas(snap),
	}
	if failure := snap.Partial(); failure != nil {
		c.gaps.Add(coverage.Gap{Input: coverage.WholeCluster, Coverage: failure.Coverage(), Reason: message.IncompleteDump(failure)})
	}
	// A user who may list the pods of some namespaces is checked on those. If no pod is visible at all, the CI check must not pass.
	hasPods := slices.ContainsFunc(snap.Pods, snapshot.PodQuery{Namespace: query.Namespace}.Matches)
	noPodVisible := !hasPods && snap.Coverage(snapshot.ReadPods) == snapshot.Denied
	for _, node := range snap.Nodes {
		if query.Selector != nil && !query.Selector.Matches(node.Labels) {
			continue
		}
		view := views.Node(node.Name)
		if hasPods && query.leavesOut(view) {
			continue
		}
		c.notes.Add(view.Notes...)
		if node.Serverless() != "" {
			continue
		}
		c.checkNode(view)
		c.checkPods(view)
		c.checkHistory(view)
		c.addGaps(view.Coverage...)
		if noPodVisible {
			c.addGaps(coverage.Gap{Input: coverage.PodList, Coverage: snapshot.Failed, Node: node.Name, Reason: message.GapNoPodVisible()})
		}
		c.nodesChecked++
	}
	if c.nodesChecked == 0 && c.notes.Empty() && (query.Namespace == "" || query.Selector != nil) {
		return Findings{}, fmt.Errorf("there are no nodes to check; see '%s', and the selector if you gave one", c.target.HeadroomCommand("nodes"))
	}
	if query.Namespace != "" && !hasPods {
		c.noteEmptyNamespace()
	}
	c.checkPools()
	c.addGroups()
	c.addLeaks()
	c.addDefaults()
	c.qualifyAllClear()
	c.sort()
	return c.Findings, nil
}

func (c *checker) noteEmptyNamespace() {
	if c.snap.Coverage(snapshot.ReadPods) == snapshot.Complete {
		c.notes.Add(message.UncheckedEmptyNamespace(c.query.Namespace))
	} else {
		c.notes.Add(message.UncheckedHiddenNamespace(c.query.Namespace))
	}
}

// newFinding returns a finding with its rule's level and remedy.
func (c *checker) newFinding(r *rule, subject snapshot.Subject, seen evidence) finding {
	return finding{rule: r, level: r.level, subject: subject, evidence: seen, remedy: r.remedy}
}

func (c *checker) onNode(r *rule, node string, seen evidence) finding {
	return c.newFinding(r, snapshot.Subject{Kind: "Node", Name: node}, seen)
}

func (c *checker) add(found finding) {
	if !c.query.ignores(found.rule) {
		c.found = append(c.found, found)
	}
}

func (c *checker) addNode(r *rule, node string, seen evidence) { c.add(c.onNode(r, node, seen)) }

// skip notes what could not be checked on a node, so that the absence of findings is not taken to mean that the node is healthy.
func (c *checker) skip(view *nodeview.View, note message.Message) {
	c.notes.Add(note.On(view.Node.Name))
}

// skipOnNode is skip for a rule about the node itself.
func (c *checker) skipOnNode(view *nodeview.View, note message.Message) {
	if c.query.Namespace == "" {
		c.skip(view, note)
	}
}
