// Package analysis applies the rules to a snapshot to answer one question.
// It has no clock and no client: the same snapshot always gives the same answer.
package analysis

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// staleAfter is twice the age that a sample reaches in normal running: metrics-server scrapes
// every 60s by default, from a cache that is up to 30s old.
const staleAfter = 3 * time.Minute

// Options are the choices that every question shares.
type Options struct {
	Source snapshot.Source
	// Resource is the one in question; empty is memory.
	Resource eviction.Resource
	// Warn is the headroom on it under which a node is tight; nil is the default.
	Warn *units.Level
	// Grow asks what follows if usage rises by this much. Zero asks nothing.
	Grow int64
	// Tracker is set during a watch. Outdated says that its latest round failed, so that every figure is stale.
	Tracker  *Tracker
	Outdated bool
	// EvictionHard stands in for the thresholds of kubelets whose configuration cannot be read.
	EvictionHard map[snapshot.Signal]snapshot.Setting
}

// analyzer answers one question.
type analyzer struct {
	Options
	snap  *snapshot.Snapshot
	pods  map[string][]*snapshot.Pod
	notes notes
}

func newAnalyzer(snap *snapshot.Snapshot, options Options) *analyzer {
	options.Resource = cmp.Or(options.Resource, eviction.Memory)
	return &analyzer{Options: options, snap: snap, pods: snap.ActivePodsByNode()}
}

func (a *analyzer) context() report.Context {
	notes := a.notes.list()
	if a.Tracker != nil {
		notes = append(a.Tracker.announcements(), notes...)
	}
	return report.Context{ObservedAt: a.snap.TakenAt, Notes: notes}
}

// podsKnown is false when only some pods could be listed, so that nothing can be ranked or summed.
func (a *analyzer) podsKnown() bool { return a.snap.Failure(snapshot.ReadPods) == nil }

func (a *analyzer) stale(sampled time.Time) bool {
	return !sampled.IsZero() && a.snap.TakenAt.Sub(sampled) > staleAfter
}

func (a *analyzer) sample(source snapshot.Source, sampled time.Time) report.Sample {
	sample := report.Sample{Source: string(source), Stale: a.stale(sampled) || a.Outdated && source != ""}
	if !sampled.IsZero() {
		sample.AgeSeconds = new(int64(max(a.snap.TakenAt.Sub(sampled), 0).Seconds()))
	}
	return sample
}

func ref(pod *snapshot.Pod) report.Ref { return report.Ref{Namespace: pod.Namespace, Name: pod.Name} }

func orZero(n *int64) int64 {
	if n == nil {
		return 0
	}
	return *n
}
