// Package advice recommends changes to requests, limits and kubelet settings. It simulates each change on a copy of the cluster first.
//
// A workload gets a larger request, unless its growth has been measured: then it gets a limit. Each workload has a list of options, best
// first. selectOptions keeps for each workload the best option that rolls out together with the others.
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

// History is the data that Prometheus or a watch adds to a snapshot. The zero value means that there is no history.
type History struct {
	// Window is the period that was requested from Prometheus. Covered is the part of that period that has samples.
	Window, Covered time.Duration
	// Notes say what data Prometheus lacks. If there are any, the values in Peaks may be lower than the true peaks.
	Notes []message.Message
	Peaks []snapshot.Peak
	// Terminations are past terminations, with their probable causes. Growers lists, by node, the pods that are using up the memory of a node that
	// is tight or soon will be.
	Terminations []termination.Termination
	Growers      map[string][]termination.ProbableCause
	// Curves holds the usage over time of the workloads that Suspects returns.
	Curves map[snapshot.Subject][]snapshot.ContainerCurve
	// NodeUsage is the usage of the nodes over time. It is read only for a plan that covers node pools.
	NodeUsage *snapshot.NodeHistory
}

// WithGrowers returns a copy of the history in which these growers replace the earlier ones for the same nodes.
func (h History) WithGrowers(growers map[string][]termination.ProbableCause) History {
	all := map[string][]termination.ProbableCause{}
	maps.Copy(all, h.Growers)
	maps.Copy(all, growers)
	h.Growers = all
	return h
}

// Recommendation is what to do about one workload.
type Recommendation struct {
	First *report.FirstStep
	// Remedy describes the changes, or says why there are none. It always names the workload.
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

// Advisor makes recommendations for the workloads of one snapshot.
type Advisor struct {
	snap *snapshot.Snapshot
	// views use the default level for "tight", so that --warn changes no advice. userViews use the level from --warn.
	views, userViews *nodeview.Views
	history          History
	kubectl          message.Target

	// evictions holds, by node, the terminations that the node's lack of memory caused, oldest first.
	evictions map[string][]*termination.Termination
	workloads map[snapshot.Subject]*workload

	// These are caches, which are filled on first use.
	nodes           map[string]*nodeview.View
	logs            map[string]*evictionLog
	simulators      map[scenario]*simulator
	recommendations map[snapshot.Subject]*Recommendation
	limits          map[*workload]int64
}

// New returns an Advisor. The views must be for memory, not for disk or PIDs.
func New(views *nodeview.Views, history History) *Advisor {
	snap := views.Snapshot()
	a := &Advisor{
		snap:            snap,
		views:           views.WithDefaultWarn(),
		userViews:       views,
		logs:            map[string]*evictionLog{},
		history:         history,
		kubectl:         message.TargetOf(snap),
		evictions:       map[string][]*termination.Termination{},
		workloads:       map[snapshot.Subject]*workload{},
		nodes:           map[string]*nodeview.View{},
		simulators:      map[scenario]*simulator{},
		recommendations: map[snapshot.Subject]*Recommendation{},
	}
	a.gatherWorkloads()
	a.indexTerminations(slices.Concat(history.Terminations, termination.Find(snap, "")))
	a.indexPeaks()
	a.markProbableCauses()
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

// For returns the recommendation for a pod's workload, or nil if the workload needs no change. The pod may have been deleted, and owner may be
// nil.
func (a *Advisor) For(pod report.Ref, owner *report.Workload) *Recommendation {
	w := a.workloadOf(snapshot.Ref(pod), owner)
	if w == nil {
		return nil
	}
	advice, known := a.recommendations[w.subject]
	if !known {
		advice = a.advise(w)
		a.recommendations[w.subject] = advice
	}
	return advice
}

// Knows reports whether a pod's workload still exists in the snapshot.
func (a *Advisor) Knows(pod report.Ref, owner *report.Workload) bool {
	return a.workloadOf(snapshot.Ref(pod), owner) != nil
}

func (a *Advisor) advise(w *workload) *Recommendation {
	p := a.propose(w)
	if p == nil {
		return nil
	}
	if p.options == nil && w.cause == nil {
		return &Recommendation{Remedy: p.held}
	}
	s := a.selectForSubset([]*proposal{p}, a.tightestOf(w.nodes()))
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

// ForAll returns the advice for each workload in a namespace, or in all namespaces if namespace is empty. The changes are simulated together,
// as in a plan.
func (a *Advisor) ForAll(namespace string) map[snapshot.Subject]*report.Advice {
	scope := Scope{Pods: snapshot.PodQuery{Namespace: namespace}}
	proposals := a.proposeAll(scope)
	a.cautionOfTightNodes(a.selectForScope(scope, proposals, ""))
	all := map[snapshot.Subject]*report.Advice{}
	for _, p := range proposals {
		advice := a.recommend(p, nil).Report()
		for _, pod := range p.workload.pods {
			all[pod.Subject()] = advice
		}
	}
	return all
}
