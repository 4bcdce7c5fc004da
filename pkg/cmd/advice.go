package cmd

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/prometheus"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// defaultSizing is how far back advice looks in a store.
const defaultSizing = 7 * 24 * time.Hour

// hindsight is what advice asks of a store, if there is one, and what it is told of the past.
type hindsight struct {
	// since is zero for the default, and namespace empty for all.
	since     time.Duration
	namespace string
	pools     bool
	// deaths, if not nil, have been recalled already.
	deaths []report.Death
	// growers are those that a watch has seen, by node.
	growers map[string][]report.Culprit
}

// forAdvice adds to a request what advice needs.
func forAdvice(request source.Request) source.Request {
	request.Policies = true
	request.Evictions = true
	return request
}

// advisorNear reads what advice on some pods needs. Where that fails it makes do with a snapshot at hand.
func (s *session) advisorNear(ctx context.Context, near source.Near, atHand *snapshot.Snapshot, back hindsight) *advice.Advisor {
	aboutMemory := *s
	aboutMemory.viewing.Resource = eviction.Memory
	views, err := aboutMemory.read(ctx, forAdvice(source.Request{Near: &near}))
	if err != nil {
		return s.advisorOn(atHand, back)
	}
	return advice.New(views, s.recentHistory(ctx, views, back).WithGrowers(back.growers))
}

// historyKept spares a store a week's peaks in every round of the live view.
const historyKept = time.Minute

type datedHistory struct {
	history advice.History
	readAt  time.Time
}

// recentHistory passes over a store that fails. Whatever else asked it has noted that, and the advice says what it is sized from.
func (s *session) recentHistory(ctx context.Context, views *nodeview.Views, back hindsight) advice.History {
	last := s.lastHistory
	if last == nil || back.deaths != nil {
		last = &datedHistory{}
	}
	if time.Since(last.readAt) > historyKept {
		last.history, _ = s.history(ctx, views, back)
		last.readAt = time.Now()
	}
	return last.history
}

// advisorOn advises from a snapshot that was read for something else, and so proves little.
func (s *session) advisorOn(snap *snapshot.Snapshot, back hindsight) *advice.Advisor {
	viewing := s.viewing
	viewing.Resource = eviction.Memory
	excerpt := *snap
	excerpt.Excerpt = &snapshot.Excerpt{}
	return advice.New(nodeview.Of(&excerpt, viewing), advice.History{Growers: back.growers})
}

// history reads the peaks, the deaths and who grew. It is empty without a store, and for a past moment.
func (s *session) history(ctx context.Context, views *nodeview.Views, back hindsight) (history advice.History, err error) {
	archive := s.source.Prometheus()
	snap := views.Snapshot()
	if archive == nil || snap.IsPast() {
		return advice.History{}, nil
	}
	defer s.reading()()
	history = advice.History{Window: cmp.Or(back.since, defaultSizing), Deaths: back.deaths}
	history.Peaks, err = archive.WorkloadPeaks(ctx, back.namespace, history.Window, snap.TakenAt)
	if err == nil && history.Deaths == nil {
		history.Deaths, err = recallDeaths(ctx, archive, snap, history.Window)
	}
	if err == nil {
		history.Growers, err = growersOn(ctx, archive, views)
	}
	if err == nil {
		history.Curves, err = curvesOfSuspects(ctx, archive, views, history.WithGrowers(back.growers))
	}
	if err == nil && back.pools {
		history.Span, err = archive.NodeHistory(ctx, nil, history.Window, snap.TakenAt)
	}
	if err != nil {
		return advice.History{}, err
	}
	return history, nil
}

// curvesOfSuspects reads the usage over time of the workloads that the rest of the history points to.
func curvesOfSuspects(ctx context.Context, archive *source.Prometheus, views *nodeview.Views, history advice.History) (
	map[snapshot.Subject][]snapshot.ContainerCurve, error,
) {
	curves := map[snapshot.Subject][]snapshot.ContainerCurve{}
	for _, workload := range advice.New(views, history).Suspects() {
		read, err := archive.WorkloadCurves(ctx, workload, history.Window, views.Snapshot().TakenAt)
		if err != nil {
			return nil, err
		}
		curves[workload] = read
	}
	return curves, nil
}

func recallDeaths(ctx context.Context, archive *source.Prometheus, snap *snapshot.Snapshot, since time.Duration) (_ []report.Death, err error) {
	var nodes []string
	if snap.Excerpt != nil {
		nodes = snap.NodeNames()
	}
	recalled := *snap
	recalled.TerminationHistory, err = archive.TerminationHistory(ctx, nodes, since, snap.TakenAt, prometheus.Terminations)
	if err != nil {
		return nil, err
	}
	list, err := inspect.Terminations(&recalled, inspect.TerminationQuery{})
	if err != nil {
		return nil, err
	}
	return list.Items, addScenes(ctx, archive, list, recalled.TerminationHistory)
}

// growersOn has an entry for each tight node whose pods the store has.
func growersOn(ctx context.Context, archive *source.Prometheus, views *nodeview.Views) (map[string][]report.Culprit, error) {
	growers := map[string][]report.Culprit{}
	for _, view := range inspect.Tightest(views) {
		leadUp, err := archive.UsageHistory(ctx, view.Node.Name, views.Snapshot().TakenAt)
		if err != nil {
			return nil, err
		}
		if len(leadUp.Pods) > 0 {
			growers[view.Node.Name] = inspect.Growing(view, views.Snapshot(), leadUp)
		}
	}
	return growers, nil
}

// nearDeaths returns where the deaths that want a remedy happened, and whose they are. It is nil if there are none.
func nearDeaths(deaths ...report.Death) *source.Near {
	var near source.Near
	for i := range deaths {
		if death := &deaths[i]; inspect.WantsRemedy(death) {
			near.Nodes = append(near.Nodes, death.Node)
			near.Workloads = append(near.Workloads, subjectOf(death.Metadata, death.Workload))
		}
	}
	if near.Nodes == nil {
		return nil
	}
	slices.Sort(near.Nodes)
	near.Nodes = slices.DeleteFunc(slices.Compact(near.Nodes), func(node string) bool { return node == "" })
	return &near
}

func subjectOf(pod report.Metadata, owner *report.Workload) snapshot.Subject {
	if owner == nil {
		return snapshot.Subject{Kind: snapshot.KindPod, Namespace: pod.Namespace, Name: pod.Name}
	}
	return snapshot.Subject{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
}

// addRemedies takes the remedies of some deaths from advice. It reads nothing if none of them wants one.
func (s *session) addRemedies(ctx context.Context, list *report.DeathList) {
	near := nearDeaths(list.Items...)
	if near == nil {
		return
	}
	back := hindsight{deaths: append([]report.Death{}, list.Items...)}
	inspect.AddRemedies(list, s.advisorNear(ctx, *near, &snapshot.Snapshot{}, back))
}
