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
		request = forAdvice(request)
	}
	views, err := q.read(ctx, request)
	if err != nil {
		return Result{}, err
	}
	findings, err := check.Run(views, query)
	if err != nil {
		return Result{}, err
	}

	var advised map[snapshot.Subject]*report.Advice
	wanted := historyQuery{namespace: query.Namespace}
	switch workloads := findings.NeedsAdvice(); {
	case workloads == nil || !withAdvice:
	case readsAll:
		advised = advice.New(views, q.optionalHistory(ctx, views, wanted)).ForAll(query.Namespace)
	default:
		near := source.Near{Nodes: views.Snapshot().NodeNames(), Workloads: workloads}
		advised = q.advisorNear(ctx, near, views.Snapshot(), wanted).ForAll(query.Namespace)
	}
	list, record, checks := findings.Answer(advised, q.notes...)
	return finish(q, coverage.Answer[*report.FindingList]{Report: list, Coverage: record, Checks: checks}, ctx.Err())
}
