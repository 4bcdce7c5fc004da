package engine

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/incident"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine/monitor"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/prometheus"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// deletedPodsKept is long enough for a watch to know the last run of an hourly CronJob.
const deletedPodsKept = 90 * time.Minute

// Watchable is a query that can be answered once, or again for each round of a watch: a NodesQuery or a PodsQuery.
type Watchable interface {
	request(e Engine) source.Request
	answer(ctx context.Context, q *inquiry, input inspect.Input) (Result, error)
}

func (e Engine) answerOnce(ctx context.Context, query Watchable, request source.Request) (Result, error) {
	q := e.newInquiry()
	views, err := q.read(ctx, request)
	if err != nil {
		return Result{}, err
	}
	return query.answer(ctx, q, inspect.Input{Views: views})
}

// podMemory is what a watch remembers about one pod between rounds, so that it need not read it again.
type podMemory struct {
	ref report.Ref
	// isOnCommandLine is true of the pod that is answered for in every round, as opposed to one that the user has opened.
	isOnCommandLine bool
	// kill is the cause of the restart at that time, or nil.
	restart time.Time
	kill    *termination.Termination

	history keptHistory
}

// savesReads reports whether advice must do without reads of its own.
func (m *podMemory) savesReads() bool { return m != nil && m.isOnCommandLine }

// Watch answers one query again and again.
type Watch struct {
	// Unchanging is set if the source does not change, and says why. There is then only the first round.
	Unchanging error

	engine Engine
	query  Watchable
	// onScreen is true for the live view, which lists terminations in a pane and not among the notes.
	onScreen bool
	feed     source.Feed
	// drafts delivers the drafts of the first round. It is nil if there are none.
	drafts  chan source.Draft
	monitor *monitor.Monitor
	// notes are about the whole watch.
	notes []report.Note
	asked podMemory

	// mu guards opened, because the live view opens a pod while the rounds go on.
	mu     sync.Mutex
	opened *podMemory
}

// Round is the cluster at one moment of a watch.
type Round struct {
	// Result is the answer to the watch's query, unless Err says why there is none.
	Result
	Err error
	// Lost is why this round could not be read. The answer then has the values of an earlier round, marked as stale.
	Lost    error
	Cluster string
	At      time.Time
	// Terminations are latest first, with repeats counted as one.
	Terminations []report.Death
	// Notes are about the whole watch.
	Notes []report.Note
	// Checked and Total count nodes. They are set only for a draft of the first round, which has only the first rows.
	Checked, Total int
	// Fatal is why the first round failed after its drafts. The round has nothing else, and is the last.
	Fatal error

	watch *Watch
	input inspect.Input
	// engine has the samples of the watch up to this round.
	engine Engine
}

// Watch prepares a watch. It reads nothing yet.
func (e Engine) Watch(query Watchable, onScreen bool) *Watch {
	w := &Watch{engine: e, query: query, onScreen: onScreen, asked: podMemory{isOnCommandLine: true}}
	request := query.request(e)
	// A user who quits during a draft would get no result of a CI check.
	if nodes, isNodes := query.(NodesQuery); isNodes && onScreen && nodes.GroupBy == "" && nodes.FailBelow == nil && !e.Strict {
		request.FirstRows = nodes.firstRows(e)
	}
	if request.FirstRows != nil {
		w.drafts = make(chan source.Draft, 1)
		request.FirstRows.ShowDraft = func(draft source.Draft) {
			select {
			case w.drafts <- draft:
			default: // The screen has not taken the previous draft yet.
			}
		}
	}
	w.feed, w.Unchanging = e.Source.Follow(request)
	return w
}

// Start takes the first round or its first draft, and returns it with the later rounds. Those go on until ctx ends, and are nil if the
// source does not change.
func (w *Watch) Start(ctx context.Context, interval time.Duration) (Round, iter.Seq[Round], error) {
	stopProgress := w.engine.newInquiry().reading()
	w.engine.Progress = nil // Later, a line of progress would be mixed into the rounds.
	ended := make(chan firstRead, 1)
	go func() { ended <- w.readFirst(ctx) }()
	round, first := w.draftOrFirst(ctx, ended)
	stopProgress()
	if round.Fatal != nil || w.Unchanging != nil {
		return round, nil, round.Fatal
	}
	return round, func(yield func(Round) bool) {
		for first == nil {
			var next Round
			if next, first = w.draftOrFirst(ctx, ended); !yield(next) || next.Fatal != nil {
				return
			}
		}
		hasHistory := w.onScreen && w.engine.Source.Prometheus() != nil && w.engine.Viewing.Resource == eviction.Memory
		if hasHistory && !yield(w.answer(ctx, w.withHistory(ctx, *first))) {
			return
		}
		for round := range w.monitor.Every(ctx, interval) {
			if !yield(w.answer(ctx, round)) {
				return
			}
		}
	}, nil
}

// firstRead is the result of reading the first round.
type firstRead struct {
	round monitor.Round
	err   error
}

func (w *Watch) readFirst(ctx context.Context) (first firstRead) {
	if w.Unchanging == nil {
		w.monitor, first.round, first.err = monitor.Start(ctx, w.feed, w.engine.Viewing, deletedPodsKept)
		return first
	}
	snap, err := w.engine.Source.Read(ctx, w.query.request(w.engine))
	if err != nil {
		return firstRead{err: err}
	}
	return firstRead{round: monitor.SingleRound(snap, w.engine.Viewing)}
}

// draftOrFirst waits for a draft or for the first round. first is nil unless that round was read.
func (w *Watch) draftOrFirst(ctx context.Context, ended <-chan firstRead) (_ Round, first *monitor.Round) {
	select {
	case draft := <-w.drafts:
		round := w.answer(ctx, monitor.Round{Views: nodeview.All(draft.Snapshot, w.engine.Viewing)})
		round.Checked, round.Total = draft.Checked, draft.Total
		round.Names = func() Names { return namesIn(draft.Snapshot, false, nil) }
		return round, nil
	case read := <-ended:
		if read.err != nil {
			return Round{Fatal: read.err}, nil
		}
		return w.answer(ctx, read.round), &read.round
	}
}

// withHistory starts the trends from Prometheus, with the usage on the fullest nodes. Without that, the trends only take longer to appear.
func (w *Watch) withHistory(ctx context.Context, first monitor.Round) monitor.Round {
	const headroomLength, usageLength = 10 * time.Minute, 90 * time.Minute
	const mostNamedNodes = 20
	// A slow Prometheus must not hold up the second round.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	snap := first.Views.Snapshot()
	var nodes []string
	if len(snap.Nodes) <= mostNamedNodes {
		nodes = snap.NodeNames()
	}
	server := w.engine.Source.Prometheus()
	headroom, err := server.NodeHistory(ctx, nodes, headroomLength, snap.TakenAt, prometheus.EveryStep)
	if err != nil {
		w.notes = []report.Note{message.TrendsStartNow(err.Error()).Note()}
		return first
	}
	past := prometheus.Past{Interval: snapshot.Interval{From: snap.TakenAt.Add(-usageLength), To: snap.TakenAt}, Moments: []time.Time{snap.TakenAt}}
	var usage []snapshot.Curve
	for _, view := range incident.FullestNodes(first.Views) {
		curves, err := server.NodeCurves(ctx, view.Node.Name, past)
		if err != nil {
			w.notes = []report.Note{message.TrendsStartNow(err.Error()).Note()}
			break
		}
		usage = append(usage, curves...)
	}
	return w.monitor.WithHistory(first, headroom, usage)
}

func (w *Watch) answer(ctx context.Context, read monitor.Round) Round {
	snap := read.Views.Snapshot()
	round := Round{
		Lost:    read.ReadErr,
		Cluster: snap.Cluster,
		At:      snap.TakenAt,
		Notes:   w.notes,
		watch:   w,
		engine:  w.engine,
		input:   inspect.Input{Views: read.Views, Trends: read.Trends, Growth: read.Growth},
	}
	if read.Curves != nil {
		round.engine.Observation = &Observation{samples: &snapshot.Observation{Curves: read.Curves}}
	}
	for i := range read.Terminations {
		round.Terminations = append(round.Terminations, read.Terminations[i].Report())
	}
	input := round.input
	if !w.onScreen {
		input.TerminationNotes = read.TerminationNotes
	}
	q := &inquiry{Engine: round.engine, pod: &w.asked}
	q.learnFrom(snap, asksForAllNodes(w.query.request(w.engine)), read.Terminations)
	round.Result, round.Err = w.query.answer(ctx, q, input)
	round.Names = q.names
	return round
}

// Node answers for a node that the user opens in this round. It reads nothing.
func (r Round) Node(name string) (*report.Node, error) {
	answer, err := inspect.Node(r.input, name, inspect.NodeQuery{})
	return answer.Report, err
}

// Pod answers for a pod that the user opens in this round. It reads nothing, so it has no advice. It is nil if the pod is gone.
func (r Round) Pod(ref report.Ref) *report.Pod {
	pod := r.input.Views.Snapshot().Pod(snapshot.Ref(ref))
	if pod == nil {
		return nil
	}
	return inspect.Pod(r.input, pod, inspect.PodExtras{Grow: r.watch.queryOn(ref).Grow})
}

// Advise is Pod with the advice, or with what terminated the pod. It may read the cluster.
func (r Round) Advise(ctx context.Context, ref report.Ref) (Result, error) {
	w := r.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.opened == nil || w.opened.ref != ref {
		w.opened = &podMemory{ref: ref}
	}
	q := &inquiry{Engine: r.engine, pod: w.opened}
	return q.onePod(ctx, w.queryOn(ref), r.input)
}

// queryOn keeps --grow only for the pod that is named on the command line.
func (w *Watch) queryOn(ref report.Ref) (query PodsQuery) {
	query.Pods = snapshot.PodQuery{Namespace: ref.Namespace, Name: ref.Name}
	if asked, isPods := w.query.(PodsQuery); isPods && asked.Pods.Namespace == ref.Namespace && asked.Pods.Name == ref.Name {
		query.Grow = asked.Grow
	}
	return query
}
