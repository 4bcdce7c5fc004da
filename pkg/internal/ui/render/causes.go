package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// probableCause is a workload or system daemon that probably caused some terminations.
// cause is its entry with the most growth, and termination is the first one that it caused.
type probableCause struct {
	cause        report.Culprit
	termination  *report.Death
	terminations int
}

// probableCauses lists the most likely cause of each termination first, and then the second and third most likely.
// A cause that was found in Prometheus history is listed once for each node.
func probableCauses(terminations []report.Death) []probableCause {
	type identity struct {
		name       report.Ref
		kind, node string
	}
	var all []probableCause
	indexes := map[identity]int{}
	for likelihood := range 3 {
		for i := range terminations {
			termination := &terminations[i]
			if likelihood >= len(termination.Culprits) {
				continue
			}
			cause := termination.Culprits[likelihood]
			id := identity{name: cause.Ref()}
			if owner := cause.Workload; owner != nil {
				id.kind, id.name.Name = owner.Kind, owner.Name
			}
			if !cause.Weak {
				id.node = termination.Node
			}
			index, seen := indexes[id]
			if !seen {
				index, indexes[id] = len(all), len(all)
				all = append(all, probableCause{cause: cause, termination: termination})
			}
			all[index].terminations++
			if units.CompareKnown(cause.GrewBytes, all[index].cause.GrewBytes) > 0 {
				all[index].cause = cause
			}
		}
	}
	return all
}

func causeName(c report.Culprit) string {
	if c.Kind == report.DaemonCulprit {
		return c.Name + " (no pod)"
	}
	return c.Ref().String()
}

func causeLimit(c report.Culprit) string {
	switch {
	case c.LimitBytes != nil:
		return size(c.LimitBytes)
	case c.RequestBytes != nil:
		return "none"
	}
	return none
}

// describeCause names a probable cause, and gives the evidence for it.
func describeCause(c report.Culprit) string {
	text := causeName(c) + ": " + c.Evidence
	if !c.Since.IsZero() {
		text += " The growth began at " + c.Since.Format(time.RFC3339) + "."
	}
	switch {
	case c.RequestBytes == nil || c.Weak:
	case c.LimitBytes == nil:
		text += " It requested " + size(c.RequestBytes) + ", with no limit."
	default:
		text += " It requested " + size(c.RequestBytes) + ", with a limit of " + size(c.LimitBytes) + "."
	}
	return text
}

// describeTrigger names the last spike before a termination.
func describeTrigger(d *report.Death) string {
	if d.Trigger == nil {
		return ""
	}
	return causeName(*d.Trigger) + " had the last spike, and is not the cause. " + d.Trigger.Evidence
}

func (p *page) probableCauses(list *report.DeathList) {
	all := probableCauses(list.Items)
	if len(all) == 0 {
		if i := slices.IndexFunc(list.Items, func(d report.Death) bool { return d.Overcommitted }); i >= 0 {
			p.blank()
			p.field("Trigger", describeTrigger(&list.Items[i]))
			p.field("Fix", list.Items[i].Remedy)
			p.remedyCommands(list.Items[i].Changes)
		}
		return
	}
	p.blank()
	if withGrowth := slices.DeleteFunc(slices.Clone(all), func(c probableCause) bool { return c.cause.Weak }); len(withGrowth) > 0 {
		p.growthTable(list, withGrowth)
		p.blank()
	}
	for _, c := range all {
		if c.cause.Weak {
			p.field("Culprit", "likely "+describeCause(c.cause))
		}
	}
	p.field("Trigger", describeTrigger(all[0].termination))
	p.field("Fix", all[0].termination.Remedy)
	p.remedyCommands(all[0].termination.Changes)
	if list.History == nil && len(list.Pressures) > 0 {
		p.blank()
	}
}

func (p *page) growthTable(list *report.DeathList, all []probableCause) {
	columns := []column[probableCause]{
		col("CULPRIT", func(c *probableCause) string { return causeName(c.cause) }).tinted(func(*probableCause) tint { return red }),
		col("NODE", func(c *probableCause) string { return c.termination.Node }).optional(1),
		col("GREW", func(c *probableCause) string { return approx("+"+size(c.cause.GrewBytes), c.cause.Basis) }),
		col("PATTERN", func(c *probableCause) string { return cmp.Or(string(c.cause.Pattern), none) }).optional(5),
		col("SINCE", func(c *probableCause) string { return c.cause.Since.Format(time.RFC3339) }),
		col("REQUEST", func(c *probableCause) string {
			if c.cause.RequestBytes == nil {
				return none
			}
			return size(c.cause.RequestBytes)
		}).optional(3),
		col("LIMIT", func(c *probableCause) string { return causeLimit(c.cause) }).optional(2),
		col("DEATHS", func(c *probableCause) string { return strconv.Itoa(c.terminations) }).optional(4),
	}
	if list.History != nil {
		columns = slices.Delete(columns, 1, 2)
	}
	table(p, columns, all)
}

// incidentReport describes a node's terminations for pasting into a ticket: a summary, a chart, a table and the probable causes.
func (p *page) incidentReport(list *report.DeathList) {
	p.say(bold, incidentSummary(list))
	p.blank()
	p.say(plain, "Headroom of "+list.Node+"; "+describeLowest(list.Lowest)+":")
	rows := p.terminationRows(list.Items, InOrder)
	marks := make([]chartMark, len(rows))
	for i := range rows {
		rows[i].letter = chartLetter(i)
		marks[i] = chartMark{time: cmp.Or(decisionTime(rows[i].termination), rows[i].termination.NotBefore), letter: chartLetter(i)}
	}
	p.chart(list.History, marks)
	if len(rows) > 0 {
		p.blank()
		table(p, incidentColumns(), rows)
	}
	p.probableCauses(list)
	p.blank()
}

func chartLetter(index int) rune {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if index < len(letters) {
		return rune(letters[index])
	}
	return '*'
}

func incidentColumns() []column[terminationRow] {
	return []column[terminationRow]{
		col("MARK", func(d *terminationRow) string { return string(d.letter) }).tinted(func(*terminationRow) tint { return red }),
		col("TIME", func(d *terminationRow) string {
			switch {
			case !decisionTime(d.termination).IsZero():
				return decisionTime(d.termination).Format(time.RFC3339)
			case !d.termination.NotBefore.IsZero():
				return ">" + d.termination.NotBefore.Format(time.RFC3339)
			}
			return unknown
		}),
		col("POD", rowName),
		causeColumn(),
		col("RANK", func(d *terminationRow) string {
			if d.termination.Rank == 0 {
				return none
			}
			return approx(strconv.Itoa(d.termination.Rank), d.termination.RankBasis)
		}).optional(2),
		col("DETAIL", func(d *terminationRow) string { return cmp.Or(terminationDetail(d.termination), none) }).optional(1),
	}
}

// incidentSummary describes a node's terminations in a few sentences.
func incidentSummary(list *report.DeathList) string {
	if len(list.Items) == 0 {
		return "No death is on record for " + list.Node + "."
	}
	text := list.Node + " had " + units.Count(len(list.Items), "death")
	first, last := decisionTime(&list.Items[0]), decisionTime(&list.Items[len(list.Items)-1])
	switch {
	case first.IsZero() || last.IsZero():
	case first.Equal(last):
		text += ", at " + first.Format(time.RFC3339)
	default:
		text += " in " + units.Age(last.Sub(first)) + ", from " + first.Format(time.RFC3339)
	}
	text += "."
	if signals := signalsOf(list.Items); signals != "" {
		text += " Its kubelet evicted on " + signals + "."
	}
	if all := probableCauses(list.Items); len(all) > 0 {
		cause := all[0].cause
		text += " The probable cause is " + causeName(cause) + ". " + cause.Evidence
	} else if slices.ContainsFunc(list.Items, func(d report.Death) bool { return d.Overcommitted }) {
		text += " The node was overcommitted."
	}
	return text
}

func signalsOf(terminations []report.Death) string {
	var signals []string
	for i := range terminations {
		if signal := terminations[i].Signal; signal != "" && !slices.Contains(signals, signal) {
			signals = append(signals, signal)
		}
	}
	return strings.Join(signals, " and ")
}
