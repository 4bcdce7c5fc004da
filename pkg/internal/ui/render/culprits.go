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

// blame is one workload or daemon that is a culprit, at its largest, with the first death that it is blamed for.
type blame struct {
	culprit report.Culprit
	death   *report.Death
	deaths  int
}

// blames has first those that are the likeliest for some death. A culprit from history has an entry for each node.
func blames(deaths []report.Death) []blame {
	type identity struct {
		name       report.Ref
		kind, node string
	}
	var all []blame
	places := map[identity]int{}
	for likelihood := range 3 {
		for i := range deaths {
			death := &deaths[i]
			if likelihood >= len(death.Culprits) {
				continue
			}
			culprit := death.Culprits[likelihood]
			id := identity{name: culprit.Ref()}
			if owner := culprit.Workload; owner != nil {
				id.kind, id.name.Name = owner.Kind, owner.Name
			}
			if !culprit.Weak {
				id.node = death.Node
			}
			place, seen := places[id]
			if !seen {
				place, places[id] = len(all), len(all)
				all = append(all, blame{culprit: culprit, death: death})
			}
			all[place].deaths++
			if units.CompareKnown(culprit.GrewBytes, all[place].culprit.GrewBytes) > 0 {
				all[place].culprit = culprit
			}
		}
	}
	return all
}

func culpritName(c report.Culprit) string {
	if c.Kind == report.DaemonCulprit {
		return c.Name + " (no pod)"
	}
	return c.Ref().String()
}

func culpritLimit(c report.Culprit) string {
	switch {
	case c.LimitBytes != nil:
		return size(c.LimitBytes)
	case c.RequestBytes != nil:
		return "none"
	}
	return none
}

// describeCulprit is for a death that is told in full.
func describeCulprit(c report.Culprit) string {
	text := culpritName(c) + ": " + c.Evidence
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

func (p *page) culprits(list *report.DeathList) {
	all := blames(list.Items)
	if len(all) == 0 {
		return
	}
	p.blank()
	if grown := slices.DeleteFunc(slices.Clone(all), func(b blame) bool { return b.culprit.Weak }); len(grown) > 0 {
		p.growers(list, grown)
		p.blank()
	}
	for _, b := range all {
		if b.culprit.Weak {
			p.field("Culprit", "likely "+describeCulprit(b.culprit))
		}
	}
	p.field("Fix", all[0].death.Remedy)
	p.remedyCommands(all[0].death.Changes)
	if list.History == nil && len(list.Pressures) > 0 {
		p.blank()
	}
}

func (p *page) growers(list *report.DeathList, all []blame) {
	columns := []column[blame]{
		col("CULPRIT", func(b *blame) string { return culpritName(b.culprit) }).tinted(func(*blame) tint { return red }),
		col("NODE", func(b *blame) string { return b.death.Node }).spared(1),
		col("GREW", func(b *blame) string { return approx("+"+size(b.culprit.GrewBytes), b.culprit.Basis) }),
		col("SINCE", func(b *blame) string { return b.culprit.Since.Format(time.RFC3339) }),
		col("REQUEST", func(b *blame) string {
			if b.culprit.RequestBytes == nil {
				return none
			}
			return size(b.culprit.RequestBytes)
		}).spared(3),
		col("LIMIT", func(b *blame) string { return culpritLimit(b.culprit) }).spared(2),
		col("DEATHS", func(b *blame) string { return strconv.Itoa(b.deaths) }).spared(4),
	}
	if list.History != nil {
		columns = slices.Delete(columns, 1, 2)
	}
	table(p, columns, all)
}

// postMortem tells of a node's deaths for a ticket: what happened, the chart, the deaths, who caused them.
func (p *page) postMortem(list *report.DeathList) {
	p.say(bold, incident(list))
	p.blank()
	p.say(plain, "Headroom of "+list.Node+"; "+describeLowest(list.Lowest)+":")
	rows := p.deathRows(list.Items, InOrder)
	marks := make([]mark, len(rows))
	for i := range rows {
		rows[i].letter = letter(i)
		marks[i] = mark{time: rows[i].death.Earliest(), letter: letter(i)}
	}
	p.chart(list.History, marks)
	if len(rows) > 0 {
		p.blank()
		table(p, postMortemColumns(), rows)
	}
	p.culprits(list)
	p.blank()
}

func letter(place int) rune {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if place < len(letters) {
		return rune(letters[place])
	}
	return '*'
}

func postMortemColumns() []column[deathRow] {
	return []column[deathRow]{
		col("MARK", func(d *deathRow) string { return string(d.letter) }).tinted(func(*deathRow) tint { return red }),
		col("TIME", func(d *deathRow) string {
			switch {
			case !d.death.Time.IsZero():
				return d.death.Time.Format(time.RFC3339)
			case !d.death.NotBefore.IsZero():
				return ">" + d.death.NotBefore.Format(time.RFC3339)
			}
			return unknown
		}),
		col("POD", rowName),
		causeColumn(),
		col("RANK", func(d *deathRow) string {
			if d.death.Rank == 0 {
				return none
			}
			return approx(strconv.Itoa(d.death.Rank), d.death.RankBasis)
		}).spared(2),
		col("DETAIL", func(d *deathRow) string { return cmp.Or(deathDetail(d.death), none) }).spared(1),
	}
}

// incident sums up a node's deaths in a few sentences.
func incident(list *report.DeathList) string {
	if len(list.Items) == 0 {
		return "No death is on record for " + list.Node + "."
	}
	text := list.Node + " had " + units.Count(len(list.Items), "death")
	first, last := list.Items[0].Time, list.Items[len(list.Items)-1].Time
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
	if all := blames(list.Items); len(all) > 0 {
		culprit := all[0].culprit
		text += " The likely culprit is " + culpritName(culprit) + ". " + culprit.Evidence
	}
	return text
}

func signalsOf(deaths []report.Death) string {
	var signals []string
	for i := range deaths {
		if signal := deaths[i].Signal; signal != "" && !slices.Contains(signals, signal) {
			signals = append(signals, signal)
		}
	}
	return strings.Join(signals, " and ")
}
