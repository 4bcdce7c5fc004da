package incident

import (
	"cmp"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// MostExamined bounds the terminations and nodes whose past is read from Prometheus, because each takes about fifty queries.
	MostExamined = 12
	mostCauses   = 3
)

// mayBeAboutMemory includes an eviction whose resource is unknown.
func mayBeAboutMemory(t *termination.Termination) bool {
	return slices.Contains([]report.Cause{report.CauseMemoryPressure, report.CauseKubeletEviction, report.CauseNodeOOM}, t.Cause)
}

// WorthExamining returns the latest terminations for which Prometheus may show what used up the node's memory, oldest first.
func (in *Incident) WorthExamining() (all []*termination.Termination) {
	history := in.snap.TerminationHistory
	for i := range in.Terminations {
		t := &in.Terminations[i]
		isCovered := slices.ContainsFunc(history.Covered, func(c snapshot.Interval) bool { return c.Near(t.Time, time.Minute+history.Resolution) })
		if mayBeAboutMemory(t) && t.Node != "" && isCovered {
			all = append(all, t)
		}
	}
	slices.SortStableFunc(all, func(a, b *termination.Termination) int { return a.Time.Compare(b.Time) })
	if len(all) > MostExamined {
		in.Note(message.WhyCausesSkipped(MostExamined))
	}
	return all[max(len(all)-MostExamined, 0):]
}

// LastSampleTime returns when a termination's node was last sampled with the pod still running on it.
func (in *Incident) LastSampleTime(t *termination.Termination, usage *snapshot.UsageHistory) time.Time {
	// Prometheus dates a termination at the end of the step in which the pod was first seen as Failed.
	const stillRunning = 10 * time.Second
	latest := t.Time
	if t.FromStore {
		latest = latest.Add(-stillRunning)
	}
	at := growth.LastSampleBeforeKill(usage, snapshot.Ref(t.Metadata.Ref()), latest)
	for _, pod := range in.possiblyEvicted(t) {
		if own := growth.LastSampleBeforeKill(usage, pod.Ref(), latest); own.Before(at) {
			at = own
		}
	}
	return at
}

// Examine gives a termination its pod's rank and its probable causes, from a snapshot of the node just before it.
func (in *Incident) Examine(t *termination.Termination, before *snapshot.Snapshot, usage *snapshot.UsageHistory) {
	view := nodeview.Of(before, nodeview.Options{}).Node(t.Node)
	in.Note(slices.DeleteFunc(slices.Clone(view.Notes), func(note message.Message) bool { return !affectsRanks(note) })...)
	in.addRank(t, view)
	if t.Cause == report.CauseKubeletEviction && !view.Focus().TightOrEvicting() {
		return // The eviction may have been for the disk.
	}

	growers := growth.Growers(usage, growth.NodeState{
		Time:     before.TakenAt,
		Capacity: view.Node.Capacity.Memory,
		Room:     ptr.Deref(view.Focus().Room(), 0),
		PodsOnly: t.Signal == string(eviction.AllocatableMemoryAvailable) || t.Cgroup == report.CgroupPods,
	})
	for _, grower := range growers[:min(len(growers), mostCauses)] {
		t.Culprits = append(t.Culprits, culpritOf(grower, before))
	}
	switch {
	case len(growers) > 0:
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

// TightestNodes returns the nodes that are short of memory now and are worth examining, least headroom first.
func TightestNodes(views *nodeview.Views) (tight []*nodeview.View) {
	views = views.WithDefaultWarn()
	for _, node := range views.Snapshot().Nodes {
		if view := views.Node(node.Name); view.Gauge(eviction.Memory).TightOrEvicting() {
			tight = append(tight, view)
		}
	}
	slices.SortStableFunc(tight, func(a, b *nodeview.View) int {
		return units.CompareKnown(a.Gauge(eviction.Memory).Room(), b.Gauge(eviction.Memory).Room())
	})
	return tight[:min(len(tight), MostExamined)]
}

// Filling returns the pods and daemons that have been filling a tight node until now. It leaves out pods that are within their request.
func Filling(view *nodeview.View, now *snapshot.Snapshot, usage *snapshot.UsageHistory) (culprits []termination.ProbableCause) {
	for _, grower := range growth.Growers(usage, growth.NodeState{Time: now.TakenAt, Capacity: view.Node.Capacity.Memory}) {
		culprit := culpritOf(grower, now)
		withinRequest := culprit.RequestBytes != nil && *culprit.UsageBytes <= *culprit.RequestBytes
		if !withinRequest && len(culprits) < mostCauses {
			culprits = append(culprits, culprit)
		}
	}
	return culprits
}

func culpritOf(grower growth.Grower, snap *snapshot.Snapshot) termination.ProbableCause {
	culprit := termination.ProbableCause{
		Kind:       report.PodCulprit,
		Namespace:  grower.Namespace,
		Name:       grower.Name,
		GrewBytes:  new(grower.Grew()),
		Since:      grower.From.Time,
		UsageBytes: new(grower.To.Bytes),
		Basis:      report.Estimated,
	}
	if grower.Series == snapshot.OwnCgroup {
		culprit.Basis = report.Measured
	}
	from, to, took := grower.From.Bytes, grower.To.Bytes, grower.To.Time.Sub(grower.From.Time)
	switch {
	case grower.Namespace == "" && grower.Name == growth.OtherSystemUsage:
		culprit.Kind = report.DaemonCulprit
		culprit.Evidence = message.GrewOutsidePods(from, to, took)
	case grower.Namespace == "":
		culprit.Kind = report.DaemonCulprit
		culprit.Name = path.Base(grower.Name)
		culprit.Evidence = message.GrewInCgroup(grower.Name, from, to, took)
	case grower.Series == snapshot.SumOfContainers:
		culprit.Evidence = message.GrewInContainers(from, to, took)
	default:
		culprit.Evidence = message.GrewInPod(from, to, took)
	}
	if i := slices.IndexFunc(snap.Pods, func(pod *snapshot.Pod) bool { return pod.Ref() == grower.Ref }); i >= 0 {
		addResources(&culprit, snap.Pods[i])
	}
	return culprit
}

func addResources(culprit *termination.ProbableCause, pod *snapshot.Pod) {
	culprit.Workload = (*report.Workload)(pod.Controller())
	culprit.RequestBytes = new(pod.Reserves(corev1.ResourceMemory))
	limit := eviction.ImpliedPodLimit(pod)
	if pod.PodLevel != nil {
		limit = cmp.Or(pod.PodLevel.Limits.Memory, limit)
	}
	if limit > 0 {
		culprit.LimitBytes = &limit
	}
}
