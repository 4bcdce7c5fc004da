package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/incident"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// defaultSizing is how far back advice looks in Prometheus.
const defaultSizing = 7 * units.Day

// historyQuery says what advice needs from Prometheus, and what is known about the past already.
type historyQuery struct {
	// since is zero for the default, and namespace is empty for all namespaces.
	since     time.Duration
	namespace string
	// nodePools asks for the usage outside the pods too.
	nodePools bool
	// terminations is nil unless they have been read already.
	terminations []termination.Termination
	// growers are the growing pods that a watch has seen, by node.
	growers map[string][]termination.ProbableCause
}

// Plan answers `plan`. since is zero for the default.
func (e Engine) Plan(ctx context.Context, scope advice.Scope, since time.Duration) (Result, error) {
	q := e.newInquiry()
	views, err := q.read(ctx, forAdvice(source.Request{AllPods: true}))
	if err != nil {
		return Result{}, err
	}
	history, err := q.readHistory(ctx, views, historyQuery{since: since, namespace: scope.Pods.Namespace, nodePools: scope.HasPools()})
	if err != nil {
		return Result{}, err
	}
	plan, err := advice.New(views, history).Plan(scope)
	return finishReport(q, plan, err)
}

// forAdvice adds to a request what advice needs.
func forAdvice(request source.Request) source.Request {
	request.Policies = true
	request.Evictions = true
	return request
}

// advisorFor returns an advisor on the workloads of an incident. It reads nothing, and returns nil, if no termination needs advice.
func (q *inquiry) advisorFor(ctx context.Context, found *incident.Incident) *advice.Advisor {
	var near source.Near
	for i := range found.Terminations {
		t := &found.Terminations[i]
		if !incident.NeedsAdvice(t) {
			continue
		}
		subject := snapshot.Subject{Kind: snapshot.KindPod, Namespace: t.Metadata.Namespace, Name: t.Metadata.Name}
		if t.Workload != nil {
			subject.Kind, subject.Name = t.Workload.Kind, t.Workload.Name
		}
		near.Workloads = append(near.Workloads, subject)
		if t.Node != "" {
			near.Nodes = append(near.Nodes, t.Node)
		}
	}
	if near.Workloads == nil {
		return nil
	}
	slices.Sort(near.Nodes)
	near.Nodes = slices.Compact(near.Nodes)
	return q.advisorNear(ctx, near, &snapshot.Snapshot{}, historyQuery{terminations: slices.Clone(found.Terminations)})
}

// advisorNear reads what advice on a few workloads needs. If that read fails, it notes the error and uses the snapshot at hand.
func (q *inquiry) advisorNear(ctx context.Context, near source.Near, atHand *snapshot.Snapshot, wanted historyQuery) *advice.Advisor {
	views, err := q.readAbout(ctx, eviction.Memory, forAdvice(source.Request{Near: &near}))
	if err != nil {
		q.notes = append(q.notes, message.AdviceReadFailed(err.Error()))
		return q.advisorWithoutReads(atHand, wanted)
	}
	return advice.New(views, q.optionalHistory(ctx, views, wanted).WithGrowers(wanted.growers))
}

// advisorWithoutReads advises from a snapshot that was read for another purpose, so it can simulate little.
func (q *inquiry) advisorWithoutReads(snap *snapshot.Snapshot, wanted historyQuery) *advice.Advisor {
	viewing := q.Viewing
	viewing.Resource = eviction.Memory
	excerpt := *snap
	excerpt.Excerpt = &snapshot.Excerpt{}
	return advice.New(nodeview.Of(&excerpt, viewing), advice.History{Growers: wanted.growers})
}

// optionalHistory is readHistory for a command that can answer without it. An error becomes a note.
// The live view keeps the history for a while, so that it does not ask for a week of peaks in every round.
func (q *inquiry) optionalHistory(ctx context.Context, views *nodeview.Views, wanted historyQuery) advice.History {
	const kept = time.Minute
	known := q.pod
	if known == nil || wanted.terminations != nil {
		known = &podMemory{}
	}
	if time.Since(known.historyReadAt) > kept {
		var err error
		if known.history, err = q.readHistory(ctx, views, wanted); err != nil {
			known.history.Notes = []message.Message{message.PrometheusFailed(err.Error())}
		}
		known.historyReadAt = time.Now()
	}
	q.notes = append(q.notes, known.history.Notes...)
	return known.history
}

// readHistory reads the peaks, the terminations and the growth that advice rests on. It is empty without Prometheus, and for a past moment.
func (q *inquiry) readHistory(ctx context.Context, views *nodeview.Views, wanted historyQuery) (history advice.History, err error) {
	server, snap := q.Source.Prometheus(), views.Snapshot()
	if server == nil || snap.IsPast() {
		return advice.History{}, nil
	}
	defer q.reading()()
	history = advice.History{Window: cmp.Or(wanted.since, defaultSizing), Terminations: wanted.terminations}
	history.Peaks, err = server.WorkloadPeaks(ctx, wanted.namespace, history.Window, snap.TakenAt)
	if err == nil {
		err = q.addTerminations(ctx, snap, &history)
	}
	if err == nil {
		history.Growers, err = growersOnTightNodes(ctx, server, views)
	}
	if err == nil {
		history.Curves, err = curvesOfSuspects(ctx, server, views, history.WithGrowers(wanted.growers))
	}
	if err == nil && wanted.nodePools {
		history.NodeUsage, err = server.NodeHistory(ctx, nil, history.Window, snap.TakenAt)
	}
	if err != nil {
		return advice.History{}, err
	}
	q.usedPrometheus = true
	return history, nil
}

// addTerminations adds the terminations with their probable causes, and how much of the time Prometheus covers.
// It leaves the history as it is if the terminations are known already, because the answer then has its own notes on that.
func (q *inquiry) addTerminations(ctx context.Context, snap *snapshot.Snapshot, history *advice.History) error {
	history.Covered = history.Window
	if history.Terminations != nil {
		return nil
	}
	var nodes []string
	if snap.Excerpt != nil {
		nodes = snap.NodeNames()
	}
	snap, err := q.withTerminationHistory(ctx, snap, nodes, history.Window)
	if err != nil {
		return err
	}
	history.Notes = coverage.HistoryNotes(snap.TerminationHistory)
	if history.Notes != nil {
		history.Covered = coverage.CoveredTime(snap.TerminationHistory)
	}
	found, err := incident.Find(snap, incident.Query{})
	if err != nil {
		return err
	}
	history.Terminations = found.Terminations
	return q.examine(ctx, found)
}

// growersOnTightNodes has an entry for each tight node whose pods Prometheus has samples of.
func growersOnTightNodes(ctx context.Context, server *source.Prometheus, views *nodeview.Views) (map[string][]termination.ProbableCause, error) {
	growers := map[string][]termination.ProbableCause{}
	for _, view := range incident.TightestNodes(views) {
		usage, err := server.UsageHistory(ctx, view.Node.Name, views.Snapshot().TakenAt)
		if err != nil {
			return nil, err
		}
		if len(usage.Pods) > 0 {
			growers[view.Node.Name] = incident.Filling(view, views.Snapshot(), usage)
		}
	}
	return growers, nil
}

// curvesOfSuspects reads the usage over time of the workloads that the rest of the history points to.
func curvesOfSuspects(ctx context.Context, server *source.Prometheus, views *nodeview.Views, history advice.History) (
	map[snapshot.Subject][]snapshot.ContainerCurve, error,
) {
	curves := map[snapshot.Subject][]snapshot.ContainerCurve{}
	for _, workload := range advice.New(views, history).WorkloadsNeedingCurves() {
		read, err := server.WorkloadCurves(ctx, workload, history.Window, views.Snapshot().TakenAt)
		if err != nil {
			return nil, err
		}
		curves[workload] = read
	}
	return curves, nil
}
