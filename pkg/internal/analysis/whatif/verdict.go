package whatif

import (
	"cmp"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/simreason"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// describePod gives the verdict on one new pod.
func (f *fitter) describePod(p *simulation.Pod) report.Fit {
	spec, refusal := p.Spec, simreason.Explain(p.NotCreated)
	item := report.Fit{
		TypeMeta:          report.Type("PodFit"),
		Metadata:          report.Metadata{Namespace: spec.Namespace, Name: spec.Name},
		Workload:          workloadOf(p),
		Priority:          spec.Priority,
		RequestBytes:      p.Request.Memory,
		RequestMillicores: p.Request.CPU,
		Verdict:           report.Pending,
		Candidates:        []string{},
		Victims:           describeVictims(p.Victims),
		Refused:           refusal.Text,
		RefusedID:         refusal.ID,
		NotModelled:       p.NotModelled,
	}
	if old := p.Predecessor; old != nil && !old.New {
		item.Replaces = old.Spec.Name
	}
	f.describeSchedulingFailure(&item, p)
	switch {
	case p.State == simulation.NotCreated:
	case p.State == simulation.Pending:
		item.Autoscaler = f.autoscaler()
	case isStuck(p):
		waits := whyItWaits(p)
		item.Waits, item.WaitsID = waits.Text, waits.ID
		if p.DiskHolder != nil && p.DiskHolder.Outdated && p.DiskHolder.Workload == p.Workload && p.Workload.Replicas == 1 {
			item.Remedy = message.FitUseRecreate().Text
		}
	default:
		f.describeChoice(&item, p)
		f.describeHeadroom(&item, p)
	}
	return item
}

func workloadOf(p *simulation.Pod) *report.Workload {
	subject := p.Workload.Subject
	if subject.Kind == snapshot.KindPod {
		return (*report.Workload)(p.Spec.Controller())
	}
	return &report.Workload{Kind: subject.Kind, Name: subject.Name}
}

func (f *fitter) describeSchedulingFailure(item *report.Fit, p *simulation.Pod) {
	h := p.SchedulingFailure
	if h == nil {
		return
	}
	for _, obstacle := range h.Obstacles {
		item.Obstacles = append(item.Obstacles, report.Obstacle{Reason: obstacle.Reason, Nodes: obstacle.Nodes})
	}
	if _, done := f.suggestions[h]; !done {
		f.suggestions[h] = f.suggestRequest(p)
	}
	item.WouldFit = f.suggestions[h]
	item.Resizes = roomHeldFrom(f.resizes, item.Obstacles)
}

// describeChoice says which node is chosen, and what else the scheduler could choose.
func (f *fitter) describeChoice(item *report.Fit, p *simulation.Pod) {
	choice := cmp.Or(p.Choice, &simulation.Choice{Node: p.Node})
	item.Verdict = report.Fits
	item.Node = choice.Node
	if len(p.Victims) > 0 {
		item.Verdict = report.Preempts
		item.BudgetViolations = choice.BudgetViolations
	}
	if choice.Candidates != nil {
		item.Candidates = choice.Candidates
	}
	for _, other := range choice.Alternatives {
		alternative := report.Alternative{Node: other.Node}
		for _, victim := range other.Victims {
			alternative.Victims = append(alternative.Victims, report.Ref(victim.Ref()))
		}
		item.Alternatives = append(item.Alternatives, alternative)
	}

	item.Basis = report.Measured
	if len(item.Candidates) > 1 || len(item.Alternatives) > 0 || choice.Sampled {
		item.Basis = report.Estimated
		f.notes.Add(message.FitLikeliestNode())
	}
	if choice.Sampled {
		f.notes.Add(message.FitPreemptionSampled())
	}
}

func (f *fitter) describeHeadroom(item *report.Fit, p *simulation.Pod) {
	arrival, arrived := f.load.arrivals[p]
	current := f.current.headroom(p.Node)
	if !arrived || current == nil {
		f.gaps.Add(gapIn(coverage.SimulatedUsage, message.SimHeadroomUnknown(p.Node)))
		return
	}
	expected := f.load.memoryOf(p)
	item.HeadroomBytes = new(*current - arrival.growth + expected)
	item.HeadroomBasis = f.current.basis(p.Node)
	item.Overcommits = arrival.growth > *current
	if expected > p.Request.Memory {
		item.ExpectedBytes = expected
	}
	if item.Overcommits {
		f.found.add(OnRisk, message.FitMayCauseEviction(refOf(p), p.Node))
		f.overcommitting[p.Workload] = cmp.Or(f.overcommitting[p.Workload], p)
		item.Evicts = f.load.evicted(p.Node, arrival)
	}
}
