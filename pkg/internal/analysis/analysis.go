// Package analysis describes a cluster as it stands.
// It has no clock and no client: the same snapshot always gives the same answer.
package analysis

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Input is what an answer is made from.
type Input struct {
	Views *nodeview.Views
	// Trends, by node, and News are given during a watch.
	Trends map[string]*report.Trend
	News   []report.Note
}

// inquiry is one question being answered. It gathers the notes of the nodes that are looked at.
type inquiry struct {
	input Input
	snap  *snapshot.Snapshot
	notes notes.List
}

func newInquiry(input Input) *inquiry {
	return &inquiry{input: input, snap: input.Views.Snapshot()}
}

func (q *inquiry) view(name string) *nodeview.View {
	view := q.input.Views.Node(name)
	q.notes.Add(view.Notes...)
	return view
}

func (q *inquiry) context() report.Context {
	return report.Context{Cluster: q.snap.Cluster, ObservedAt: q.snap.TakenAt, Notes: slices.Concat(q.input.News, q.notes.Report())}
}

// Gaps returns a note for each thing that the snapshot lacks.
func Gaps(views *nodeview.Views) []report.Note {
	q := newInquiry(Input{Views: views})
	for _, node := range q.snap.Nodes {
		q.view(node.Name)
	}
	for _, failure := range q.snap.Failures {
		switch failure.Read {
		case snapshot.ReadNodes, snapshot.ReadPods, snapshot.ReadNodeMetrics, snapshot.ReadPodMetrics:
			// The views speak of these, where they matter.
		default:
			q.notes.Add(notes.Caveat("not-saved: "+string(failure.Read),
				"the snapshot lacks "+string(failure.Read)+", which could not be listed: "+failure.Message))
		}
	}
	return q.notes.Report()
}

func ref(pod *snapshot.Pod) report.Ref { return report.Ref(pod.Ref()) }

func describeSample(sample nodeview.Sample, basis report.Basis) report.Sample {
	described := report.Sample{Source: string(sample.Source), Stale: sample.Stale, UsageBasis: basis}
	if !sample.Time.IsZero() {
		described.AgeSeconds = new(int64(sample.Age.Seconds()))
	}
	return described
}
