package render

import (
	"cmp"
	"fmt"
	"maps"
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
	var victims, unmodelled []string
	for i := range list.Items {
		d := &list.Items[i]
		for _, victim := range d.Victims {
			victims = append(victims, victimFate(victim))
		}
		unmodelled = append(unmodelled, d.NotModelled...)
	}
	slices.Sort(unmodelled)

	var f fields
	f.warn(onlyIf(list.ControlPlaneLoses != nil, "The control plane loses "+inWords(list.ControlPlaneLoses)+
		". Nothing is tainted, deleted or replaced until the control plane is back."))
	f.addList("Drain blocked", p.firstFew(drainBlockers(list.Items)))
	f.addList("Downtime", p.firstFew(describeDowntime(list.Downtime)))
	f.addList("Fewer replicas", p.firstFew(describeShortfalls(list.Workloads)))
	f.addList("Preempted", p.firstFew(victims))
	f.addList("Evictions", p.firstFew(describeEvictions(list.Survivors)))
	f.addList("Drain flags", describeDrainFlags(list.Items))
	f.add("Timeline", describeTimeline(list))
	f.addList("Timing", p.firstFew(describeRaces(list.Races)))
	f.add("Not simulated", units.Names(slices.Compact(unmodelled)))
	f.add("Recommended", describeOutageRemedy(list))
	if p.wide {
		f.add("Assumptions", list.Assumptions...)
	}
	p.block(append(f, p.recoveryCommands(list.Items)...))
}

// recoveryCommands gives each warning, and below it the commands that it applies to.
func (p *page) recoveryCommands(items []report.Displaced) (f fields) {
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
		f.warn(warning)
		all := commands[warning]
		shown := all[:p.firstRows(len(all), linesShown)]
		for i, command := range shown {
			f.addCommand(onlyIf(i == 0, "Recovery"), command)
		}
		f.add("", onlyIf(len(shown) < len(all), moreInWide(len(all)-len(shown))))
	}
	return f
}

func outageHeadline(list *report.OutageList) string {
	var names []string
	for _, node := range list.Nodes {
		names = append(names, node.Name)
	}
	return "If " + units.Names(names) + " " + byCount(len(names), "is ", "are ") + modeVerb(list.Mode) + ", " + describeHarm(list) + "."
}

// describeHarm sums up what goes wrong, as the end of a sentence.
func describeHarm(list *report.OutageList) string {
	var harms []string
	add := func(count int, noun, one, several string) {
		if count > 0 {
			harms = append(harms, units.Count(count, noun)+" "+byCount(count, one, several))
		}
	}
	add(len(drainBlockers(list.Items)), "pod", "blocks the drain", "block the drain")
	add(len(list.Downtime), "workload", "has downtime", "have downtime")
	add(countFates(list, report.ReplacementPending, report.Stuck, report.Lost, report.Stays), "pod", "does not come back", "do not come back")
	add(len(describeEvictions(list.Survivors)), "node", "then evicts pods", "then evict pods")
	return cmp.Or(inWords(harms), "every workload stays up")
}

// countFates leaves out the pods that are tied to their node, and those that block a drain.
func countFates(list *report.OutageList, fates ...report.Fate) int {
	return len(slices.DeleteFunc(pointers(list.Items), func(d *report.Displaced) bool {
		return d.TiedToNode || d.DrainBlockers != nil || !slices.Contains(fates, d.Fate)
	}))
}

func describeOutageRemedy(list *report.OutageList) string {
	return sentences(
		onlyIf(drainBlockers(list.Items) != nil, "Resolve what blocks the drain."),
		cmp.Or(onlyIf(countFates(list, report.ReplacementPending) > 0, "Add a node that can take the pods that stay Pending."),
			onlyIf(describeEvictions(list.Survivors) != nil, "Add a node, so that the moved pods cause no evictions.")),
		onlyIf(countFates(list, report.Lost) > 0, "A pod that no controller replaces must be created again."),
		onlyIf(list.Downtime != nil, "To avoid downtime, run at least two replicas on different nodes."))
}

func modeVerb(mode string) string {
	switch mode {
	case "deleted":
		return "deleted"
	case "drain":
		return "drained"
	}
	return "lost"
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

// describeDrainFlags gives the flags in one line, and then what they delete.
func describeDrainFlags(items []report.Displaced) (lines []string) {
	pods := map[string][]string{}
	for i := range items {
		for _, flag := range items[i].DrainFlags {
			pods[flag] = append(pods[flag], items[i].Metadata.Ref().String())
		}
	}
	if len(pods) > 0 {
		lines = append(lines, strings.Join(slices.Sorted(maps.Keys(pods)), " "))
	}
	if names := pods["--force"]; names != nil {
		lines = append(lines, "--force deletes "+units.Names(names)+" permanently.")
	}
	if names := pods["--delete-emptydir-data"]; names != nil {
		lines = append(lines, "The emptyDir data of "+units.Names(names)+" is lost.")
	}
	return lines
}

// describeShortfalls names the workloads that stay up, but end with fewer ready pods than they have now.
func describeShortfalls(workloads []report.TouchedWorkload) (lines []string) {
	for _, w := range workloads {
		if w.LeastReady > 0 && w.Ready < w.ReadyBefore && w.Kind != "DaemonSet" {
			lines = append(lines, fmt.Sprintf("%s/%s is left with %d of %d pods ready.", w.Namespace, w.Name, w.Ready, w.ReadyBefore))
		}
	}
	return lines
}

func describeDowntime(all []report.Downtime) (lines []string) {
	for _, d := range all {
		until := " is down until someone acts."
		switch {
		case d.UntilReturnOf != "":
			until = " is down until " + d.UntilReturnOf + " is back."
		case d.Seconds == nil:
		case *d.Seconds == 0:
			until = " is down while it restarts."
		default:
			until = " is down for " + seconds(*d.Seconds) + ", plus its start-up."
		}
		lines = append(lines, d.Namespace+"/"+d.Workload.Name+until)
	}
	return lines
}

func describeEvictions(survivors []report.Survivor) (lines []string) {
	for _, node := range survivors {
		switch {
		case len(node.Evicts) > 0:
			lines = append(lines, "The moved pods fill "+node.Name+", which evicts "+units.Names(refNames(node.Evicts))+".")
		case node.Overcommitted:
			lines = append(lines, "The moved pods use more than the headroom of "+node.Name+".")
		}
	}
	return lines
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
	subject, verb := byCount(len(list.Nodes), "The node", "The nodes"), byCount(len(list.Nodes), " is", " are")
	text := subject + verb + " NotReady after " + seconds(*list.Nodes[0].NotReadyAfterSeconds)
	if len(tainted) > 0 {
		text += ", and tainted after " + seconds(slices.Min(tainted))
		text += onlyIf(slices.Max(tainted) > slices.Min(tainted), " to "+seconds(slices.Max(tainted))+", one at a time")
	}
	untainted := len(list.Nodes) - len(tainted)
	return sentences(text+".",
		onlyIf(untainted > 0, "So many nodes are down that the controller leaves "+units.Count(untainted, "node")+" untainted."),
		onlyIf(list.Mode == "deleted", "Each Node is then deleted, and its pods about 50s later."))
}

func (p *page) displacedColumns(list *report.OutageList) []column[report.Displaced] {
	columns := []column[report.Displaced]{
		col("POD", func(d *report.Displaced) string { return d.Metadata.Ref().String() }),
		col("RESULT", func(d *report.Displaced) string { return string(d.Fate) }).
			tinted(func(d *report.Displaced) tint { return fateTint(d.Fate) }),
		col("DETAIL", func(d *report.Displaced) string {
			if len(d.Victims) > 0 && d.ReplacementNode != "" {
				return "on " + d.ReplacementNode + ", preempts " + p.someNames(victimNames(d.Victims))
			}
			return cmp.Or(d.Reason, "on "+d.ReplacementNode)
		}),
	}
	if list.Mode != "drain" {
		columns = slices.Insert(columns, 1, number("TERMINATING-AFTER", func(d *report.Displaced) string {
			if d.DeletedAfterSeconds == nil {
				return "never"
			}
			return approx(seconds(*d.DeletedAfterSeconds), report.Estimated)
		}).optional(1))
	}
	if len(list.Nodes) > 1 {
		columns = slices.Insert(columns, 1, col("NODE", func(d *report.Displaced) string { return d.Node }).optional(2))
	}
	return columns
}

func (p *page) survivors(all []report.Survivor) {
	shown := all[:p.firstRows(len(all), detailRows)]
	table(p, []column[report.Survivor]{
		col("RECEIVING-NODE", func(s *report.Survivor) string { return s.Name }),
		number("NEW-PODS", func(s *report.Survivor) string { return strconv.Itoa(s.Arrivals) }),
		number("HEADROOM-NOW", func(s *report.Survivor) string { return approx(size(s.HeadroomBytes), s.HeadroomBasis) }),
		number("HEADROOM-AFTER", func(s *report.Survivor) string { return headroomLeft(s.HeadroomAfterBytes) }),
	}, shown)
	p.say(faint, onlyIf(len(shown) < len(all), moreInWide(len(all)-len(shown))))
}

// headroomLeft formats the estimated headroom of a node after pods have moved to it.
func headroomLeft(bytes *int64) string {
	if bytes != nil && *bytes < 0 {
		return "~" + units.Bytes(-*bytes) + " short"
	}
	return approx(size(bytes), report.Estimated)
}
