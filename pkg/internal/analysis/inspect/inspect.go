// Package inspect describes a cluster as it stands.
// It has no clock and no client: the same snapshot always gives the same answer.
package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Input is what an answer is made from.
type Input struct {
	Views *nodeview.Views
	// Trends, by node, the pods' Growth a minute and News are given during a watch.
	Trends map[string]*report.Trend
	Growth map[snapshot.Ref]int64
	News   []report.Note
	// Past is given with --since.
	Past *Past
	// Notes are about further reads that the engine made for this answer.
	Notes []message.Message
}

// inquiry is one question being answered. It gathers the notes of the nodes that are looked at.
type inquiry struct {
	input Input
	snap  *snapshot.Snapshot
	notes message.List
	gaps  coverage.Record
}

func newInquiry(input Input) *inquiry {
	return &inquiry{input: input, snap: input.Views.Snapshot()}
}

func (q *inquiry) view(name string) *nodeview.View {
	view := q.input.Views.Node(name)
	q.notes.Add(view.Notes...)
	return view
}

// noteUndumpedPods keeps an empty list of pods, in which no node is viewed, from being read as the whole truth.
func (q *inquiry) noteUndumpedPods() {
	if failure := q.snap.Failure(snapshot.ReadPods); failure.MissingFromDump() {
		q.notes.Add(nodeview.PodsUndumped(failure))
	}
}

// noteSelector says what a selector misses in the past.
func (q *inquiry) noteSelector(selector labels.Selector) {
	if q.snap.IsPast() && selector != nil && !selector.Empty() {
		q.notes.Add(message.LabelsFromToday())
	}
}

func (q *inquiry) context() report.Context {
	past := q.input.Past
	if past != nil {
		q.notes.Add(coverage.HistoryNotes(past.Terminations)...)
	}
	q.notes.Add(q.input.Notes...)
	context := nodeview.ContextOf(q.snap, slices.Concat(q.input.News, q.notes.Report()))
	if past != nil {
		context.Since = past.Since
		context.Store = past.Server
	}
	return context
}

// Gaps returns a note for each thing that the snapshot lacks.
func Gaps(views *nodeview.Views) []report.Note {
	q := newInquiry(Input{Views: views})
	for _, node := range q.snap.Nodes {
		q.view(node.Name)
	}
	if q.snap.Dump != nil {
		q.noteUndumpedKinds()
		return q.notes.Report()
	}
	for _, failure := range q.snap.Failures {
		switch failure.Read {
		case snapshot.ReadNodes, snapshot.ReadPods, snapshot.ReadNodeMetrics, snapshot.ReadPodMetrics, snapshot.ReadPrometheus:
			// The views speak of these, where they matter.
		case snapshot.ReadVerticalAutoscalers:
			// Advice does.
		default:
			q.notes.Add(message.SnapshotLacks(string(failure.Read), failure.Message).About(string(failure.Read)))
		}
	}
	return q.notes.Report()
}

// noteUndumpedKinds gives them one note, as a dump can lack twenty.
func (q *inquiry) noteUndumpedKinds() {
	q.noteUndumpedPods()
	var lacking []string
	for _, read := range slices.Concat([]snapshot.Read{snapshot.ReadNodes, snapshot.ReadEvents}, snapshot.PolicyReads()) {
		if q.snap.Failure(read) != nil {
			lacking = append(lacking, string(read))
		}
	}
	if lacking != nil {
		q.notes.Add(message.SnapshotOfDumpLacks(lacking))
	}
}

func ref(pod *snapshot.Pod) report.Ref { return report.Ref(pod.Ref()) }

func describeSample(sample nodeview.Sample, basis report.Basis) report.Sample {
	described := report.Sample{Source: string(sample.Source), Stale: sample.Stale, UsageBasis: basis}
	if !sample.Time.IsZero() {
		described.AgeSeconds = new(int64(sample.Age.Seconds()))
	}
	return described
}
