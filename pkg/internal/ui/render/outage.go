package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Outage prints the answer of `outage`.
func (p *Printer) Outage(list *report.OutageList) error {
	return p.print(answer{
		document: list, notes: list.Notes,
		items: itemsOf(list.Items, func(d *report.Displaced) item { return item{"pod/" + d.Metadata.Name, d} }),
		fields: []string{
			"metadata.namespace", "metadata.name", "node", "fate",
			"deletedAfterSeconds", "replacementNode", "victims[*].name", "reason", "blocksDrain",
		},
		human: func(out *page) {
			if list.Steps != nil {
				out.upgrade(list)
			} else {
				out.outage(list)
			}
		},
	})
}

func (p *page) outage(list *report.OutageList) {
	if !p.noHeaders {
		p.outageSummary(outageHeadline(list), list)
	}
	if len(list.Items) == 0 {
		return
	}
	if !p.noHeaders {
		p.blank()
	}
	table(p, p.displacedColumns(list), list.Items)
	if !p.noHeaders && len(list.Survivors) > 0 {
		p.blank()
		p.survivors(list.Survivors)
	}
}

func fateTint(fate report.Fate) tint {
	switch fate {
	case report.Replaced:
		return green
	case report.Stays:
		return faint
	}
	return red
}

func (p *page) outageSummary(headline string, list *report.OutageList) {
	p.say(bold, headline)
	if list.ControlPlaneLoses != nil {
		p.field("Stops", "the control plane loses "+strings.Join(list.ControlPlaneLoses, ", ")+
			": nothing is tainted, deleted or replaced until it is back")
	}
	p.field("When", describeTimeline(list))
	p.fields("Blocks", drainBlockers(list.Items))
	p.field("Needs", describeDrainFlags(list.Items))
	p.fields("Down", describeDowntime(list.Downtime))
	p.fields("Short", describeShortfalls(list.Workloads))

	var victims, unmodelled []string
	for i := range list.Items {
		d := &list.Items[i]
		for _, victim := range d.Victims {
			victims = append(victims, victimFate(victim))
		}
		unmodelled = append(unmodelled, d.NotModelled...)
	}
	p.fields("Victims", victims)
	p.fields("Risk", describeEvictions(list.Survivors))
	p.fields("Timing", describeRaces(list.Races))
	p.recoveryCommands(list.Items)
	if unmodelled != nil {
		slices.Sort(unmodelled)
		p.field("Unless", "not modelled: "+units.Names(slices.Compact(unmodelled)))
	}
	if list.Assumptions != nil && p.wide {
		p.field("Assumes", strings.Join(list.Assumptions, " "))
	}
}

// recoveryCommands writes each warning, and below it the commands that it applies to.
func (p *page) recoveryCommands(items []report.Displaced) {
	var warnings []string
	commands := map[string][]string{}
	for i := range items {
		d := &items[i]
		if d.Command == "" || slices.Contains(commands[d.Risk], d.Command) {
			continue
		}
		if commands[d.Risk] == nil {
			warnings = append(warnings, d.Risk)
		}
		commands[d.Risk] = append(commands[d.Risk], d.Command)
	}
	for _, warning := range warnings {
		p.field("Warning", warning)
		p.commands("Run", commands[warning])
	}
}

func outageHeadline(list *report.OutageList) string {
	var names, fates []string
	for _, node := range list.Nodes {
		names = append(names, node.Name)
	}
	counts := map[report.Fate]int{}
	for i := range list.Items {
		counts[list.Items[i].Fate]++
	}
	for _, fate := range []report.Fate{report.Replaced, report.ReplacementPending, report.Stuck, report.Lost, report.Stays} {
		if counts[fate] > 0 {
			fates = append(fates, fmt.Sprintf("%d %s", counts[fate], fate))
		}
	}
	return modeVerb(list.Mode) + " " + units.Names(names) + ": " + cmp.Or(strings.Join(fates, ", "), "no pods run there") + "."
}

func modeVerb(mode string) string {
	switch mode {
	case "deleted":
		return "Deleting"
	case "drain":
		return "Draining"
	}
	return "Losing"
}

// drainBlockers names the pods that block the drain whatever its flags are.
func drainBlockers(items []report.Displaced) (blocks []string) {
	for i := range items {
		d := &items[i]
		if len(d.DrainBlockers) > 0 {
			line := d.Metadata.Ref().String() + ":"
			for _, blocker := range d.DrainBlockers {
				line += " " + blocker.Message
			}
			blocks = append(blocks, line)
		}
	}
	return blocks
}

// describeDrainFlags gives the flags in one line. The pods that need --force are named, as they do not come back.
func describeDrainFlags(items []report.Displaced) string {
	var flags, forced []string
	for i := range items {
		flags = append(flags, items[i].DrainFlags...)
		if slices.Contains(items[i].DrainFlags, "--force") {
			forced = append(forced, items[i].Metadata.Ref().String())
		}
	}
	slices.Sort(flags)
	text := strings.Join(slices.Compact(flags), " ")
	if forced != nil {
		text += "; --force is for " + units.Names(forced)
	}
	return text
}

// describeShortfalls names the workloads that stay up, but end with fewer ready pods than they have now.
func describeShortfalls(workloads []report.TouchedWorkload) (lines []string) {
	for _, w := range workloads {
		if w.LeastReady > 0 && w.Ready < w.ReadyBefore && w.Kind != "DaemonSet" {
			lines = append(lines, fmt.Sprintf("%s/%s is left with %d of %d ready", w.Namespace, w.Name, w.Ready, w.ReadyBefore))
		}
	}
	return lines
}

func describeDowntime(all []report.Downtime) (lines []string) {
	for _, d := range all {
		until := " until someone acts"
		switch {
		case d.UntilReturnOf != "":
			until = " until " + d.UntilReturnOf + " is back"
		case d.Seconds == nil:
		case *d.Seconds == 0:
			until = " while it restarts"
		default:
			until = " for " + seconds(*d.Seconds) + " and its start-up"
		}
		lines = append(lines, d.Namespace+"/"+d.Workload.Name+until)
	}
	return lines
}

func describeEvictions(survivors []report.Survivor) (lines []string) {
	for _, node := range survivors {
		switch {
		case len(node.Evicts) > 0:
			lines = append(lines, node.Name+" passes its threshold, and evicts "+units.Names(refNames(node.Evicts)))
		case node.Overcommitted:
			lines = append(lines, "the moved pods push "+node.Name+" past the headroom")
		}
	}
	return lines
}

// fields writes the first few lines under one label.
func (p *page) fields(label string, lines []string) { p.firstFew(label, lines, p.field) }

// commands is like fields, but does not wrap, so that each command can be pasted.
func (p *page) commands(label string, lines []string) { p.firstFew(label, lines, p.labelledCommand) }

func (p *page) firstFew(label string, lines []string, write func(label, line string)) {
	for i, line := range lines {
		if i == subjectsShown && len(lines) > i+1 && !p.wide {
			p.field("", fmt.Sprintf("%d more; -o wide shows them all", len(lines)-i))
			return
		}
		write(label, line)
		label = ""
	}
}

func describeTimeline(list *report.OutageList) string {
	if list.Nodes[0].NotReadyAfterSeconds == nil {
		return ""
	}
	var tainted []int64
	for _, node := range list.Nodes {
		if node.TaintedAfterSeconds != nil {
			tainted = append(tainted, *node.TaintedAfterSeconds)
		}
	}
	text := "NotReady after " + seconds(*list.Nodes[0].NotReadyAfterSeconds)
	if len(tainted) > 0 {
		text += ", tainted at " + seconds(slices.Min(tainted))
		if slices.Max(tainted) > slices.Min(tainted) {
			text += " to " + seconds(slices.Max(tainted)) + ", one node at a time"
		}
	}
	if held := len(list.Nodes) - len(tainted); held > 0 {
		text += "; so much is down that the controller leaves " + units.Count(held, "node") + " untainted"
	}
	if list.Mode == "deleted" {
		text += "; the Node then goes, and its pods about 50s later"
	}
	return text + " (assumed; -o wide shows the settings)"
}

func (p *page) displacedColumns(list *report.OutageList) []column[report.Displaced] {
	columns := []column[report.Displaced]{
		col("DELETED", func(d *report.Displaced) string {
			if d.DeletedAfterSeconds == nil {
				return "never"
			} else if list.Mode == "drain" {
				return "evicted"
			}
			return approx(seconds(*d.DeletedAfterSeconds), report.Estimated)
		}),
		col("POD", func(d *report.Displaced) string { return d.Metadata.Ref().String() }),
		col("FATE", func(d *report.Displaced) string { return string(d.Fate) }).
			tinted(func(d *report.Displaced) tint { return fateTint(d.Fate) }),
		col("DETAIL", func(d *report.Displaced) string {
			if len(d.Victims) > 0 && d.ReplacementNode != "" {
				return "~" + d.ReplacementNode + ", preempts " + p.someNames(victimNames(d.Victims))
			}
			return cmp.Or(d.Reason, "~"+d.ReplacementNode)
		}),
	}
	if len(list.Nodes) > 1 {
		columns = slices.Insert(columns, 2, col("NODE", func(d *report.Displaced) string { return d.Node }).optional(1))
	}
	return columns
}

func (p *page) survivors(all []report.Survivor) {
	shown := all
	if !p.wide {
		shown = all[:min(len(all), detailRows)]
	}
	table(p, []column[report.Survivor]{
		col("SURVIVOR", func(s *report.Survivor) string { return s.Name }),
		col("ARRIVALS", func(s *report.Survivor) string { return strconv.Itoa(s.Arrivals) }),
		col("HEADROOM", func(s *report.Survivor) string { return approx(size(s.HeadroomBytes), s.HeadroomBasis) }),
		col("AFTER", func(s *report.Survivor) string { return approx(size(s.HeadroomAfterBytes), report.Estimated) }),
	}, shown)
	if hidden := len(all) - len(shown); hidden > 0 {
		p.say(faint, fmt.Sprintf("%d more with more room; -o wide shows them all.", hidden))
	}
}
