package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// mostScenes bounds the deaths whose node is rebuilt, as each takes some fifty queries.
	mostScenes   = 12
	mostCulprits = 3
)

// WorthAScene returns the latest deaths in which a node's memory may have run out, oldest first.
func WorthAScene(list *report.DeathList, recall *snapshot.TerminationHistory) []*report.Death {
	var deaths []*report.Death
	for i := range list.Items {
		death := &list.Items[i]
		covered := slices.ContainsFunc(recall.Covered, func(c snapshot.Interval) bool { return c.Near(death.Time, time.Minute+recall.Resolution) })
		if ranOutOfMemory(death) && death.Node != "" && covered {
			deaths = append(deaths, death)
		}
	}
	slices.SortStableFunc(deaths, func(a, b *report.Death) int { return a.Time.Compare(b.Time) })
	if len(deaths) > mostScenes {
		addNotes(list, message.Caveat("culprits-skipped", fmt.Sprintf(
			"culprits are looked for in the last %d of these deaths only; ask about one pod or node for the others", mostScenes)))
	}
	return deaths[max(len(deaths)-mostScenes, 0):]
}

// ranOutOfMemory allows for an eviction whose resource is unknown.
func ranOutOfMemory(death *report.Death) bool {
	return slices.Contains([]report.Cause{report.CauseMemoryPressure, report.CauseKubeletEviction, report.CauseNodeOOM}, death.Cause)
}

// SceneTime returns when a death's node was last sampled with the victim on it.
func SceneTime(death *report.Death, recall *snapshot.TerminationHistory, leadUp *snapshot.UsageHistory) time.Time {
	// A store's time of death is the end of the step in which the pod first read Failed.
	const stillRunning = 10 * time.Second
	latest := death.Time
	if death.FromStore {
		latest = latest.Add(-stillRunning)
	}
	at := growth.LastWhole(leadUp, snapshot.Ref(death.Metadata.Ref()), latest)
	for _, pod := range possibleVictims(death, recall) {
		if own := growth.LastWhole(leadUp, pod.Ref(), latest); own.Before(at) {
			at = own
		}
	}
	return at
}

// AddScene gives a death its victim's rank and its culprits, from the node as it last was before it.
func AddScene(list *report.DeathList, death *report.Death, recall *snapshot.TerminationHistory, scene *snapshot.Snapshot, leadUp *snapshot.UsageHistory) {
	view := nodeview.Of(scene, nodeview.Options{}).Node(death.Node)
	addNotes(list, slices.DeleteFunc(slices.Clone(view.Notes), isAboutThresholds)...)
	queue := queueAt(death, view, list.Items)
	nameVictim(death, queue, possibleVictims(death, recall))
	addVictim(death, queue)
	if death.Cause == report.CauseKubeletEviction && !view.Focus().TightOrEvicting() {
		return // It may have been the disk.
	}

	growers := growth.Growers(leadUp, growth.Scene{
		Time:     scene.TakenAt,
		Capacity: view.Node.Capacity.Memory,
		Room:     ptr.Deref(view.Focus().Room(), 0),
		PodsOnly: death.Signal == string(eviction.AllocatableMemoryAvailable) || death.Cgroup == report.CgroupPods,
	})
	for _, grower := range growers[:min(len(growers), mostCulprits)] {
		death.Culprits = append(death.Culprits, describeCulprit(grower, scene))
	}
	if len(growers) == 0 {
		addNotes(list, message.Caveat("culprit-unknown", whyNoCulprit(scene)).On(death.Node))
		return
	}
	death.Remedy = advice.BlameRemedy(death)
	death.Command = message.TargetOf(scene).HeadroomCommand("pods", "node/"+death.Node)
	list.Command = cmp.Or(list.Command, death.Command)
}

func whyNoCulprit(scene *snapshot.Snapshot) string {
	if slices.ContainsFunc(scene.Pods, func(pod *snapshot.Pod) bool { return pod.Stored != nil }) {
		return "the samples show nobody growing before a death; a jump between two scrapes leaves no trace"
	}
	return "Prometheus has no samples of its pods from just before a death, so who grew is unknown"
}

// Tightest returns the views of the nodes that are short of memory, as many as are worth a look at their past.
func Tightest(views *nodeview.Views) (tight []*nodeview.View) {
	views = views.WithDefaultWarn()
	for _, node := range views.Snapshot().Nodes {
		if view := views.Node(node.Name); view.Gauge(eviction.Memory).TightOrEvicting() {
			tight = append(tight, view)
		}
	}
	slices.SortStableFunc(tight, func(a, b *nodeview.View) int {
		return units.CompareKnown(a.Gauge(eviction.Memory).Room(), b.Gauge(eviction.Memory).Room())
	})
	return tight[:min(len(tight), mostScenes)]
}

// Growing returns who has been filling a tight node, up to now. A pod that only started is no grower.
func Growing(view *nodeview.View, now *snapshot.Snapshot, leadUp *snapshot.UsageHistory) (culprits []report.Culprit) {
	for _, grower := range growth.Growers(leadUp, growth.Scene{Time: now.TakenAt, Capacity: view.Node.Capacity.Memory}) {
		culprit := describeCulprit(grower, now)
		withinRequest := culprit.RequestBytes != nil && *culprit.UsageBytes <= *culprit.RequestBytes
		if !withinRequest && len(culprits) < mostCulprits {
			culprits = append(culprits, culprit)
		}
	}
	return culprits
}

// isAboutThresholds picks the notes that bear on no rank and no culprit.
func isAboutThresholds(note message.Message) bool {
	return !slices.Contains([]string{"store-containers-summed", "priority-unknown", "pod-unsampled", "pods-not-stored"}, note.ID)
}

func describeCulprit(grower growth.Grower, scene *snapshot.Snapshot) report.Culprit {
	culprit := report.Culprit{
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
	climb := fmt.Sprintf("grew from %s to %s in %s",
		units.Bytes(grower.From.Bytes), units.Bytes(grower.To.Bytes), units.Age(grower.To.Time.Sub(grower.From.Time)))
	switch {
	case grower.Namespace == "" && grower.Name == growth.Rest:
		culprit.Kind = report.DaemonCulprit
		culprit.Evidence = "what the node used outside its pods " + climb
	case grower.Namespace == "":
		culprit.Kind = report.DaemonCulprit
		culprit.Name = path.Base(grower.Name)
		culprit.Evidence = "the cgroup " + grower.Name + " " + climb
	case grower.Series == snapshot.SumOfContainers:
		culprit.Evidence = "its containers " + climb
	default:
		culprit.Evidence = "its working set " + climb
	}
	if place := slices.IndexFunc(scene.Pods, func(pod *snapshot.Pod) bool { return pod.Ref() == grower.Ref }); place >= 0 {
		addSettings(&culprit, scene.Pods[place])
	}
	return culprit
}

func addSettings(culprit *report.Culprit, pod *snapshot.Pod) {
	culprit.Workload = (*report.Workload)(pod.Controller())
	culprit.RequestBytes = new(pod.Reserves("memory"))
	limit := eviction.ImpliedPodLimit(pod)
	if pod.PodLevel != nil {
		limit = cmp.Or(pod.PodLevel.Limits.Memory, limit)
	}
	if limit > 0 {
		culprit.LimitBytes = &limit
	}
}

// Incident returns the time to chart for a node: from before its culprits began to after its last death, or else all that is asked.
func Incident(list *report.DeathList, recall *snapshot.TerminationHistory) snapshot.Interval {
	const leastMargin = 2 * time.Minute
	whole := recall.Interval
	if len(recall.Covered) > 0 && recall.Covered[0].From.After(whole.From) {
		whole.From = recall.Covered[0].From
	}
	var times []time.Time
	for _, death := range list.Items {
		times = append(times, death.Earliest())
		for _, culprit := range death.Culprits {
			times = append(times, culprit.Since)
		}
	}
	times = slices.DeleteFunc(times, time.Time.IsZero)
	if len(times) == 0 {
		return whole
	}
	first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	margin := max(last.Sub(first)/5, leastMargin).Truncate(time.Second)
	if end := last.Add(margin); end.Before(whole.To) {
		whole.To = end
	}
	if start := first.Add(-margin); start.After(whole.From) {
		whole.From = start
	}
	return whole
}

// AddTimeline gives a node's deaths the headroom that it had over time. views are of the node as it is now.
func AddTimeline(list *report.DeathList, views *nodeview.Views, node string, span *snapshot.NodeHistory) {
	levels, gaps := views.HeadroomOverTime(node, span.Steps[node])
	list.Lowest = lowestOf(levels)
	if list.Lowest == nil {
		addNotes(list, message.Caveat("history-unknown", "Prometheus has no usable sample of it in that time").On(node))
		return
	}
	list.Node = node
	list.History = timelineOf(span, levels)
	addNotes(list, gaps...)
}

// StoreUnread says why an answer lacks some or all of what a store would add.
func StoreUnread(list *report.DeathList, cause error) {
	addNotes(list, message.Caveat("store-failed", cause.Error()))
}

// addNotes adds those that the list lacks.
func addNotes(list *report.DeathList, all ...message.Message) {
	var gathered message.List
	gathered.Add(all...)
	addReported(list, gathered.Report())
}

func addReported(list *report.DeathList, all []report.Note) {
	for _, note := range all {
		if !slices.ContainsFunc(list.Notes, func(old report.Note) bool { return old.Message == note.Message }) {
			list.Notes = append(list.Notes, note)
		}
	}
}
