package render

import (
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// termination explains one termination in detail. now is zero if the termination comes from pasted text.
func (p *page) termination(d *report.Death, now time.Time) {
	p.say(bold, terminationHeadline(d)+".")
	p.field("When", whenAndWhere(d, now))
	p.field("Ended", endOfEviction(d))
	if decisionTime(d).IsZero() || d.PodUID != "" {
		p.field("Where", terminationPlace(d))
	}
	p.field("Node", nodeAtTermination(d))
	p.field("Pod", podAtTermination(d))
	label := "Culprit"
	for _, cause := range d.Culprits {
		p.field(label, describeCause(cause))
		label = "and"
	}
	p.field("Trigger", describeTrigger(d))
	p.field("Note", d.Correction)
	p.field("Verdict", string(d.Cause)+" ("+string(d.Confidence)+"): "+d.Evidence)
	p.field("Fix", d.Remedy)
	p.remedyCommands(d.Changes)
	if d.Command != "" {
		p.labelledCommand("Next", d.Command)
	}
	needsOriginalMessage := d.Cause == report.CauseRefused || d.Cause == report.CauseUnknown && d.Container == ""
	if p.wide || needsOriginalMessage {
		p.field("Message", d.Message)
	}
}

func terminationHeadline(d *report.Death) string {
	switch {
	case d.Metadata.Name != "":
		return podName(d) + " " + fate(d)
	case d.Workload != nil:
		return "A pod of " + d.Workload.Kind + " " + d.Workload.Name + " " + fate(d)
	case d.Process != "":
		return "Process " + d.Process + " was " + oomKill(d)
	}
	return "The pod " + fate(d)
}

// podName returns "namespace/name", or only the name if pasted text did not give the namespace.
func podName(d *report.Death) string {
	if d.Metadata.Namespace == "" {
		return d.Metadata.Name
	}
	return d.Metadata.Ref().String()
}

func whenAndWhere(d *report.Death, now time.Time) string {
	at := decisionTime(d)
	switch {
	case !at.IsZero():
	case d.PastedTime != "":
		return d.PastedTime
	case !d.NotAfter.IsZero():
		return "before " + d.NotAfter.Format(time.RFC3339) + ", when it started again"
	case !d.NotBefore.IsZero():
		return "unknown, but not before " + d.NotBefore.Format(time.RFC3339)
	default:
		return ""
	}
	text := "at " + at.Format(time.RFC3339)
	if d.DecidedAtBasis == report.Estimated {
		text = "shortly before " + at.Format(time.RFC3339)
	}
	if !now.IsZero() {
		text = units.Age(now.Sub(at)) + " ago, " + text
	}
	if d.Node != "" && d.PodUID == "" {
		text += ", on " + d.Node
	}
	return text
}

// decisionTime returns when the kubelet decided to evict or, if that is unknown or does not apply, the time of the termination.
func decisionTime(d *report.Death) time.Time {
	if d.DecidedAt.IsZero() {
		return d.Time
	}
	return d.DecidedAt
}

// stopDuration returns the time from the kubelet's decision to the end of the pod, or zero if either is unknown.
func stopDuration(d *report.Death) time.Duration {
	if d.DecidedAt.IsZero() || d.EndedAt.IsZero() {
		return 0
	}
	return d.EndedAt.Sub(d.DecidedAt)
}

func endOfEviction(d *report.Death) string {
	if stopDuration(d) < time.Second {
		return ""
	}
	took := approx(units.Age(stopDuration(d)), d.DecidedAtBasis)
	return "at " + d.EndedAt.Format(time.RFC3339) + ", " + took + " after the kubelet decided to evict the pod"
}

func terminationPlace(d *report.Death) string {
	var places []string
	if d.Node != "" {
		places = append(places, "on "+d.Node)
	}
	if d.PodUID != "" {
		places = append(places, "in the pod with UID "+d.PodUID)
	}
	return strings.Join(places, ", ")
}

func nodeAtTermination(d *report.Death) string {
	var facts []string
	switch {
	case d.ThresholdBytes != nil:
		facts = append(facts, size(d.AvailableBytes)+" was available, against a threshold of "+size(d.ThresholdBytes))
	case d.Threshold != nil:
		facts = append(facts, count(d.Available)+" "+d.Resource+" were available, against a threshold of "+count(d.Threshold))
	case d.AvailableBytes != nil:
		facts = append(facts, "other pods' requests left "+size(d.AvailableBytes))
	case d.Available != nil:
		facts = append(facts, "other pods' requests left "+countOf(d.Resource, d.Available))
	}
	if d.Signal != "" {
		facts = append(facts, "the signal was "+d.Signal)
	}
	return strings.Join(facts, "; ")
}

func podAtTermination(d *report.Death) string {
	var facts []string
	for _, value := range []term{{usedPrefix(d), d.UsageBytes}, {"requested ", d.RequestBytes}, {"had a limit of ", d.LimitBytes}} {
		if value.bytes != nil {
			facts = append(facts, value.label+size(value.bytes))
		}
	}
	if d.Request != nil {
		facts = append(facts, "requested "+countOf(d.Resource, d.Request))
	}
	if d.Rank > 0 {
		facts = append(facts, "was "+likely(units.Ordinal(d.Rank), d.RankBasis)+" in the eviction order")
	}
	switch {
	case d.Restarts > 0:
		facts = append(facts, "has had "+units.Count(int(d.Restarts), "restart"))
	case d.Times > 0:
		facts = append(facts, "was killed like this "+units.Count(int(d.Times), "time"))
	}
	return strings.Join(facts, ", ")
}

// omitsVolumes reports whether the usage comes from the kubelet's message about a disk, which counts only container files and logs.
func omitsVolumes(d *report.Death) bool {
	return d.UsageIsPartial && d.Cause == report.CauseDiskPressure
}

func usedPrefix(d *report.Death) string {
	switch {
	case omitsVolumes(d):
		return "had container files and logs of "
	case d.UsageIsPartial:
		return "used at least "
	}
	return "used "
}

func count(n *int64) string {
	if n == nil {
		return unknown
	}
	return strconv.FormatInt(*n, 10)
}

// countOf formats an amount in the unit of the kubelet's admission messages: millicores for CPU, and otherwise a count.
func countOf(resource string, n *int64) string {
	if resource == "cpu" {
		return count(n) + "m"
	}
	return count(n)
}

// lastKill describes a recent kill of one of the pod's containers, for `pod NAME`.
func lastKill(d *report.Death, now time.Time) string {
	if d == nil {
		return ""
	}
	line := units.Age(now.Sub(d.Time)) + " ago it " + fate(d)
	if d.Confidence != report.Certain {
		line += " (" + string(d.Confidence) + ")"
	}
	if detail := terminationDetail(d); detail != "" {
		line += ": " + detail
	}
	return line
}
