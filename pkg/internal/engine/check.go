package engine

import (
	"context"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/check"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Check answers `check`. Without advice, as for metrics, each finding has only its general remedy and less is read.
func (e Engine) Check(ctx context.Context, query check.Query, withAdvice bool) (Result, error) {
	q := e.newInquiry()
	request := source.Request{NodeSelector: query.Selector, FullSummary: true, AllPods: true}
	readsAll := withAdvice && !narrows(query.Selector)
	if readsAll {
		request = q.forAdvice(request, nil)
	}
	views, err := q.read(ctx, request)
	if err != nil {
		return Result{}, err
	}
	wanted := historyQuery{namespace: query.Namespace, nodeUsage: true}
	var advisor *advice.Advisor
	var past check.History
	if q.hasHistory(views.Snapshot()) {
		history := q.optionalHistory(ctx, views, wanted)
		advisor = advice.New(views, history)
		past = check.History{Usage: advisor.Usage, Nodes: history.NodeUsage, Unread: q.history.err}
	}
	findings, err := check.Run(views, past, query)
	if err != nil {
		return Result{}, err
	}

	var advised map[snapshot.Subject]*report.Advice
	switch workloads := findings.NeedsAdvice(); {
	case workloads == nil || !withAdvice:
	case readsAll && advisor != nil:
		advised = advisor.ForAll(query.Namespace)
	case readsAll:
		advised = advice.New(views, advice.History{}).ForAll(query.Namespace)
	default:
		near := source.Near{Nodes: views.Snapshot().NodeNames(), Workloads: workloads}
		advised = q.advisorNear(ctx, near, views.Snapshot(), wanted).ForAll(query.Namespace)
	}
	list, record, checks := findings.Answer(advised, q.notes...)
	return finish(q, coverage.Answer[*report.FindingList]{Report: list, Coverage: record, Checks: checks}, ctx.Err())
}
