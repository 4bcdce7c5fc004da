package cmd

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/prometheus"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// defaultRecall is how far back why looks in a store.
const defaultRecall = units.Day

// lows reads how full some nodes, or all, have been in the time before a snapshot.
func (s *session) lows(ctx context.Context, snap *snapshot.Snapshot, nodes []string, since time.Duration) (*inspect.Past, error) {
	defer s.reading()()
	archive := s.source.Prometheus()
	span, err := archive.NodeHistory(ctx, nodes, since, snap.TakenAt)
	if err != nil {
		return nil, err
	}
	recall, err := archive.TerminationHistory(ctx, nodes, since, snap.TakenAt, prometheus.Evictions)
	return &inspect.Past{Span: span, Recall: recall, Since: snap.TakenAt.Add(-since), Store: archive.Name()}, err
}

// peaks reads the most that the pods on a snapshot's nodes have used.
func (s *session) peaks(ctx context.Context, snap *snapshot.Snapshot, since time.Duration) (*inspect.Past, error) {
	defer s.reading()()
	archive := s.source.Prometheus()
	peaks, err := archive.Peaks(ctx, snap.NodeNames(), since, snap.TakenAt)
	if err != nil {
		return nil, err
	}
	recall, err := archive.TerminationHistory(ctx, nil, since, snap.TakenAt, prometheus.Coverage)
	return &inspect.Past{Peaks: peaks, Recall: recall, Since: snap.TakenAt.Add(-since), Store: archive.Name()}, err
}

// recalledDeaths is deaths with all that a store adds. Without the store's part it still answers, and says so.
func (s *session) recalledDeaths(ctx context.Context, query inspect.TerminationQuery) (*report.DeathList, *snapshot.TerminationHistory, error) {
	defer s.reading()()
	snap, err := s.source.History(ctx, query.Pods.Namespace, query.Node)
	if err != nil {
		return nil, nil, err
	}
	var nodes []string
	if query.Node != "" {
		nodes = []string{query.Node}
	}
	archive := s.source.Prometheus()
	recall, unread := archive.TerminationHistory(ctx, nodes, cmp.Or(query.Since, defaultRecall), snap.TakenAt, prometheus.Terminations)
	if ctx.Err() != nil || source.IsWrongCluster(unread) {
		return nil, nil, unread
	}
	if unread == nil {
		snap.TerminationHistory = recall
		snap.Prometheus = &snapshot.PrometheusServer{Name: archive.Name()}
	}

	list, err := inspect.Terminations(snap, query)
	if err != nil {
		return nil, nil, cmp.Or(unread, err)
	}
	s.learnNames(snap, false, list.Items...)
	if unread == nil {
		unread = addScenes(ctx, archive, list, recall)
	}
	if unread != nil {
		inspect.StoreUnread(list, unread)
	}
	return list, snap.TerminationHistory, ctx.Err()
}

func addScenes(ctx context.Context, archive *source.Prometheus, list *report.DeathList, recall *snapshot.TerminationHistory) error {
	for _, death := range inspect.WorthAScene(list, recall) {
		leadUp, err := archive.UsageHistory(ctx, death.Node, death.Time)
		if err != nil {
			return err
		}
		scene, err := archive.NodeAt(ctx, death.Node, inspect.SceneTime(death, recall, leadUp))
		if _, unsampled := errors.AsType[prometheus.UnsampledError](err); unsampled {
			continue // The notes on the store's gaps cover it.
		}
		if err != nil {
			return err
		}
		inspect.AddScene(list, death, recall, scene, leadUp)
	}
	return nil
}

// addTimeline charts a node round its deaths. views are of the present.
func (s *session) addTimeline(ctx context.Context, list *report.DeathList, views *nodeview.Views, node string, recall *snapshot.TerminationHistory) {
	defer s.reading()()
	incident := inspect.Incident(list, recall)
	span, err := s.source.Prometheus().NodeHistory(ctx, []string{node}, incident.To.Sub(incident.From), incident.To)
	if err != nil {
		inspect.StoreUnread(list, err)
		return
	}
	inspect.AddTimeline(list, views, node, span)
}
