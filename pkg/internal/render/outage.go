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
		items:  itemsOf(list.Items, func(d *report.Displaced) item { return item{"pod/" + d.Metadata.Name, d} }),
		fields: []string{"metadata.namespace", "metadata.name", "node", "fate", "deletedAfterSeconds", "replacementNode", "victims[*].name", "reason", "blocksDrain"},
		human: func(out *page) {
			if !out.noHeaders {
				out.outageSummary(list)
				out.blank()
			}
			if len(list.Items) > 0 {
				table(out, out.displacedColumns(list), list.Items)
			}
			if !out.noHeaders && len(list.Survivors) > 0 {
				out.blank()
				out.survivors(list.Survivors)
			}
		},
	})
}

func fateTint(fate report.Fate) tint {
	return map[report.Fate]tint{report.Replaced: green, report.ReplacementPending: red, report.Stuck: red, report.Lost: red, report.Stays: faint}[fate]
}

func (p *page) outageSummary(list *report.OutageList) {
	var names, fates, blocks, down, victims, unmodelled []string
	for _, node := range list.Nodes {
		names = append(names, node.Name)
	}
	counts := map[report.Fate]int{}
	for i := range list.Items {
		d := &list.Items[i]
		if counts[d.Fate]++; d.BlocksDrain != "" {
			at := len(blocks)
			if d.Fate == report.Stays && !d.TiedToNode {
				at = 0 // A budget holds up a drain whatever its flags.
			}
			blocks = slices.Insert(blocks, at, d.Metadata.Ref().String()+": "+d.BlocksDrain)
		}
		for _, victim := range d.Victims {
			victims = append(victims, victimFate(victim))
		}
		unmodelled = append(unmodelled, d.NotModelled...)
	}
	for _, fate := range []report.Fate{report.Replaced, report.ReplacementPending, report.Stuck, report.Lost, report.Stays} {
		if counts[fate] > 0 {
			fates = append(fates, fmt.Sprintf("%d %s", counts[fate], fate))
		}
	}
	verb := map[string]string{"power-cut": "Losing ", "deleted": "Deleting ", "drain": "Draining "}[list.Mode]
	p.say(bold, verb+units.Names(names)+": "+cmp.Or(strings.Join(fates, ", "), "no pods run there")+".")
	p.field("When", describeTimeline(list))
	p.fields("Blocks", blocks)
	for _, d := range list.Downtime {
		until := " until someone acts"
		if d.Seconds != nil && *d.Seconds == 0 {
			until = " while it restarts"
		} else if d.Seconds != nil {
			until = " for " + seconds(*d.Seconds) + " and its start-up"
		}
		down = append(down, d.Namespace+"/"+d.Workload.Name+until)
	}
	p.fields("Down", down)
	p.fields("Victims", victims)
	var evicting []string
	for _, node := range list.Survivors {
		if node.HeadroomAfterBytes != nil && *node.HeadroomAfterBytes < 0 {
			evicting = append(evicting, node.Name)
		}
	}
	if evicting != nil {
		p.field("Risk", "the moved pods push "+units.Names(evicting)+" past the headroom")
	}
	var commands []string
	risk := ""
	for i := range list.Items {
		if d := &list.Items[i]; d.Command != "" && !slices.Contains(commands, d.Command) {
			commands, risk = append(commands, d.Command), cmp.Or(risk, d.Risk)
		}
	}
	p.fields("Free", commands)
	p.field("", risk)
	if slices.Sort(unmodelled); unmodelled != nil {
		p.field("Unless", "not modelled: "+units.Names(slices.Compact(unmodelled)))
	}
	if list.Assumptions != nil && p.wide {
		p.field("Assumes", strings.Join(list.Assumptions, " "))
	}
}

// fields writes the first few lines under one label.
func (p *page) fields(label string, lines []string) {
	for i, line := range lines {
		if i == subjectsShown && len(lines) > i+1 && !p.wide {
			p.field("", fmt.Sprintf("%d more; -o wide shows them all", len(lines)-i))
			return
		}
		p.labelled(label, line) // Not wrapped, as it may be a command to paste.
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
		if text += ", tainted at " + seconds(slices.Min(tainted)); slices.Max(tainted) > slices.Min(tainted) {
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
				return "at once"
			}
			return approx(seconds(*d.DeletedAfterSeconds), report.Estimated)
		}),
		col("POD", func(d *report.Displaced) string { return d.Metadata.Ref().String() }),
		col("FATE", func(d *report.Displaced) string { return string(d.Fate) }).tinted(func(d *report.Displaced) tint { return fateTint(d.Fate) }),
		col("DETAIL", func(d *report.Displaced) string {
			if len(d.Victims) > 0 {
				return "~" + d.ReplacementNode + ", preempts " + p.someNames(victimNames(d.Victims))
			}
			return cmp.Or(d.Reason, "~"+d.ReplacementNode)
		}),
	}
	if len(list.Nodes) > 1 {
		columns = slices.Insert(columns, 2, col("NODE", func(d *report.Displaced) string { return d.Node }).spared(1))
	}
	return columns
}

func (p *page) survivors(all []report.Survivor) {
	shown := all
	if !p.wide {
		shown = all[:min(len(all), queueRows)]
	}
	table(p, []column[report.Survivor]{
		col("SURVIVOR", func(s *report.Survivor) string { return s.Name }),
		col("ARRIVALS", func(s *report.Survivor) string { return strconv.Itoa(s.Arrivals) }),
		col("HEADROOM", func(s *report.Survivor) string { return size(s.HeadroomBytes) }),
		col("AFTER", func(s *report.Survivor) string { return approx(size(s.HeadroomAfterBytes), report.Estimated) }),
	}, shown)
	if hidden := len(all) - len(shown); hidden > 0 {
		p.say(faint, fmt.Sprintf("%d more with more room; -o wide shows them all.", hidden))
	}
}

// Scenarios prints the answer of `outage --each`.
func (p *Printer) Scenarios(list *report.ScenarioList) error {
	number := func(header string, n func(*report.Scenario) int) column[report.Scenario] {
		return col(header, func(s *report.Scenario) string { return strconv.Itoa(n(s)) })
	}
	return p.print(answer{
		document: list, notes: list.Notes,
		items:  itemsOf(list.Items, func(s *report.Scenario) item { return item{list.Each + "/" + s.Metadata.Name, s} }),
		fields: []string{"metadata.name", "survivable", "pods", "replaced", "pending", "stuck", "lost", "preempted", "workloadsDown", "leastHeadroomBytes"},
		human: func(out *page) {
			table(out, []column[report.Scenario]{
				col(strings.ToUpper(list.Each), func(s *report.Scenario) string { return s.Metadata.Name }),
				col("RECOVERS", func(s *report.Scenario) string { return map[bool]string{true: "yes", false: "no"}[s.Survivable] }).
					tinted(func(s *report.Scenario) tint { return map[bool]tint{true: green, false: red}[s.Survivable] }),
				number("REPLACED", func(s *report.Scenario) int { return s.Replaced }).spared(2),
				number("PENDING", func(s *report.Scenario) int { return s.Pending }),
				number("STUCK+STAYS", func(s *report.Scenario) int { return s.Stuck }),
				number("LOST", func(s *report.Scenario) int { return s.Lost }),
				number("PREEMPTED", func(s *report.Scenario) int { return s.Preempted }).spared(1),
				number("DOWN", func(s *report.Scenario) int { return s.WorkloadsDown }),
				col("LEAST-HEADROOM", func(s *report.Scenario) string {
					if s.Replaced == 0 && s.LeastHeadroomBytes == nil {
						return none
					}
					return approx(size(s.LeastHeadroomBytes), report.Estimated)
				}),
			}, list.Items)
			if out.noHeaders {
				return
			}
			out.blank()
			if bad := slices.IndexFunc(append(list.Items, report.Scenario{Survivable: true}), func(s report.Scenario) bool { return s.Survivable }); bad > 0 {
				out.say(plain, fmt.Sprintf("%d of %s cannot be lost without lasting harm. Worst: %s", bad, units.Count(len(list.Items), list.Each), list.Items[0].Metadata.Name))
			} else {
				out.say(plain, "Any one "+list.Each+" can be lost: every pod finds a new place.")
			}
		},
	})
}
