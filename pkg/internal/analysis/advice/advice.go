// Package advice is the one place that proposes a change, and it proves each on a copy of the cluster first.
//
// A workload gets a request, unless its growth has been measured: then it gets a limit. Each workload has a list of options, best first. settle keeps
// for each the best that rolls out together with the others.
package advice

import (
	"maps"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// History is what a store or a watch adds. Its zero value is none.
type History struct {
	// Window is how far back Prometheus was asked, and Covered how much of that it has samples of.
	Window, Covered time.Duration
	// Notes say what Prometheus lacks. With any, a peak in it may not be the true peak.
	Notes []message.Message
	Peaks []snapshot.Peak
	// Deaths have their culprits, and Growers are who is filling each node that is tight, or soon will be.
	Deaths  []termination.Termination
	Growers map[string][]termination.Culprit
	// Curves are the usage over time of the workloads that Suspects names.
	Curves map[snapshot.Subject][]snapshot.ContainerCurve
	// Span is read only for a plan that covers pools.
	Span *snapshot.NodeHistory
}

// WithGrowers returns the history with some growers in place of its own on their nodes.
func (h History) WithGrowers(growers map[string][]termination.Culprit) History {
	all := map[string][]termination.Culprit{}
	maps.Copy(all, h.Growers)
	maps.Copy(all, growers)
	h.Growers = all
	return h
}

// Recommendation is what to do about one workload.
type Recommendation struct {
	First *report.FirstStep
	// Remedy is the changes in words, or why there are none.
	Remedy  message.Message
	Changes []report.Change

	// resizes are the values behind Changes, and command applies them. Both are empty if no change can be made.
	resizes []resize
	command string
}

// Report returns the recommendation as it is printed, or nil for nil.
func (r *Recommendation) Report() *report.Advice {
	if r == nil {
		return nil
	}
	return &report.Advice{First: r.First, Remedy: r.Remedy.Text, RemedyID: r.Remedy.ID, Changes: r.Changes}
}

// Advisor advises on one snapshot.
type Advisor struct {
	snap *snapshot.Snapshot
	// views call a node tight at the default level, so that --warn changes no advice. shown follow --warn.
	views, shown *nodeview.Views
	history      History
	aim          message.Target

	// evictions are the deaths for want of each node's memory, oldest first.
	evictions map[string][]*termination.Termination
	workloads map[snapshot.Subject]*workload

	// These are worked out when they are first needed.
	nodes  map[string]*nodeview.View
	logs   map[string]*evictionLog
	stages map[realism]*stage
	given  map[snapshot.Subject]*Recommendation
	limits map[*workload]int64
}

// New prepares to advise. The views must be about memory.
func New(views *nodeview.Views, history History) *Advisor {
	snap := views.Snapshot()
	a := &Advisor{
		snap:      snap,
		views:     views.WithDefaultWarn(),
		shown:     views,
		logs:      map[string]*evictionLog{},
		history:   history,
		aim:       message.TargetOf(snap),
		evictions: map[string][]*termination.Termination{},
		workloads: map[snapshot.Subject]*workload{},
		nodes:     map[string]*nodeview.View{},
		stages:    map[realism]*stage{},
		given:     map[snapshot.Subject]*Recommendation{},
	}
	a.gatherWorkloads()
	a.fileDeaths(slices.Concat(history.Deaths, termination.Find(snap, "")))
	a.filePeaks()
	a.markCulprits()
	a.measureGrowth()
	return a
}

func (a *Advisor) view(node string) *nodeview.View {
	if a.nodes[node] == nil {
		a.nodes[node] = a.views.Node(node)
	}
	return a.nodes[node]
}

func memoryOf(view *nodeview.View) *nodeview.Gauge { return view.Gauge(eviction.Memory) }

// For returns the advice on a pod's workload, or nil if that needs none. The pod may be gone, and its owner unknown.
func (a *Advisor) For(pod report.Ref, owner *report.Workload) *Recommendation {
	w := a.workloadOf(snapshot.Ref(pod), owner)
	if w == nil {
		return nil
	}
	advice, known := a.given[w.subject]
	if !known {
		advice = a.advise(w)
		a.given[w.subject] = advice
	}
	return advice
}

// Knows reports whether a pod's workload is still there to be advised on.
func (a *Advisor) Knows(pod report.Ref, owner *report.Workload) bool {
	return a.workloadOf(snapshot.Ref(pod), owner) != nil
}

func (a *Advisor) advise(w *workload) *Recommendation {
	p := a.propose(w)
	if p == nil {
		return nil
	}
	if p.options == nil && w.blame == nil {
		return &Recommendation{Remedy: p.held}
	}
	s := a.settlePart([]*proposal{p}, a.tightestOf(w.nodes()))
	a.cautionOfTightNodes(s)
	return a.recommend(p, a.firstStep(s))
}

func (a *Advisor) recommend(p *proposal, first *report.FirstStep) *Recommendation {
	r := &Recommendation{First: first, Changes: a.describe(p), Remedy: a.remedyOf(p)}
	if p.accepted() {
		r.resizes, r.command = p.edit().resizes, a.commandFor(p)
	}
	return r
}

// ForAll returns the advice on each workload of a namespace, or of all, as one plan for them gives it.
func (a *Advisor) ForAll(namespace string) map[snapshot.Subject]*report.Advice {
	scope := Scope{Pods: snapshot.PodQuery{Namespace: namespace}}
	proposals := a.proposeAll(scope)
	a.cautionOfTightNodes(a.settleIn(scope, proposals, ""))
	all := map[snapshot.Subject]*report.Advice{}
	for _, p := range proposals {
		advice := a.recommend(p, nil).Report()
		for _, pod := range p.workload.pods {
			all[pod.Subject()] = advice
		}
	}
	return all
}
