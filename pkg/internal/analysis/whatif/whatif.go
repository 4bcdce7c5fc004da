// Package whatif answers fit, outage and size. It runs kube/simulation on a snapshot, adds the measured memory usage,
// and turns the result into a report.
package whatif

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// question holds what fit and outage both collect while they build an answer.
type question struct {
	snap    *snapshot.Snapshot
	notes   *message.List
	current *measurements
	// gaps lists what was not read or is not modelled, and might have changed the answer.
	gaps coverage.Record
}

func newQuestion(views *nodeview.Views) (*question, error) {
	snap := views.Snapshot()
	if err := requireObjects(snap); err != nil {
		return nil, err
	}
	list := &message.List{}
	q := &question{snap: snap, notes: list, current: newMeasurements(views, list)}
	q.notePartialDump()
	return q, nil
}

func requireObjects(snap *snapshot.Snapshot) error {
	failure := cmp.Or(snap.Failure(snapshot.ReadNodes), snap.Failure(snapshot.ReadPods))
	switch {
	case failure == nil:
		return nil
	case failure.MissingFromDump():
		return requireDumped(snap)
	case failure.Cause == snapshot.Forbidden:
		return errors.New("a simulation needs every node and pod, and they could not be listed; " +
			"that needs 'list' on both, in all namespaces")
	}
	return fmt.Errorf("a simulation needs every node and pod, and %w", lookup.Unlisted(failure))
}

// requireDumped accepts a partial dump if it has some nodes and some pods.
func requireDumped(snap *snapshot.Snapshot) error {
	for _, read := range []snapshot.Read{snapshot.ReadNodes, snapshot.ReadPods} {
		if failure := snap.Failure(read); failure != nil && failure.Cause != snapshot.PartlyDumped {
			return fmt.Errorf("a simulation needs the nodes and their pods, and %s; '%s' dumps them all",
				failure.Message, message.DumpCommand(snapshot.ReadNodes, snapshot.ReadPods, snapshot.ReadEvents))
		}
	}
	return nil
}

// leaveUndecided records a gap that keeps every level of --fail-on from passing.
func (q *question) leaveUndecided(reason message.Message) {
	q.gaps.Add(gapIn(coverage.Simulation, reason))
}

// noteUndecided adds a note that is also such a gap.
func (q *question) noteUndecided(note message.Message) {
	q.notes.Add(note)
	q.leaveUndecided(note)
}

// listGaps returns the text and the id of each gap in one input, for a report.
func listGaps(gaps coverage.Record, input coverage.Input) (texts, ids []string) {
	for _, gap := range gaps.Blocking(input) {
		texts, ids = append(texts, gap.Reason.Text), append(ids, gap.Reason.ID)
	}
	return texts, ids
}

// gapIn returns a gap that blocks the checks that need the input. It is partial whatever its cause, even a missing
// permission, because what the simulation did not see may hold anything.
func gapIn(input coverage.Input, reason message.Message) coverage.Gap {
	return coverage.Gap{Input: input, Coverage: snapshot.Partial, Reason: reason}
}

// autoscaler returns the name of the cluster's node autoscaler, or "" if there is none.
func (q *question) autoscaler() string {
	for _, node := range q.snap.Nodes {
		if name := node.Autoscaler(); name != "" {
			return name
		}
	}
	return ""
}

func (q *question) context() report.Context {
	return nodeview.ContextOf(q.snap, q.notes.Report())
}

func kindAndName(subject snapshot.Subject) string { return subject.Kind + " " + subject.Name }

func refOf(p *simulation.Pod) report.Ref { return report.Ref(p.Spec.Ref()) }

func readinessOf(w *simulation.Workload) *report.Readiness {
	return &report.Readiness{ReadyBefore: w.ReadyBefore, LeastReady: w.LeastReady, Ready: w.Ready, Pending: w.Pending}
}

// goesDown reports whether a workload other than a Job or CronJob has no ready pod at some moment.
func goesDown(w *simulation.Workload) bool {
	serves := w.Subject.Kind != snapshot.KindJob && w.Subject.Kind != snapshot.KindCronJob
	return serves && w.ReadyBefore > 0 && w.LeastReady == 0
}

// trueFirst sorts true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
