package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// DeathView says how deaths are laid out for reading.
type DeathView int

// The views of `why`.
const (
	// Collapsed gives one row to the like deaths of a workload.
	Collapsed DeathView = iota
	// InOrder gives each death a row.
	InOrder
	// InFull explains each.
	InFull
)

// Deaths prints the answer of `why`.
func (p *Printer) Deaths(list *report.DeathList, view DeathView) error {
	return p.print(answer{
		document: list, notes: list.Notes,
		items: itemsOf(list.Items, func(d *report.Death) item { return item{"pod/" + d.Metadata.Name, d} }),
		fields: []string{
			"time", "metadata.namespace", "metadata.name", "container", "node", "cause", "confidence",
			"thresholdBytes", "availableBytes", "usageBytes", "requestBytes", "limitBytes", "preemptor", "message",
		},
		human: func(out *page) {
			if view == InFull && len(list.Items) > 0 {
				for i := range list.Items {
					if i > 0 {
						out.blank()
					}
					out.death(&list.Items[i], list.ObservedAt)
				}
				return
			}
			if len(list.Items) > 0 {
				out.deathTable(list, view == Collapsed && !out.wide)
			}
			if !out.noHeaders {
				out.say(plain, reach(list))
				out.holders(list)
			}
		},
	})
}

// reach says how far back the answer goes, so that an empty one is not read as "nothing died".
func reach(list *report.DeathList) string {
	found := units.Count(len(list.Items), "death") + " on record."
	if len(list.Items) == 0 {
		found = "No death is on record."
	}
	if list.EventsUnread {
		return found + " The events could not be read, so deleted pods are not seen."
	}
	if list.EventsSince.IsZero() {
		return found + " There are no events, so deleted pods have left no trace."
	}
	span := units.Age(list.ObservedAt.Sub(list.EventsSince))
	return found + " Events go back " + span + "; pods deleted before that have left no trace."
}

type deathRow struct {
	death *report.Death
	count int
}

func (p *page) deathTable(list *report.DeathList, collapse bool) {
	var rows []deathRow
	alike := map[[3]string]int{}
	for i := range list.Items {
		d := &list.Items[i]
		if collapse && d.Workload != nil {
			key := [3]string{d.Metadata.Namespace, d.Workload.String(), string(d.Cause)}
			if row, seen := alike[key]; seen {
				rows[row].count++
				continue
			}
			alike[key] = len(rows)
		}
		rows = append(rows, deathRow{d, 1})
	}
	columns := []column[deathRow]{
		col("AGO", func(d *deathRow) string { return ago(d.death.Time, list.ObservedAt) }),
		col("POD", func(d *deathRow) string {
			if d.count > 1 {
				return fmt.Sprintf("%s/%s (%d pods)", d.death.Metadata.Namespace, d.death.Workload.Name, d.count)
			}
			return d.death.Metadata.Ref().String()
		}),
		col("NODE", func(d *deathRow) string { return cmp.Or(d.death.Node, unknown) }),
		col("CAUSE", func(d *deathRow) string {
			if d.death.Confidence == report.Likely {
				return "~" + string(d.death.Cause)
			}
			return string(d.death.Cause)
		}).tinted(func(*deathRow) tint { return yellow }),
		col("DETAIL", func(d *deathRow) string { return cmp.Or(deathDetail(d.death), none) }).spared(1),
	}
	table(p, columns, rows)
	if !p.noHeaders {
		p.blank()
	}
}

func ago(then, now time.Time) string {
	if then.IsZero() {
		return unknown
	}
	return units.Age(now.Sub(then))
}

func deathDetail(d *report.Death) string {
	switch {
	case d.Preemptor != "":
		return "by " + d.Preemptor
	case d.LimitBytes != nil && d.Restarts > 0:
		return "limit " + size(d.LimitBytes) + ", " + units.Count(int(d.Restarts), "restart")
	case d.LimitBytes != nil:
		return "limit " + size(d.LimitBytes)
	case d.UsageBytes != nil:
		return used(d) + size(d.UsageBytes) + ", asked " + size(d.RequestBytes)
	case d.Cause == report.CauseDidNotFit && d.RequestBytes != nil:
		return "asked " + size(d.RequestBytes) + " of " + size(d.AvailableBytes) + " left"
	case d.Cause == report.CauseRefusedUnderPressure:
		return d.Resource
	}
	return ""
}

func used(d *report.Death) string {
	if d.UsageIsPartial {
		return "used at least "
	}
	return "used "
}

func (p *page) death(d *report.Death, now time.Time) {
	who := "The pod"
	if d.Metadata.Name != "" {
		who = d.Metadata.Ref().String()
	}
	p.say(bold, who+" "+fate(d)+".")
	if !d.Time.IsZero() {
		p.field("When", ago(d.Time, now)+" ago, at "+d.Time.Format(time.RFC3339)+", on "+cmp.Or(d.Node, "an unknown node"))
	}
	switch {
	case d.ThresholdBytes != nil:
		p.field("Node", size(d.AvailableBytes)+" was available, against a threshold of "+size(d.ThresholdBytes))
	case d.Threshold != nil:
		p.field("Node", count(d.Available)+" "+d.Resource+" were available, against a threshold of "+count(d.Threshold))
	case d.AvailableBytes != nil:
		p.field("Node", "other pods' requests left "+size(d.AvailableBytes))
	}
	var figures []string
	for _, figure := range []term{{used(d), d.UsageBytes}, {"requested ", d.RequestBytes}, {"had a limit of ", d.LimitBytes}} {
		if figure.bytes != nil {
			figures = append(figures, figure.label+size(figure.bytes))
		}
	}
	if d.Restarts > 0 {
		figures = append(figures, "has had "+units.Count(int(d.Restarts), "restart"))
	}
	p.field("Pod", strings.Join(figures, ", "))
	p.field("Note", d.Correction)
	p.field("Verdict", string(d.Cause)+" ("+string(d.Confidence)+"): "+d.Evidence)
	p.field("Fix", d.Remedy)
	if p.wide || d.Cause == report.CauseUnknown && d.Container == "" {
		p.field("Message", d.Message)
	}
}

func fate(d *report.Death) string {
	container := "a container"
	if d.Container != "" {
		container = "container " + d.Container
	}
	if d.Cause == report.CauseUnknown && d.Container != "" {
		return "lost " + container + " to no known cause"
	}
	switch d.Cause {
	case report.CauseMemoryPressure:
		return "was evicted because its node was low on memory"
	case report.CauseDiskPressure:
		return "was evicted because its node was low on " + d.Resource
	case report.CausePIDPressure:
		return "was evicted because its node was low on process IDs"
	case report.CauseStorageLimit:
		return "was evicted for passing a storage limit of its own"
	case report.CauseRefusedUnderPressure:
		return "never ran: the kubelet refused it under " + cmp.Or(d.Resource, "pressure")
	case report.CauseDidNotFit:
		return "never ran: its request for " + cmp.Or(d.Resource, "a resource") + " did not fit the node"
	case report.CauseOOMKilled:
		return "had " + container + " OOM-killed at its own memory limit"
	case report.CauseNodeOOM:
		return "had " + container + " OOM-killed because its node ran out of memory"
	case report.CausePreempted:
		return "was preempted by the scheduler to make room for " + cmp.Or(d.Preemptor, "a pod of higher priority")
	case report.CausePreemptedByKubelet:
		return "was preempted by the kubelet to admit a critical pod"
	case report.CauseNodeLost:
		return "was deleted because its node was lost"
	case report.CauseEvictionAPI:
		return "was evicted on request, as in a drain"
	case report.CauseNodeShutdown:
		return "was stopped because its node shut down"
	}
	return "ended for no known cause"
}

func (p *page) holders(list *report.DeathList) {
	if len(list.Holders) > 0 {
		p.blank()
		p.say(bold, "Who holds the "+list.Holders[0].Resource+" on "+list.HoldersNode+" now:")
		name := col("POD", func(pod *report.Pod) string { return pod.Metadata.Ref().String() })
		table(p, p.podColumns(name, list.Holders), list.Holders)
	}
	if list.Command != "" {
		p.blank()
		fmt.Fprintln(p, "Next:", p.paint(bold, list.Command))
	}
}

func count(n *int64) string {
	if n == nil {
		return unknown
	}
	return strconv.FormatInt(*n, 10)
}
