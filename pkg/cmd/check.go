package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/check"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

type checkFlags struct {
	global *globalFlags
	output outputFlags
	view   viewFlags
	query  check.Query
}

func newCheckCommand(global *globalFlags) *cobra.Command {
	f := &checkFlags{global: global, query: check.Query{FailOn: report.LevelError}}
	command := &cobra.Command{
		Use:   "check",
		Short: "Show what is set up to go wrong",
		Long: `Looks at every node's eviction settings and every pod's requests and limits, and lists what is
wrong, most serious first. It exits with 2 when a finding is at or above --fail-on, or
when a read failed that could have shown one.`,
		Example: `  # What is set up to go wrong?
  kubectl headroom check

  # Gate a pipeline on one namespace's pods, but accept pods without requests
  kubectl headroom check -n shop --fail-on warning --ignore no-request`,
		Args: atMost(0, "no arguments"),
		RunE: runWith(f.toOptions),
	}
	f.output.register(command)
	f.view.registerThresholds(command)
	f.view.registerWarn(command)
	selectorFlag(command.Flags(), &f.query.Selector, "nodes")
	choiceFlag(command, command.Flags(), &f.query.FailOn, "fail-on", "Exit with 2 at or above this level", report.Levels()...)
	choicesFlag(command, &f.query.Ignore, "ignore", "Leave out these findings", check.IDs()...)
	global.store.registerAt(command)
	acceptAllNamespaces(command)
	return command
}

func (f *checkFlags) toOptions(*cobra.Command, []string) (*checkOptions, error) {
	viewing, err := f.view.toOptions()
	if err != nil {
		return nil, err
	}
	s, err := f.global.toSession(f.output, viewing)
	if err != nil {
		return nil, err
	}
	query := f.query
	query.Namespace = *f.global.connection.Namespace
	return &checkOptions{session: s, query: query}, nil
}

type checkOptions struct {
	session *session
	query   check.Query
}

func (o *checkOptions) run(ctx context.Context) error {
	request := source.Request{NodeSelector: o.query.Selector, FullSummary: true, AllPods: true}
	if o.readsAll() {
		request = forAdvice(request)
	}
	views, err := o.session.read(ctx, request)
	if err != nil {
		return err
	}
	findings, err := check.Run(views, o.query)
	if err != nil {
		return err
	}
	list, gaps, checks := findings.Answer(o.adviceFor(ctx, findings.NeedsAdvice(), views))
	a := answer{print: func(p *render.Printer) error { return p.Findings(list) }, notes: list.Notes}
	if err := coverage.Evaluate(gaps, checks...); err != nil {
		a.gate = gateError(err.Error())
	}
	return o.session.outlet.deliver(a)
}

// readsAll is false for some nodes only, and for metrics, which have no remedy.
func (o *checkOptions) readsAll() bool {
	return (o.query.Selector == nil || o.query.Selector.Empty()) && !o.session.outlet.printer.Format.Metrics()
}

func (o *checkOptions) adviceFor(ctx context.Context, workloads []snapshot.Subject, views *nodeview.Views) map[snapshot.Subject]*report.Advice {
	back := hindsight{namespace: o.query.Namespace}
	switch {
	case workloads == nil, o.session.outlet.printer.Format.Metrics():
	case o.readsAll():
		history, _ := o.session.history(ctx, views, back) // The advice says what it is sized from.
		return advice.New(views, history).ForAll(o.query.Namespace)
	default:
		near := source.Near{Nodes: views.Snapshot().NodeNames(), Workloads: workloads}
		return o.session.advisorNear(ctx, near, views.Snapshot(), back).ForAll(o.query.Namespace)
	}
	return nil
}
