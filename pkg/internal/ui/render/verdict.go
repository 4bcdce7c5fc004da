package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func requests(bytes, millicores int64) string {
	return fmt.Sprintf("%s of memory and %dm of CPU", units.Bytes(bytes), millicores)
}

// fit writes the verdict on one pod in full.
func (p *page) fit(f *report.Fit) {
	p.say(verdictTint(f), describeVerdict(f))
	p.field("Asks", fmt.Sprintf("%s, at priority %d", requests(f.RequestBytes, f.RequestMillicores), f.Priority))
	if f.Verdict == report.Pending && f.Replaces != "" {
		p.field("Risk", "the running pod "+f.Replaces+" is deleted first, so a replica is lost")
	}
	if f.Overcommits {
		p.field("Risk", describeOvercommit(f))
	}
	if len(f.Candidates) > 1 {
		p.field("Nodes", units.Names(f.Candidates))
	}
	p.preemption(f)
	p.obstacles(f)
	if f.SchedulerMessage != "" {
		p.field("Today", "the scheduler says: "+f.SchedulerMessage)
	}
	p.field("Fix", describeWouldFit(f.WouldFit))
	p.field("Fix", f.Remedy)
	if f.Autoscaler != "" {
		p.field("Maybe", "a node may be on its way, as "+f.Autoscaler+" runs here")
	}
	if f.NotModelled != nil {
		p.field("Unless", "not modelled: "+strings.Join(slices.Compact(f.NotModelled), ", "))
	}
}

func describeWouldFit(smaller *report.WouldFit) string {
	if smaller == nil {
		return ""
	}
	text := fmt.Sprintf("%dMi of memory and %dm of CPU would fit on %s",
		smaller.RequestBytes/units.Mi, smaller.RequestMillicores, smaller.Node)
	if smaller.HeadroomBytes == nil {
		text += ". Only requests were checked, because the node's headroom is unknown"
	}
	return text
}

func describeVerdict(f *report.Fit) string {
	name := f.Metadata.Ref().String()
	switch {
	case f.Refused != "":
		return name + " is not created. " + f.Refused
	case f.Waits != "":
		return name + " stays Pending. " + f.Waits
	case f.Verdict == report.Pending:
		return name + " stays Pending: no node fits, and preemption does not help."
	case f.Verdict == report.Preempts:
		return name + " preempts " + strings.Join(victimNames(f.Victims), ", ") + " on " + approx(f.Node, f.Basis) + "."
	case len(f.Candidates) <= 1:
		return name + " fits on " + f.Node + " only."
	}
	return fmt.Sprintf("%s fits on %d nodes, likeliest %s.", name, len(f.Candidates), approx(f.Node, f.Basis))
}

func describeOvercommit(f *report.Fit) string {
	evicted := "pods are evicted"
	if len(f.Evicts) > 0 {
		evicted = "it evicts " + units.Names(refNames(f.Evicts))
	}
	uses := "what it asks for"
	if f.ExpectedBytes > 0 {
		uses = "the " + units.Bytes(f.ExpectedBytes) + " that its replicas do"
	}
	room := approx(size(f.HeadroomBytes), f.HeadroomBasis)
	return "it fits by requests, but " + f.Node + " has only " + room + " of real headroom: " + evicted + " if the pod uses " + uses
}

func (p *page) preemption(f *report.Fit) {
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
}

func (p *page) obstacles(f *report.Fit) {
	label := "Why"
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
}

func victimFate(victim report.Victim) string {
	switch {
	case victim.Fate == report.Replaced && victim.ReplacementNode != "":
		return victim.String() + " is replaced on " + approx(victim.ReplacementNode, report.Estimated) + "."
	case victim.Fate == report.Replaced:
		return victim.String() + " needs no replacement. " + victim.Reason
	case victim.Fate == report.ReplacementPending:
		return victim.String() + "'s replacement stays Pending. " + victim.Reason
	}
	return victim.String() + " is lost. " + victim.Reason
}
