package incident

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/cause"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// MostExamined bounds the terminations and nodes whose past is read from Prometheus, because each takes about a hundred queries.
const MostExamined = 12

// mayBeAboutMemory includes an eviction whose resource is unknown.
func mayBeAboutMemory(t *termination.Termination) bool {
	return slices.Contains([]report.Cause{report.CauseMemoryPressure, report.CauseKubeletEviction, report.CauseNodeOOM}, t.Cause)
}

// WorthExamining returns the latest terminations for which Prometheus may show what used up the node's memory, oldest first.
func (in *Incident) WorthExamining() (all []*termination.Termination) {
	history := in.snap.TerminationHistory
	for i := range in.Terminations {
		t := &in.Terminations[i]
		isCovered := slices.ContainsFunc(history.Covered, func(c snapshot.Interval) bool { return c.Near(t.DecidedAt(), time.Minute+history.Resolution) })
		if mayBeAboutMemory(t) && t.Node != "" && !t.Time.IsZero() && isCovered {
			all = append(all, t)
		}
	}
	slices.SortStableFunc(all, func(a, b *termination.Termination) int { return a.DecidedAt().Compare(b.DecidedAt()) })
	if len(all) > MostExamined {
		in.Note(message.WhyCausesSkipped(MostExamined))
	}
	return all[max(len(all)-MostExamined, 0):]
}

// LastSampleTime returns when a termination's node was last sampled with the pod still running on it.
func (in *Incident) LastSampleTime(t *termination.Termination, curves []snapshot.Curve) time.Time {
	// Prometheus dates a termination at the end of the step in which the pod was first seen as Failed.
	const stillRunning = 10 * time.Second
	at := t.DecidedAt()
	if t.FromStore {
		at = at.Add(-stillRunning)
	}
	pods := []snapshot.Ref{t.Pod()}
	for _, pod := range in.possiblyEvicted(t) {
		pods = append(pods, pod.Ref())
	}
	latest := at
	for i := range curves {
		if curve := &curves[i]; curve.Pod != "" && curve.Container == "" && slices.Contains(pods, curve.Ref()) {
			at = slices.MinFunc([]time.Time{at, lastSampleBeforeKill(curve, latest)}, time.Time.Compare)
		}
	}
	return at
}

// lastSampleBeforeKill returns the time of a pod's last sample before a kill, or the time of the kill if there is no such sample.
// It skips a sample that was taken while the pod's cgroup was being emptied.
func lastSampleBeforeKill(curve *snapshot.Curve, killed time.Time) time.Time {
	const longestStop = 5 * 60
	at, usage := killed, int64(0)
	for i, span := range curve.Spans {
		isRunning := span.Low >= usage/2 || span.Low > curve.Spans[i-1].High
		if span.To <= killed.Unix() && killed.Unix()-span.To <= longestStop && isRunning {
			at, usage = time.Unix(span.To, 0).UTC(), span.Low
		}
	}
	return at
}

// Suspects returns the workloads that the curves point to as causes of a termination. Their pods on other nodes may show that their usage
// was normal after all.
func (in *Incident) Suspects(t *termination.Termination, before *snapshot.Snapshot, curves []snapshot.Curve) (workloads []snapshot.Subject) {
	for _, excess := range growth.New(before, curves, cause.KillsIn(in.Terminations)).Explain(shortageAt(t, before)).Causes {
		// A DaemonSet's pod has its own past on this node, and there may be thousands of others.
		if excess.Curve.Pod != "" && excess.Workload.Kind != snapshot.KindDaemonSet {
			workloads = append(workloads, excess.Workload)
		}
	}
	return workloads
}

// shortageAt returns the shortage that caused a termination, as of a snapshot of the node just before it.
func shortageAt(t *termination.Termination, before *snapshot.Snapshot) growth.Shortage {
	view := nodeview.Of(before, nodeview.Options{}).Node(t.Node)
	shortage := cause.ShortageOf(t, view.Node)
	shortage.Time, shortage.Room = before.TakenAt, ptr.Deref(view.Focus().Room(), 0)
	return shortage
}

// Examine explains a termination from the usage on its node, and from a snapshot of the node just before it.
func (in *Incident) Examine(t *termination.Termination, before *snapshot.Snapshot, curves []snapshot.Curve) {
	view := nodeview.Of(before, nodeview.Options{}).Node(t.Node)
	in.Note(slices.DeleteFunc(slices.Clone(view.Notes), func(note message.Message) bool { return !affectsRanks(note) })...)
	in.addUsage(t, view)
	if t.Cause == report.CauseKubeletEviction && !view.Focus().TightOrEvicting() {
		return // The eviction may have been for the disk.
	}

	t.Explanation = cause.FromSamples(growth.New(before, curves, cause.KillsIn(in.Terminations)), before, shortageAt(t, before))
	switch {
	case t.IsExplained():
		in.orderCommands[t] = message.TargetOf(before).HeadroomCommand("pods", "node/"+t.Node)
		in.firstOrderCommand = cmp.Or(in.firstOrderCommand, in.orderCommands[t])
	case slices.ContainsFunc(before.Pods, func(pod *snapshot.Pod) bool { return pod.Prometheus != nil }):
		in.Note(message.WhyNoGrowthSeen().On(t.Node))
	default:
		in.Note(message.WhyNoPodSamples().On(t.Node))
	}
}

// affectsRanks picks the notes on a past node that also apply to ranks and probable causes.
func affectsRanks(note message.Message) bool {
	return slices.Contains([]string{"store-containers-summed", "priority-unknown", "pod-unsampled", "pods-not-stored"}, note.ID)
}

// FullestNodes returns the nodes that are most worth examining, least memory headroom first.
func FullestNodes(views *nodeview.Views) (fullest []*nodeview.View) {
	views = views.WithDefaultWarn()
	for _, node := range views.Snapshot().Nodes {
		if view := views.Node(node.Name); view.Gauge(eviction.Memory).Known() {
			fullest = append(fullest, view)
		}
	}
	isTight := func(view *nodeview.View) int {
		if view.Gauge(eviction.Memory).TightOrEvicting() {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(fullest, func(a, b *nodeview.View) int {
		return cmp.Or(cmp.Compare(isTight(b), isTight(a)), units.CompareKnown(a.Gauge(eviction.Memory).Room(), b.Gauge(eviction.Memory).Room()))
	})
	return fullest[:min(len(fullest), MostExamined)]
}
