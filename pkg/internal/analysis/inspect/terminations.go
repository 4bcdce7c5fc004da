package inspect

import (
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// TerminationQuery picks the deaths of `why`.
type TerminationQuery struct {
	Pods  snapshot.PodQuery
	Node  string
	Since time.Duration
}

// Chronicle reports whether the query is about a node or a workload, whose deaths are told in order.
func (query TerminationQuery) Chronicle() bool {
	return query.Node != "" || query.Pods.Workload != snapshot.Owner{}
}

func (query TerminationQuery) matches(death *report.Death) bool {
	pod := &snapshot.Pod{Namespace: death.Metadata.Namespace, Name: death.Metadata.Name, Labels: death.Metadata.Labels}
	if death.Workload != nil {
		pod.Owner = snapshot.Owner(*death.Workload)
	}
	return query.Pods.Matches(pod) && (query.Node == "" || query.Node == death.Node)
}

// Terminations lists deaths: in order for a node or a workload, and otherwise the latest first.
func Terminations(snap *snapshot.Snapshot, query TerminationQuery) (*report.DeathList, error) {
	list := &report.DeathList{TypeMeta: report.Type("PodDeathList"), Items: []report.Death{}}
	remembered := false
	for _, death := range termination.Find(snap, query.Pods.Name) {
		if !query.matches(&death) {
			continue
		}
		remembered = true
		if query.Since == 0 || mayBeAfter(&death, snap, snap.TakenAt.Add(-query.Since)) {
			list.Items = append(list.Items, death)
		}
	}
	if !query.Chronicle() {
		slices.Reverse(list.Items)
	}
	list.Context = nodeview.ContextOf(snap, historyGaps(snap, list.Items))
	if query.Node == "" {
		list.Namespace = query.Pods.Namespace
	}
	unread := snap.Failure(snapshot.ReadEvents)
	if snap.History != nil && (unread == nil || unread.Cause == snapshot.PartlyDumped) {
		list.EventsSince = snap.History.Since
	} else {
		list.EventsUnread = true
	}

	addStoreReach(list, snap)
	if selector := query.Pods.Selector; snap.TerminationHistory != nil && selector != nil && !selector.Empty() {
		addNotes(list, message.Caveat("labels-borrowed", "-l misses the pods that are gone; name their workload, as in deploy/NAME"))
	}
	if node := snap.Node(query.Node); node != nil {
		list.Pressures = pressureChanges(node)
	}
	asked := slices.IndexFunc(snap.Pods, query.Pods.Matches)
	if query.Pods.Name != "" && len(list.Items) == 0 && asked >= 0 && isPending(snap.Pods[asked]) {
		pointToFit(list, snap, snap.Pods[asked])
	}

	if query.Pods.Name != "" && !remembered && asked < 0 {
		if err := lookup.AbbreviatesLivingOrDead(snap, query.Pods.Namespace, query.Pods.Name); err != nil {
			return nil, err
		}
	}
	switch {
	case remembered || asked >= 0:
	case query.Pods.Name != "" && snap.TerminationHistory != nil:
		return nil, fmt.Errorf("%s, and %w", notRecalled(list, snap.TerminationHistory), lookup.PodNotFound(snap, query.Pods.Namespace, query.Pods.Name))
	case query.Pods.Name != "" && list.EventsUnread:
		return nil, fmt.Errorf("the events that might remember it could not be read, and %w",
			lookup.PodNotFound(snap, query.Pods.Namespace, query.Pods.Name))
	case query.Pods.Name != "":
		return nil, fmt.Errorf("no event remembers it, and %w%s",
			lookup.PodNotFound(snap, query.Pods.Namespace, query.Pods.Name), ifStoreWouldHelp(snap, "; if it is gone, try --prometheus auto"))
	case query.Pods.Workload != snapshot.Owner{}:
		return nil, lookup.WorkloadNotFound(snap, query.Pods)
	}
	return list, nil
}

// notRecalled speaks only for the time that the store has.
func notRecalled(list *report.DeathList, recall *snapshot.TerminationHistory) string {
	if list.StoreSince.IsZero() {
		return "Prometheus has no samples of the last " + units.Age(recall.To.Sub(recall.From))
	}
	text := "Prometheus has no death of it in the last " + units.Age(recall.To.Sub(list.StoreSince))
	if list.StoreSince.After(recall.From) {
		return text + " (all that it has)"
	}
	return text + " (--since looks further)"
}

func ifStoreWouldHelp(snap *snapshot.Snapshot, hint string) string {
	if snap.Access.Replay || snap.Access.HasPrometheus {
		return ""
	}
	return hint
}

// addStoreReach says what a store has added, or else that one could.
func addStoreReach(list *report.DeathList, snap *snapshot.Snapshot) {
	recall := snap.TerminationHistory
	if recall == nil {
		wantsCulprit := slices.ContainsFunc(list.Items, func(d report.Death) bool { return ranOutOfMemory(&d) })
		hint := ifStoreWouldHelp(snap, "--prometheus auto adds the deaths that the cluster has forgotten, and names who grew")
		if hint != "" && (wantsCulprit || len(list.Items) == 0) {
			addNotes(list, message.Remark("store-would-help", hint))
		}
		return
	}
	list.Since = recall.From
	addNotes(list, coverageGaps(recall)...)
	if len(recall.Covered) == 0 {
		return
	}
	list.StoreSince = slices.MaxFunc([]time.Time{recall.From, recall.Covered[0].From}, time.Time.Compare)
	if !recall.HasPods {
		addNotes(list, message.Caveat("pods-not-stored", "Prometheus lacks kube-state-metrics' kube_pod_info, so it can name no victim"))
	}
	pressed := slices.ContainsFunc(recall.Pressures, func(p snapshot.Pressure) bool { return p.To.After(recall.From) })
	unsignalled := slices.ContainsFunc(list.Items, func(d report.Death) bool { return d.Cause == report.CauseMemoryPressure && d.Signal == "" })
	switch {
	case recall.HasCounter:
	case unsignalled:
		addNotes(list, message.Caveat("signal-not-stored", "the signal is unknown, as Prometheus has no kubelet_evictions"))
	case pressed && !recall.HasReasons && len(recall.Ends) == 0:
		addNotes(list, message.Caveat("evictions-unknown",
			"a node had pressure, but Prometheus has neither kubelet_evictions nor kube_pod_status_reason to show an eviction"))
	}
}

// mayBeAfter keeps a death of unknown time, unless the events reach back that far: it would have left one.
// A container's restart leaves none that tells of a death.
func mayBeAfter(death *report.Death, snap *snapshot.Snapshot, start time.Time) bool {
	if !death.Earliest().Before(start) {
		return true
	}
	if !death.NotAfter.IsZero() {
		return !death.NotAfter.Before(start)
	}
	eventsCover := snap.History != nil && !snap.History.Since.IsZero() && snap.History.Since.Before(start)
	return death.Time.IsZero() && (!eventsCover || death.Restarts > 0)
}

func anyStop(snap *snapshot.Snapshot) bool {
	isStop := func(event snapshot.Event) bool { return event.StopsContainer() }
	return snap.History != nil && slices.ContainsFunc(snap.History.Events, isStop)
}

func historyGaps(snap *snapshot.Snapshot, deaths []report.Death) []report.Note {
	const unseen = "pods that are already deleted cannot be seen, as "
	var gaps message.List
	failure := snap.Failure(snapshot.ReadEvents)
	switch {
	case failure.MissingFromDump():
		gaps.Add(message.Caveat("events-unread", "pods that are already deleted may be missing, as "+message.DumpLacks(failure)))
	case failure != nil:
		gaps.Add(message.Caveat("events-unread", unseen+"events could not be listed: "+failure.Message))
	case snap.History == nil:
		gaps.Add(message.Caveat("events-unread", unseen+"the snapshot has no events"))
	}
	anyOOMKill := slices.ContainsFunc(deaths, func(d report.Death) bool {
		return d.Cause == report.CauseOOMKilled && d.Confidence != report.Certain
	})
	failure = snap.Failure(snapshot.ReadNodeEvents)
	switch {
	case failure == nil:
	case !anyOOMKill && anyStop(snap):
		gaps.Add(message.Caveat("node-events-unread", "a drain cannot be seen without the nodes' events, which are in the default namespace"))
	case !anyOOMKill:
	case failure.MissingFromDump():
		gaps.Add(message.Caveat("node-events-unread", "a node-wide OOM cannot be ruled out, as "+failure.Message))
	case failure.Cause == snapshot.Forbidden:
		gaps.Add(message.Caveat("node-events-unread",
			"a node-wide OOM cannot be ruled out; that needs 'list events' in the default namespace"))
	default:
		gaps.Add(message.Caveat("node-events-unread",
			"a node-wide OOM cannot be ruled out, as the nodes' events could not be listed: "+failure.Message))
	}
	failure = snap.Failure(snapshot.ReadPods)
	switch {
	case failure == nil:
	case failure.MissingFromDump():
		gaps.Add(message.Caveat("pods-not-dumped", "other deaths may be missing, as "+message.DumpLacks(failure)))
	case failure.Cause == snapshot.Forbidden:
		gaps.Add(message.Caveat("pods-forbidden", "the snapshot holds the pods of one namespace at most"))
	default:
		gaps.Add(message.Caveat("pods-failed", "only events tell of deaths, as the pods could not be listed: "+failure.Message))
	}
	return gaps.Report()
}
