package cmd

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/prometheus"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// defaultRecall is how far back why looks in a store.
const defaultRecall = units.Day

// lows reads how full some nodes, or all, have been in the time before a snapshot.
func (s *session) lows(ctx context.Context, snap *snapshot.Snapshot, nodes []string, since time.Duration) (*analysis.Past, error) {
	defer s.reading()()
	archive := s.source.Archive()
	span, err := archive.Span(ctx, nodes, since, snap.TakenAt)
	if err != nil {
		return nil, err
	}
	recall, err := archive.Recall(ctx, nodes, since, snap.TakenAt, prometheus.Evictions)
	return &analysis.Past{Span: span, Recall: recall, Since: snap.TakenAt.Add(-since), Store: archive.Name()}, err
}

// peaks reads the most that the pods on a snapshot's nodes have used.
func (s *session) peaks(ctx context.Context, snap *snapshot.Snapshot, since time.Duration) (*analysis.Past, error) {
	defer s.reading()()
	archive := s.source.Archive()
	peaks, err := archive.Peaks(ctx, snap.NodeNames(), since, snap.TakenAt)
	if err != nil {
		return nil, err
	}
	recall, err := archive.Recall(ctx, nil, since, snap.TakenAt, prometheus.Coverage)
	return &analysis.Past{Peaks: peaks, Recall: recall, Since: snap.TakenAt.Add(-since), Store: archive.Name()}, err
}

// recalledDeaths is deaths with all that a store adds. Without the store's part it still answers, and says so.
func (s *session) recalledDeaths(ctx context.Context, query analysis.DeathQuery) (*report.DeathList, *snapshot.Recall, error) {
	defer s.reading()()
	snap, err := s.source.History(ctx, query.Pods.Namespace, query.Node)
	if err != nil {
		return nil, nil, err
	}
	var nodes []string
	if query.Node != "" {
		nodes = []string{query.Node}
	}
	archive := s.source.Archive()
	recall, unread := archive.Recall(ctx, nodes, cmp.Or(query.Since, defaultRecall), snap.TakenAt, prometheus.Deaths)
	if ctx.Err() != nil || source.IsWrongStore(unread) {
		return nil, nil, unread
	}
	if unread == nil {
		snap.Recall = recall
		snap.Store = &snapshot.Store{Name: archive.Name()}
	}

	list, err := analysis.Deaths(snap, query)
	if err != nil {
		return nil, nil, cmp.Or(unread, err)
	}
	s.learnNames(snap, false, list.Items...)
	if unread == nil {
		unread = addScenes(ctx, archive, list, recall)
	}
	if unread != nil {
		analysis.StoreUnread(list, unread)
	}
	return list, snap.Recall, ctx.Err()
}

func addScenes(ctx context.Context, archive *source.Archive, list *report.DeathList, recall *snapshot.Recall) error {
	for _, death := range analysis.WorthAScene(list, recall) {
		leadUp, err := archive.LeadUp(ctx, death.Node, death.Time)
		if err != nil {
			return err
		}
		scene, err := archive.NodeAt(ctx, death.Node, analysis.SceneTime(death, recall, leadUp))
		if _, unsampled := errors.AsType[prometheus.UnsampledError](err); unsampled {
			continue // The notes on the store's gaps cover it.
		}
		if err != nil {
			return err
		}
		analysis.AddScene(list, death, recall, scene, leadUp)
	}
	return nil
}

// addTimeline charts a node round its deaths. views are of the present.
func (s *session) addTimeline(ctx context.Context, list *report.DeathList, views *nodeview.Views, node string, recall *snapshot.Recall) {
	defer s.reading()()
	incident := analysis.Incident(list, recall)
	span, err := s.source.Archive().Span(ctx, []string{node}, incident.To.Sub(incident.From), incident.To)
	if err != nil {
		analysis.StoreUnread(list, err)
		return
	}
	analysis.AddTimeline(list, views, node, span)
}
