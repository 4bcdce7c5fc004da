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

// Fits prints the answer of `fit`.
func (p *Printer) Fits(list *report.FitList) error {
	return p.print(answer{
		document: list, notes: list.Notes, empty: "The input makes no pods.",
		items: itemsOf(list.Items, func(f *report.Fit) item { return item{"pod/" + f.Metadata.Name, f} }),
		fields: []string{
			"metadata.namespace", "metadata.name", "verdict", "node", "basis", "victims[*].name",
			"requestBytes", "requestMillicores", "headroomBytes", "overcommits", "refused",
		},
		lastFields: []string{"headroomBasis"},
		human: func(out *page) {
			switch {
			case len(list.Items) == 1 && !out.noHeaders:
				out.fit(&list.Items[0])
			case len(list.Items) > 0:
				out.fitTable(list.Items)
			}
		},
	})
}

func verdictTint(f *report.Fit) tint {
	switch {
	case f.Verdict == report.Pending:
		return red
	case f.Verdict == report.Preempts, f.Overcommits:
		return yellow
	}
	return green
}

func (p *page) fitTable(fits []report.Fit) {
	counts := map[report.Verdict]int{}
	var troubled []*report.Fit
	type kind struct {
		workload    report.Workload
		verdict     report.Verdict
		overcommits bool
	}
	explained := map[kind]bool{}
	for i := range fits {
		f := &fits[i]
		counts[f.Verdict]++
		// The first pod of a workload to meet each kind of trouble is explained.
		k := kind{*cmp.Or(f.Workload, &report.Workload{}), f.Verdict, f.Overcommits}
		if (f.Verdict != report.Fits || f.Overcommits || f.NotModelled != nil) && !explained[k] {
			explained[k] = true
			troubled = append(troubled, f)
		}
	}
	table(p, []column[report.Fit]{
		col("POD", func(f *report.Fit) string { return f.Metadata.Ref().String() }),
		col("VERDICT", func(f *report.Fit) string { return string(f.Verdict) }).tinted(verdictTint),
		col("NODE", func(f *report.Fit) string { return approx(cmp.Or(f.Node, none), f.Basis) }),
		col("CANDIDATES", func(f *report.Fit) string { return strconv.Itoa(len(f.Candidates)) }).spared(1),
		col("NOTE", func(f *report.Fit) string {
			switch {
			case len(f.Victims) > 0:
				return "preempts " + p.someNames(victimNames(f.Victims))
			case f.Overcommits:
				return "only " + approx(size(f.HeadroomBytes), f.HeadroomBasis) + " of real headroom"
			case len(f.Obstacles) > 0:
				return f.Obstacles[0].Reason
			case f.Refused != "":
				return "not created"
			case f.Replaces != "":
				return "replaces " + f.Replaces
			}
			return ""
		}),
	}, fits)
	if p.noHeaders {
		return
	}
	for _, f := range troubled {
		p.blank()
		p.fit(f)
	}
	p.blank()
	p.say(plain, fmt.Sprintf("%d pods: %d fit, %d preempt, %d pending.",
		len(fits), counts[report.Fits], counts[report.Preempts], counts[report.Pending]))
}

func victimNames(victims []report.Victim) []string {
	names := make([]string, len(victims))
	for i, victim := range victims {
		names[i] = victim.String()
	}
	return names
}

func requests(bytes, millicores int64) string {
	return fmt.Sprintf("%s of memory and %dm of CPU", units.Bytes(bytes), millicores)
}

func (p *page) fit(f *report.Fit) {
	name := f.Metadata.Ref().String()
	switch {
	case f.Refused != "":
		p.say(red, name+" is not created: "+f.Refused+".")
	case f.Verdict == report.Pending:
		p.say(red, name+" stays Pending: no node fits, and preemption does not help.")
	case f.Verdict == report.Preempts:
		p.say(yellow, name+" preempts "+strings.Join(victimNames(f.Victims), ", ")+" on "+approx(f.Node, f.Basis)+".")
	case len(f.Candidates) == 1:
		p.say(verdictTint(f), name+" fits on "+f.Node+" only.")
	default:
		p.say(verdictTint(f), fmt.Sprintf("%s fits on %d nodes, likeliest %s.", name, len(f.Candidates), approx(f.Node, f.Basis)))
	}
	p.field("Asks", fmt.Sprintf("%s, at priority %d", requests(f.RequestBytes, f.RequestMillicores), f.Priority))
	if f.Verdict == report.Pending && f.Replaces != "" {
		p.field("Risk", "the running pod "+f.Replaces+" is deleted first, so a replica is lost")
	}
	if f.Overcommits {
		room := approx(size(f.HeadroomBytes), f.HeadroomBasis)
		p.field("Risk", "it fits by requests, but "+f.Node+" has only "+room+" of real headroom: "+
			"pods are evicted if it uses what it asks for")
	}
	if len(f.Candidates) > 1 {
		p.field("Nodes", units.Names(f.Candidates))
	}
	label := "Then"
	for _, victim := range f.Victims {
		p.field(label, victimFate(victim))
		label = ""
	}
	if f.BudgetViolations > 0 {
		p.field("Budget", "a PodDisruptionBudget is overridden for "+units.Count(f.BudgetViolations, "victim"))
	}
	var others []string
	for _, other := range f.Alternatives {
		others = append(others, strings.Join(refNames(other.Victims), "+")+" on "+other.Node)
	}
	if others != nil {
		p.field("Or", "by chance: "+units.Names(others))
	}
	label = "Why"
	for _, obstacle := range f.Obstacles {
		nodes := units.Names(obstacle.Nodes)
		if p.wide {
			nodes = strings.Join(obstacle.Nodes, ", ")
		}
		p.field(label, obstacle.Reason+": "+nodes)
		label = ""
	}
	var resizes []string
	for _, held := range f.Resizes {
		resizes = append(resizes, fmt.Sprintf("the %s resize of %s holds %s on %s",
			held.State, held.Ref, units.Requests(held.HeldBytes, held.HeldMillicores), held.Node))
	}
	p.field("Held", units.Names(resizes))
	smaller := f.WouldFit
	if smaller != nil && (smaller.RequestBytes < f.RequestBytes || smaller.RequestMillicores < f.RequestMillicores) {
		p.field("Fix", fmt.Sprintf("%dMi of memory and %dm of CPU would fit on %s",
			smaller.RequestBytes/units.Mi, smaller.RequestMillicores, smaller.Node))
	}
	if f.Autoscaler != "" {
		p.field("Maybe", "a node may be on its way, as "+f.Autoscaler+" runs here")
	}
	if f.NotModelled != nil {
		p.field("Unless", "not modelled: "+strings.Join(slices.Compact(f.NotModelled), ", "))
	}
}

func victimFate(victim report.Victim) string {
	switch victim.Fate {
	case report.Replaced:
		return victim.String() + " is replaced on " + approx(victim.ReplacementNode, report.Estimated)
	case report.ReplacementPending:
		return victim.String() + "'s replacement finds no room"
	case report.Lost:
		return victim.String() + " has no controller, and is lost"
	}
	return victim.String()
}
