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

// inquiry is one what-if being answered.
type inquiry struct {
	snap  *snapshot.Snapshot
	notes *message.List
	today *measurements
	// gaps lists what was not read or is not modelled, and might have changed the answer.
	gaps coverage.Record
}

func newInquiry(views *nodeview.Views) (*inquiry, error) {
	snap := views.Snapshot()
	if err := requireObjects(snap); err != nil {
		return nil, err
	}
	list := &message.List{}
	q := &inquiry{snap: snap, notes: list, today: newMeasurements(views, list)}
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
		return errors.New("a what-if needs every node and pod, and they could not be listed; " +
			"that needs 'list' on both, in all namespaces")
	}
	return fmt.Errorf("a what-if needs every node and pod, and %w", lookup.Unlisted(failure))
}

// leaveUndecided records a gap that keeps every level of --fail-on from passing.
func (q *inquiry) leaveUndecided(reason string) {
	q.gaps.Add(gapIn(coverage.Simulation, message.Message{Text: reason}))
}

// gapIn returns a gap that blocks the checks that need the input. It is partial whatever its cause, even a missing
// permission, because what the simulation did not see may hold anything.
func gapIn(input coverage.Input, reason message.Message) coverage.Gap {
	return coverage.Gap{Input: input, Coverage: snapshot.Partial, Reason: reason}
}

// autoscaler names what may add nodes to the cluster, or returns "".
func (q *inquiry) autoscaler() string {
	for _, node := range q.snap.Nodes {
		if name := node.Autoscaler(); name != "" {
			return name
		}
	}
	return ""
}

func (q *inquiry) context() report.Context {
	return nodeview.ContextOf(q.snap, q.notes.Report())
}

func about(subject snapshot.Subject) string { return subject.Kind + " " + subject.Name }

func fullName(subject snapshot.Subject) string {
	return subject.Kind + " " + subject.Namespace + "/" + subject.Name
}

func refOf(p *simulation.Pod) report.Ref { return report.Ref(p.Spec.Ref()) }

func readinessOf(w *simulation.Workload) *report.Readiness {
	return &report.Readiness{ReadyBefore: w.ReadyBefore, LeastReady: w.LeastReady, Ready: w.Ready, Pending: w.Pending}
}

// goesDown reports whether a workload that serves is left with no ready pod, for a while or for good.
func goesDown(w *simulation.Workload) bool {
	serves := w.Subject.Kind != snapshot.KindJob && w.Subject.Kind != snapshot.KindCronJob
	return serves && w.ReadyBefore > 0 && w.LeastReady == 0
}

// trueFirst is a comparison for sorting.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
