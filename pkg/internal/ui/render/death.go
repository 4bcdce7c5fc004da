package render

import (
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// death explains one in full. now is zero for a pasted text.
func (p *page) death(d *report.Death, now time.Time) {
	p.say(bold, headline(d)+".")
	p.field("When", whenAndWhere(d, now))
	if d.Time.IsZero() || d.PodUID != "" {
		p.field("Where", where(d))
	}
	p.field("Node", nodeFigures(d))
	p.field("Pod", podFigures(d))
	label := "Culprit"
	for _, culprit := range d.Culprits {
		p.field(label, describeCulprit(culprit))
		label = "and"
	}
	p.field("Note", d.Correction)
	p.field("Verdict", string(d.Cause)+" ("+string(d.Confidence)+"): "+d.Evidence)
	p.field("Fix", d.Remedy)
	p.remedyCommands(d.Changes)
	if d.Command != "" {
		p.labelledCommand("Next", d.Command)
	}
	inItsOwnWords := d.Cause == report.CauseRefused || d.Cause == report.CauseUnknown && d.Container == ""
	if p.wide || inItsOwnWords {
		p.field("Message", d.Message)
	}
}

func headline(d *report.Death) string {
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

// podName leaves out a namespace that a text did not give.
func podName(d *report.Death) string {
	if d.Metadata.Namespace == "" {
		return d.Metadata.Name
	}
	return d.Metadata.Ref().String()
}

func whenAndWhere(d *report.Death, now time.Time) string {
	switch {
	case d.PastedTime != "":
		return d.PastedTime
	case !d.NotAfter.IsZero():
		return "before " + d.NotAfter.Format(time.RFC3339) + ", when it started again"
	case !d.NotBefore.IsZero():
		return "unknown, but not before " + d.NotBefore.Format(time.RFC3339)
	case d.Time.IsZero():
		return ""
	}
	text := "at " + d.Time.Format(time.RFC3339)
	if !now.IsZero() {
		text = units.Age(now.Sub(d.Time)) + " ago, " + text
	}
	if d.Node != "" && d.PodUID == "" {
		text += ", on " + d.Node
	}
	return text
}

func where(d *report.Death) string {
	var places []string
	if d.Node != "" {
		places = append(places, "on "+d.Node)
	}
	if d.PodUID != "" {
		places = append(places, "in the pod with UID "+d.PodUID)
	}
	return strings.Join(places, ", ")
}

func nodeFigures(d *report.Death) string {
	var figures []string
	switch {
	case d.ThresholdBytes != nil:
		figures = append(figures, size(d.AvailableBytes)+" was available, against a threshold of "+size(d.ThresholdBytes))
	case d.Threshold != nil:
		figures = append(figures, count(d.Available)+" "+d.Resource+" were available, against a threshold of "+count(d.Threshold))
	case d.AvailableBytes != nil:
		figures = append(figures, "other pods' requests left "+size(d.AvailableBytes))
	case d.Available != nil:
		figures = append(figures, "other pods' requests left "+countOf(d.Resource, d.Available))
	}
	if d.Signal != "" {
		figures = append(figures, "the signal was "+d.Signal)
	}
	return strings.Join(figures, "; ")
}

func podFigures(d *report.Death) string {
	var figures []string
	for _, figure := range []term{{used(d), d.UsageBytes}, {"requested ", d.RequestBytes}, {"had a limit of ", d.LimitBytes}} {
		if figure.bytes != nil {
			figures = append(figures, figure.label+size(figure.bytes))
		}
	}
	if d.Request != nil {
		figures = append(figures, "requested "+countOf(d.Resource, d.Request))
	}
	if d.Rank > 0 {
		figures = append(figures, "was "+likely(units.Ordinal(d.Rank), d.RankBasis)+" in the queue")
	}
	switch {
	case d.Restarts > 0:
		figures = append(figures, "has had "+units.Count(int(d.Restarts), "restart"))
	case d.Times > 0:
		figures = append(figures, "was killed like this "+units.Count(int(d.Times), "time"))
	}
	return strings.Join(figures, ", ")
}

func used(d *report.Death) string {
	if d.UsageIsPartial {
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

// countOf words an amount as the kubelet counts it in a refusal.
func countOf(resource string, n *int64) string {
	if resource == "cpu" {
		return count(n) + "m"
	}
	return count(n)
}

// lastKill is the line that `pod NAME` gives to a recent kill.
func lastKill(d *report.Death, now time.Time) string {
	if d == nil {
		return ""
	}
	line := units.Age(now.Sub(d.Time)) + " ago it " + fate(d)
	if d.Confidence != report.Certain {
		line += " (" + string(d.Confidence) + ")"
	}
	if detail := deathDetail(d); detail != "" {
		line += ": " + detail
	}
	return line
}
