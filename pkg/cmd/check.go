package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/check"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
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
when a read failed that could have shown one. With --prometheus or --observe, it also finds memory leaks.`,
		Example: `  # What is set up to go wrong?
  kubectl headroom check

  # Which workloads leak? Without Prometheus, sample usage for ten minutes
  kubectl headroom check --prometheus auto
  kubectl headroom check --observe 10m

  # Gate a pipeline on one namespace's pods, but accept pods without requests
  kubectl headroom check -n shop --fail-on warning --ignore no-request`,
		Args: atMost(0, "no arguments"),
		RunE: f.run,
	}
	f.output.register(command)
	f.view.registerThresholds(command)
	f.view.registerWarn(command)
	selectorFlag(command.Flags(), &f.query.Selector, "nodes")
	choiceFlag(command, command.Flags(), &f.query.FailOn, "fail-on", "Exit with 2 at or above this level", report.Levels()...)
	choicesFlag(command, &f.query.Ignore, "ignore", "Leave out these findings", check.IDs()...)
	global.observe.register(command)
	global.prometheus.registerAt(command)
	acceptAllNamespaces(command)
	return command
}

func (f *checkFlags) run(command *cobra.Command, _ []string) error {
	viewing, err := f.view.toOptions()
	if err != nil {
		return err
	}
	s, err := f.global.toSession(f.output, viewing)
	if err != nil {
		return err
	}
	query := f.query
	query.Namespace = *f.global.connection.Namespace
	observed := engine.ObserveQuery{Length: f.global.observe.length, Selector: query.Selector}
	return s.printResult(s.answerAfterObserving(command, observed, func() (engine.Result, error) {
		return s.engine.Check(command.Context(), query, !s.printer.Format.Metrics())
	}))
}
