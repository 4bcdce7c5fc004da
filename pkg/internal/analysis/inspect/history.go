package inspect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Past is what a store has on the time that --since asks about. A question has only the parts that it needs.
type Past struct {
	Span   *snapshot.NodeHistory
	Recall *snapshot.TerminationHistory
	Peaks  []snapshot.Peak
	Since  time.Time
	Store  string
}

// addHistory says how close a node came.
func (q *inquiry) addHistory(node *report.Node) {
	past := q.input.Past
	if past == nil || node.NotApplicable != "" {
		return
	}
	name := node.Metadata.Name
	steps := past.Span.Steps[name]
	levels, gaps := q.input.Views.HeadroomOverTime(name, steps)
	q.notes.Add(gaps...)
	node.History = timelineOf(past.Span, levels)
	node.Lowest = lowestOf(levels)
	if node.Lowest == nil {
		q.notes.Add(message.Caveat("history-unknown", "Prometheus has no usable sample of it in that time").On(name))
	} else if hasGaps(steps, levels) {
		q.notes.Add(message.Caveat("history-gaps", "some of that time has no samples, and it may have come closer then").On(name))
	}
	if steps != nil {
		node.Evictions = termination.Evictions(past.Recall, name)
	}
	if steps != nil && node.Evictions == nil {
		q.notes.Add(message.Caveat("evictions-unknown", "Prometheus has neither kubelet_evictions nor kube_pod_status_reason").On(name))
	}
}

func timelineOf(span *snapshot.NodeHistory, levels []nodeview.Level) *report.Timeline {
	line := &report.Timeline{From: span.From, To: span.To, StepSeconds: int64(span.Step.Seconds()), Steps: []report.Step{}}
	for i, level := range levels {
		line.Steps = append(line.Steps, report.Step{End: span.From.Add(time.Duration(i+1) * span.Step), HeadroomBytes: headroomOf(level)})
	}
	return line
}

// headroomOf is the distance to the OOM killer on a node with no threshold.
func headroomOf(level nodeview.Level) *int64 { return cmp.Or(level.Headroom, level.Room) }

func lowestOf(levels []nodeview.Level) *report.Lowest {
	var lowest *report.Lowest
	for _, level := range levels {
		headroom := headroomOf(level)
		if headroom == nil {
			continue
		}
		asLow := lowest != nil && *headroom == lowest.HeadroomBytes && level.Time.Before(lowest.Time)
		if lowest == nil || *headroom < lowest.HeadroomBytes || asLow {
			lowest = &report.Lowest{
				HeadroomBytes:    *headroom,
				HeadroomLowBytes: level.Low,
				Time:             level.Time,
				LimitedBy:        string(level.Signal),
				Basis:            report.Estimated,
			}
		}
	}
	return lowest
}

// hasGaps leaves aside the steps at either end of a node's life, in which it may just not have been scraped yet.
func hasGaps(steps []snapshot.Step, levels []nodeview.Level) bool {
	const settling = 2 * time.Minute
	listed := slices.DeleteFunc(slices.Clone(steps), func(step snapshot.Step) bool { return !step.Listed })
	if len(listed) == 0 {
		return false
	}
	for i, step := range steps {
		inLife := step.End.Sub(listed[0].End) > settling && listed[len(listed)-1].End.Sub(step.End) > settling
		if inLife && levels[i].Room == nil {
			return true
		}
	}
	return false
}

// goneNodes returns a row for each node that only the store has.
func (q *inquiry) goneNodes() []*report.Node {
	if q.input.Past == nil {
		return nil
	}
	var rows []*report.Node
	for _, name := range slices.Sorted(maps.Keys(q.input.Past.Span.Steps)) {
		if q.snap.Node(name) == nil {
			rows = append(rows, q.goneNode(name))
		}
	}
	return rows
}

func (q *inquiry) goneNode(name string) *report.Node {
	row := q.describeNode(q.input.Views.Node(name))
	row.Gone = q.snap.Failure(snapshot.ReadNodes) == nil
	if row.Gone {
		row.Reason = "the Node no longer exists"
	}
	q.addHistory(row)
	return row
}

// lowestFirst puts the unknown first, and then those that evicted, whatever their samples say.
func lowestFirst(a, b *report.Node) int {
	group := func(node *report.Node) int {
		switch {
		case node.NotApplicable != "":
			return 3
		case node.Evictions != nil && *node.Evictions > 0:
			return 1
		case node.Lowest == nil:
			return 0
		}
		return 2
	}
	return cmp.Or(cmp.Compare(group(a), group(b)), units.CompareKnown(lowestRoom(a), lowestRoom(b)), worstFirst(a, b))
}

func lowestRoom(node *report.Node) *int64 {
	if node.Lowest == nil {
		return nil
	}
	return cmp.Or(node.Lowest.HeadroomLowBytes, &node.Lowest.HeadroomBytes)
}

// coverageGaps says what part of the time in question the store has nothing of.
func coverageGaps(recall *snapshot.TerminationHistory) []message.Message {
	const slack = 6 * time.Minute
	if len(recall.Covered) == 0 {
		return []message.Message{message.Caveat("store-empty", "Prometheus has no sample of any node in that time, so nothing is known of it")}
	}
	var all []message.Message
	stamp := func(at time.Time) string { return at.Format(time.RFC3339) }
	if first := recall.Covered[0].From; first.Sub(recall.From) > slack+recall.Resolution {
		all = append(all, message.Caveat("store-too-short", "Prometheus goes back only "+units.Age(recall.To.Sub(first))+
			", to "+stamp(first)+"; what came before is unknown"))
	}
	var gaps []string
	ends := append(slices.Clone(recall.Covered), snapshot.Interval{From: recall.To})
	for i, next := range ends[1:] {
		if last := ends[i].To; next.From.Sub(last) > slack && next.From.After(recall.From) {
			gaps = append(gaps, stamp(last)+" to "+stamp(next.From))
		}
	}
	if gaps != nil {
		all = append(all, message.Caveat("store-gaps", "Prometheus has no samples from "+units.Names(gaps)+"; what happened then is unknown"))
	}
	return all
}

// addPeaks gives each pod the most that it used, which is no less than it uses now.
func (q *inquiry) addPeaks(rows []report.Pod) {
	if q.input.Past == nil {
		return
	}
	peaks := map[snapshot.Ref][]snapshot.Peak{}
	for _, peak := range q.input.Past.Peaks {
		peaks[peak.Ref] = append(peaks[peak.Ref], peak)
	}
	pods := map[snapshot.Ref]*snapshot.Pod{}
	for _, pod := range q.snap.Pods {
		pods[pod.Ref()] = pod
	}
	for i := range rows {
		row := &rows[i]
		pod := pods[snapshot.Ref(row.Metadata.Ref())]
		for _, peak := range peaks[pod.Ref()] {
			if peak.UID == "" || peak.UID == pod.UID || pod.Static {
				q.setPeak(row, peak)
			}
		}
		if row.PeakBytes == nil && row.UsageBytes != nil {
			q.notes.Add(message.Caveat("peak-unknown", "Prometheus has no sample of some pods, such as "+pod.Key()).On(pod.Node))
		}
	}
}

func (q *inquiry) setPeak(row *report.Pod, peak snapshot.Peak) {
	row.PeakBytes = new(max(peak.Bytes, ptr.Deref(row.PeakBytes, 0), ptr.Deref(row.UsageBytes, 0)))
	row.PeakBasis = report.Measured
	if peak.Series != snapshot.OwnCgroup {
		row.PeakBasis = report.Estimated
		q.notes.Add(message.Caveat("peak-summed", "Prometheus lacks the pods' own cgroups, so ~ marks a peak of their containers' sum"))
	}
}

// fellBelow takes an eviction for proof, whatever the samples say.
func fellBelow(node *report.Node, least int64) bool {
	return node.Lowest == nil || *lowestRoom(node) < least || ptr.Deref(node.Evictions, 0) > 0
}
