package inspect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Past is what Prometheus holds of the time that --since asks about. A question has only the parts that it needs.
type Past struct {
	Nodes        *snapshot.NodeHistory
	Terminations *snapshot.TerminationHistory
	Peaks        []snapshot.Peak
	Since        time.Time
	// Server names the Prometheus that answered.
	Server string
}

// addHistory adds a node's lowest headroom and its evictions. It records a gap if the node's history is incomplete.
func (q *inquiry) addHistory(node *report.Node) {
	past := q.input.Past
	if past == nil || node.NotApplicable != "" {
		return
	}
	name := node.Metadata.Name
	steps := past.Nodes.Steps[name]
	levels, gaps := q.input.Views.HeadroomOverTime(name, steps)
	q.notes.Add(gaps...)
	node.History = Timeline(past.Nodes, levels)
	node.Lowest = Lowest(levels)
	if node.Lowest == nil {
		q.notes.Add(message.NodeHistoryUnknown().On(name))
	} else if hasGaps(steps, levels) {
		q.notes.Add(message.NodeHistoryHasGaps().On(name))
	}
	if steps != nil {
		node.Evictions = termination.Evictions(past.Terminations, name)
	}
	if steps != nil && node.Evictions == nil {
		q.notes.Add(message.EvictionsUnknown().On(name))
	}
	if reason := past.whyIncomplete(steps, levels); !node.Gone && !reason.IsZero() {
		q.gaps.Add(coverage.Gap{Input: coverage.History, Coverage: snapshot.Partial, Node: name, Reason: reason})
	}
}

// whyIncomplete says which time is covered, if Prometheus starts too late or has a long gap in the life of a node that still exists.
func (p *Past) whyIncomplete(steps []snapshot.Step, levels []nodeview.Level) message.Message {
	joined := slices.IndexFunc(steps, func(step snapshot.Step) bool { return step.Listed })
	covered, lastEnd, isBroken := []snapshot.Interval(nil), time.Time{}, false
	for i, step := range steps {
		if levels[i].Room == nil {
			continue
		}
		from := step.End.Add(-p.Nodes.Step)
		if covered == nil || from.Sub(lastEnd) > coverage.LongestGap {
			isBroken = covered != nil || joined >= 0 && from.Sub(steps[joined].End) > coverage.LongestGap
			covered = append(covered, snapshot.Interval{From: from})
		}
		lastEnd = step.End
		covered[len(covered)-1].To = lastEnd
	}
	if covered == nil {
		return message.NodeHistoryUnknown()
	}
	// A gap in all of Prometheus shows even where it is shorter than one step of the node's history.
	inLife := func(gap snapshot.Interval) bool { return gap.To.Sub(covered[0].From) > coverage.LongestGap }
	switch all := p.Terminations; {
	case len(all.Covered) > 0 && (coverage.StartsLate(all, coverage.LongestGap) || slices.ContainsFunc(coverage.HistoryGaps(all, coverage.LongestGap), inLife)):
		return message.HistoryCovers(all.Covered, all.From, all.To)
	case isBroken || p.Nodes.To.Sub(lastEnd) > coverage.LongestGap:
		return message.HistoryCovers(covered, p.Nodes.From, p.Nodes.To)
	}
	return message.Message{}
}

// Timeline returns a node's headroom at each step of its history.
func Timeline(span *snapshot.NodeHistory, levels []nodeview.Level) *report.Timeline {
	line := &report.Timeline{From: span.From, To: span.To, StepSeconds: int64(span.Step.Seconds()), Steps: []report.Step{}}
	for i, level := range levels {
		line.Steps = append(line.Steps, report.Step{End: span.From.Add(time.Duration(i+1) * span.Step), HeadroomBytes: headroomOf(level)})
	}
	return line
}

// headroomOf is the distance to the OOM killer on a node with no threshold.
func headroomOf(level nodeview.Level) *int64 { return cmp.Or(level.Headroom, level.Room) }

// Lowest returns the least headroom among the levels, or nil.
func Lowest(levels []nodeview.Level) *report.Lowest {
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
	for _, name := range slices.Sorted(maps.Keys(q.input.Past.Nodes.Steps)) {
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
		row.Reason = message.NodeIsGone().Text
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
			if isPeakOf(peak, pod) {
				q.setPeak(row, peak)
			}
		}
		if row.PeakBytes == nil && row.UsageBytes != nil {
			q.notes.Add(message.PeakUnknown(ref(pod)).On(pod.Node))
		}
	}
}

// isPeakOf tells a pod from an earlier pod of the same name, where the series has a UID.
func isPeakOf(peak snapshot.Peak, pod *snapshot.Pod) bool {
	return peak.Ref == pod.Ref() && (peak.UID == "" || peak.UID == pod.UID || pod.Static)
}

func (q *inquiry) setPeak(row *report.Pod, peak snapshot.Peak) {
	row.PeakBytes = new(max(peak.Bytes, ptr.Deref(row.PeakBytes, 0), ptr.Deref(row.UsageBytes, 0)))
	row.PeakBasis = report.Measured
	if peak.Series != snapshot.OwnCgroup {
		row.PeakBasis = report.Estimated
		q.notes.Add(message.PeakSummed())
	}
}
