// Package check finds what is set up to go wrong.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Query says what to look at.
type Query struct {
	Selector labels.Selector
	// Namespace limits the findings about pods. Empty is all.
	Namespace string
	Ignore    []string
}

// checker gathers findings over the nodes.
type checker struct {
	query     Query
	aim       message.Target
	findings  []report.Finding
	notes     message.List
	undecided []report.Undecided
	// defaults names the nodes whose only fault is to be as every kubelet is by default.
	defaults         []string
	defaultsInferred bool
	pools            map[string][]poolMember
	// grouped holds one finding for each rule and workload.
	grouped  map[groupKey]*group
	replicas map[snapshot.Subject]int
}

// Run returns the findings, most serious first. The views must be about memory.
func Run(views *nodeview.Views, query Query) (*report.FindingList, error) {
	snap := views.Snapshot()
	if err := lookup.NodesUnread(snap); err != nil && len(snap.Nodes) == 0 {
		return nil, err
	}
	c := &checker{
		query:    query,
		aim:      message.TargetOf(snap),
		findings: []report.Finding{},
		pools:    map[string][]poolMember{},
		grouped:  map[groupKey]*group{},
		replicas: countReplicas(snap),
	}
	// A user with some namespaces is judged on those. One who sees no pod at all is not given a pass.
	unlisted := snap.Failure(snapshot.ReadPods)
	inQuestion := snapshot.PodQuery{Namespace: query.Namespace}
	noPodSeen := unlisted != nil && !unlisted.Broken() && !slices.ContainsFunc(snap.Pods, inQuestion.Matches)
	checked := 0
	for _, node := range snap.Nodes {
		if query.Selector != nil && !query.Selector.Matches(node.Labels) {
			continue
		}
		view := views.Node(node.Name)
		c.notes.Add(view.Notes...)
		if node.Serverless() == "" {
			c.checkNode(view)
			c.checkPods(view)
			c.checkUnread(view)
			if noPodSeen {
				c.leaveUnread(nodeview.Unread{Part: nodeview.PodList, Reason: "no pod could be listed"}, node.Name)
			}
			checked++
		}
	}
	if checked == 0 && c.notes.Empty() {
		return nil, fmt.Errorf("there are no nodes to check; see '%s', and the selector if you gave one", c.aim.HeadroomCommand("nodes"))
	}
	c.noteEmptyNamespace(snap)
	c.checkPools()
	c.reportGroups()
	c.reportDefaults()

	findings := slices.DeleteFunc(c.findings, func(f report.Finding) bool { return slices.Contains(query.Ignore, f.ID) })
	sortFindings(findings)
	sortUndecided(c.undecided)
	return &report.FindingList{
		TypeMeta:  report.Type("FindingList"),
		Context:   nodeview.ContextOf(snap, c.notes.Report()),
		Items:     findings,
		Checked:   checked,
		Undecided: c.undecided,
	}, nil
}

func (c *checker) noteEmptyNamespace(snap *snapshot.Snapshot) {
	namespace := c.query.Namespace
	inNamespace := snapshot.PodQuery{Namespace: namespace}
	if namespace == "" || slices.ContainsFunc(snap.Pods, inNamespace.Matches) {
		return
	}
	text := "namespace " + namespace + " has no pods"
	if snap.Failure(snapshot.ReadPods) != nil {
		text = "no pod of namespace " + namespace + " could be seen"
	}
	c.notes.Add(message.Caveat("namespace-empty", text+", so none was checked"))
}

// Reaches reports whether any finding is at or above a level.
func Reaches(list *report.FindingList, level report.Level) bool {
	return slices.ContainsFunc(list.Items, func(f report.Finding) bool { return gravity(f.Level) >= gravity(level) })
}

func gravity(level report.Level) int { return slices.Index(report.Levels(), level) }

func sortFindings(findings []report.Finding) {
	ids := IDs()
	slices.SortFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(
			cmp.Compare(gravity(b.Level), gravity(a.Level)),
			cmp.Compare(slices.Index(ids, a.ID), slices.Index(ids, b.ID)),
			cmp.Compare(a.Remedy, b.Remedy),
			cmp.Compare(a.Metadata.Ref().String(), b.Metadata.Ref().String()),
			cmp.Compare(a.Evidence, b.Evidence),
		)
	})
}

func (c *checker) add(broken rule, level report.Level, about snapshot.Subject, seen evidence) {
	c.findings = append(c.findings, report.Finding{
		TypeMeta:    report.Type("Finding"),
		Metadata:    report.Metadata{Namespace: about.Namespace, Name: about.Name},
		SubjectKind: about.Kind,
		ID:          broken.id,
		Level:       level,
		Evidence:    seen.text,
		Basis:       seen.basis,
		Remedy:      broken.remedy,
	})
}

func (c *checker) addNode(broken rule, level report.Level, node string, seen evidence) {
	if isAboutKubelets(broken.id) {
		broken.remedy += ". '" + c.aim.HeadroomCommand("plan", "node/NAME") + "' has the figures"
	}
	c.add(broken, level, snapshot.Subject{Kind: "Node", Name: node}, seen)
}

// skip notes what could not be checked on a node, so that silence is not read as health.
func (c *checker) skip(view *nodeview.View, id, what string) {
	c.notes.Add(message.Caveat(id, "not checked: "+what).On(view.Node.Name))
}

// NeedsAdvice returns the workloads of the findings whose remedy is a request or a limit.
func NeedsAdvice(list *report.FindingList) (workloads []snapshot.Subject) {
	for i := range list.Items {
		if finding := &list.Items[i]; isAboutRequests(finding.ID) {
			workloads = append(workloads, subjectOf(finding))
		}
	}
	return workloads
}

// AddAdvice gives those findings their workloads' changes.
func AddAdvice(list *report.FindingList, all map[snapshot.Subject]*report.Advice) {
	for i := range list.Items {
		finding := &list.Items[i]
		if advice := all[subjectOf(finding)]; advice != nil && isAboutRequests(finding.ID) {
			finding.Remedy = advice.Remedy
			finding.Changes = advice.Changes
			finding.Advised = true
		}
	}
}

// PointToPlan names the command that has the commands, if any finding has a change.
func PointToPlan(list *report.FindingList, snap *snapshot.Snapshot, query Query) {
	if !slices.ContainsFunc(list.Items, func(f report.Finding) bool { return f.Changes != nil }) {
		return
	}
	list.Command = message.TargetOf(snap).HeadroomCommand("plan", "-A")
	if query.Namespace != "" {
		list.Command = message.TargetOf(snap).HeadroomCommand("plan", "-n", query.Namespace)
	}
}

func subjectOf(finding *report.Finding) snapshot.Subject {
	return snapshot.Subject{Kind: finding.SubjectKind, Namespace: finding.Metadata.Namespace, Name: finding.Metadata.Name}
}
