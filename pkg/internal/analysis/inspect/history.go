package inspect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// History is the history from Prometheus for the period of --since. Only the fields that the query needs are set.
type History struct {
	Nodes        *snapshot.NodeHistory
	Terminations *snapshot.TerminationHistory
	Peaks        []snapshot.Peak
	Since        time.Time
	// Server names the Prometheus that answered.
	Server string
}

// addHistory adds a node's lowest headroom and its evictions. It records a gap if the node's history is incomplete.
func (b *builder) addHistory(node *report.Node) {
	past := b.input.Past
	if past == nil || node.NotApplicable != "" {
		return
	}
	name := node.Metadata.Name
	steps := past.Nodes.Steps[name]
	levels, gaps := b.input.Views.HeadroomOverTime(name, steps)
	b.notes.Add(gaps...)
	node.History = Timeline(past.Nodes, levels)
	node.Lowest = Lowest(levels)
	if node.Lowest == nil {
		b.notes.Add(message.NodeHistoryUnknown().On(name))
	} else if hasGaps(steps, levels) {
		b.notes.Add(message.NodeHistoryHasGaps().On(name))
	}
	if steps != nil {
		node.Evictions = termination.Evictions(past.Terminations, name)
	}
	if steps != nil && node.Evictions == nil {
		b.notes.Add(message.EvictionsUnknown().On(name))
	}
	reason := past.whyIncomplete(steps, levels)
	if reason.IsZero() && past.mayHideEvictions(node) {
		reason = message.EvictionsUnknown()
	}
	if !node.Gone && !reason.IsZero() {
		b.gaps.Add(coverage.Gap{Input: coverage.History, Coverage: snapshot.Partial, Node: name, Reason: reason})
	}
}

// mayHideEvictions reports whether a node was under pressure at a time when its evictions cannot be counted.
func (p *History) mayHideEvictions(node *report.Node) bool {
	isOnNode := func(pressure snapshot.Pressure) bool { return pressure.Node == node.Metadata.Name }
	return node.Evictions == nil && slices.ContainsFunc(p.Terminations.Pressures, isOnNode)
}

// whyIncomplete returns a message with the time ranges that have data, if the history starts too late or has a long gap after the node
// joined. It returns a zero message if the history is complete.
func (p *History) whyIncomplete(steps []snapshot.Step, levels []nodeview.HeadroomAtStep) message.Message {
	joined := slices.IndexFunc(steps, func(step snapshot.Step) bool { return step.Listed })
	covered, lastEnd, hasLongGap := []snapshot.Interval(nil), time.Time{}, false
	for i, step := range steps {
		if levels[i].Room == nil {
			continue
		}
		from := step.End.Add(-p.Nodes.Step)
		if covered == nil || from.Sub(lastEnd) > coverage.LongestGap {
			hasLongGap = covered != nil || joined >= 0 && from.Sub(steps[joined].End) > coverage.LongestGap
			covered = append(covered, snapshot.Interval{From: from})
		}
		lastEnd = step.End
		covered[len(covered)-1].To = lastEnd
	}
	if covered == nil {
		return message.NodeHistoryUnknown()
	}
	// A gap in all of Prometheus' data counts even if it is shorter than one step of the node's history.
	whileNodeExisted := func(gap snapshot.Interval) bool { return gap.To.Sub(covered[0].From) > coverage.LongestGap }
	switch all := p.Terminations; {
	case len(all.Covered) > 0 && (coverage.StartsLate(all, coverage.LongestGap) || slices.ContainsFunc(coverage.HistoryGaps(all, coverage.LongestGap), whileNodeExisted)):
		return message.HistoryCovers(all.Covered, all.From, all.To)
	case hasLongGap || p.Nodes.To.Sub(lastEnd) > coverage.LongestGap:
		return message.HistoryCovers(covered, p.Nodes.From, p.Nodes.To)
	}
	return message.Message{}
}

// Timeline returns a node's headroom at each step of its history.
func Timeline(span *snapshot.NodeHistory, levels []nodeview.HeadroomAtStep) *report.Timeline {
	line := &report.Timeline{From: span.From, To: span.To, StepSeconds: int64(span.Step.Seconds()), Steps: []report.Step{}}
	for i, level := range levels {
		line.Steps = append(line.Steps, report.Step{End: span.From.Add(time.Duration(i+1) * span.Step), HeadroomBytes: headroomOf(level)})
	}
	return line
}

// headroomOf returns the headroom or, on a node with no threshold, the distance to the OOM killer.
func headroomOf(level nodeview.HeadroomAtStep) *int64 { return cmp.Or(level.Headroom, level.Room) }

// Lowest returns the least headroom among the levels, or nil.
func Lowest(levels []nodeview.HeadroomAtStep) *report.Lowest {
	var lowest *report.Lowest
	for _, level := range levels {
		headroom := headroomOf(level)
		if headroom == nil {
			continue
		}
		isEarlierTie := lowest != nil && *headroom == lowest.HeadroomBytes && level.Time.Before(lowest.Time)
		if lowest == nil || *headroom < lowest.HeadroomBytes || isEarlierTie {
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

// hasGaps reports whether a step has no headroom while the node existed. It ignores the node's first and last two minutes, in which
// Prometheus may not have scraped the node.
func hasGaps(steps []snapshot.Step, levels []nodeview.HeadroomAtStep) bool {
	const margin = 2 * time.Minute
	listed := slices.DeleteFunc(slices.Clone(steps), func(step snapshot.Step) bool { return !step.Listed })
	if len(listed) == 0 {
		return false
	}
	for i, step := range steps {
		whileNodeExisted := step.End.Sub(listed[0].End) > margin && listed[len(listed)-1].End.Sub(step.End) > margin
		if whileNodeExisted && levels[i].Room == nil {
			return true
		}
	}
	return false
}

// deletedNodes returns a row for each node that is in the history but not in the snapshot.
func (b *builder) deletedNodes() []*report.Node {
	if b.input.Past == nil {
		return nil
	}
	var rows []*report.Node
	for _, name := range slices.Sorted(maps.Keys(b.input.Past.Nodes.Steps)) {
		if b.snap.Node(name) == nil {
			rows = append(rows, b.deletedNode(name))
		}
	}
	return rows
}

func (b *builder) deletedNode(name string) *report.Node {
	row := b.describeNode(b.input.Views.Node(name))
	row.Gone = b.snap.Failure(snapshot.ReadNodes) == nil
	if row.Gone {
		reason := message.NodeIsGone()
		row.Reason, row.ReasonID = reason.Text, reason.ID
	}
	b.addHistory(row)
	return row
}

// lowestFirst orders nodes by their history: first unknown history, then nodes that evicted pods, then the lowest headroom.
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
	return cmp.Or(cmp.Compare(group(a), group(b)), units.CompareKnown(lowestHeadroom(a), lowestHeadroom(b)), worstFirst(a, b))
}

func lowestHeadroom(node *report.Node) *int64 {
	if node.Lowest == nil {
		return nil
	}
	return cmp.Or(node.Lowest.HeadroomLowBytes, &node.Lowest.HeadroomBytes)
}

// addPeaks sets each pod's peak usage. The peak is never lower than the current usage.
func (b *builder) addPeaks(rows []report.Pod) {
	if b.input.Past == nil {
		return
	}
	peaks := map[snapshot.Ref][]snapshot.Peak{}
	for _, peak := range b.input.Past.Peaks {
		peaks[peak.Ref] = append(peaks[peak.Ref], peak)
	}
	pods := map[snapshot.Ref]*snapshot.Pod{}
	for _, pod := range b.snap.Pods {
		pods[pod.Ref()] = pod
	}
	for i := range rows {
		row := &rows[i]
		pod := pods[snapshot.Ref(row.Metadata.Ref())]
		for _, peak := range peaks[pod.Ref()] {
			if isPeakOf(peak, pod) {
				b.setPeak(row, peak)
			}
		}
		if row.PeakBytes == nil && row.UsageBytes != nil {
			b.notes.Add(message.PeakUnknown(ref(pod)).On(pod.Node))
		}
	}
}

// isPeakOf reports whether a peak belongs to a pod. If the series has a UID, an earlier pod with the same name does not match. A static
// pod matches by name only.
func isPeakOf(peak snapshot.Peak, pod *snapshot.Pod) bool {
	return peak.Ref == pod.Ref() && (peak.UID == "" || peak.UID == pod.UID || pod.Static)
}

func (b *builder) setPeak(row *report.Pod, peak snapshot.Peak) {
	row.PeakBytes = new(max(peak.Bytes, ptr.Deref(row.PeakBytes, 0), ptr.Deref(row.UsageBytes, 0)))
	row.PeakBasis = report.Measured
	if peak.Series != snapshot.OwnCgroup {
		row.PeakBasis = report.Estimated
		b.notes.Add(message.PeakSummed())
	}
}
