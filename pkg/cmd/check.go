package cmd

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func newCheckCommand(global *globalFlags) *cobra.Command {
	var output outputFlags
	var judging analysisFlags
	var query analysis.CheckQuery
	failOn := report.LevelError
	command := &cobra.Command{
		Use:   "check",
		Short: "Show what is set up to go wrong",
		Long: `Looks at every node's eviction settings and every pod's requests and limits, and lists what is
wrong, most serious first. It exits with 2 when a finding is at or above --fail-on.`,
		Example: `  # What is set up to go wrong?
  kubectl headroom check

  # Gate a pipeline on one namespace's pods, but accept pods without requests
  kubectl headroom check -n shop --fail-on warning --ignore no-request`,
		Args: atMost(0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			from, printer, err := output.prepare(global)
			if err != nil {
				return err
			}
			snap, err := from.read(command.Context(), cluster.Request{NodeSelector: query.Selector, FullSummary: true, AllPods: true})
			if err != nil {
				return err
			}
			query.Namespace = *global.connection.Namespace
			list, err := analysis.Check(snap, query, judging.toOptions(global))
			if err != nil {
				return err
			}
			if err := printer.Findings(list); err != nil {
				return err
			}
			if levels := report.Levels(); len(list.Items) > 0 && slices.Index(levels, list.Items[0].Level) >= slices.Index(levels, failOn) {
				return gateError(fmt.Sprintf("check failed: there are findings of level %s or above (--fail-on)", failOn))
			}
			return nil
		},
	}
	output.register(command)
	judging.register(command)
	selectorFlag(command.Flags(), &query.Selector, "nodes")
	choiceFlag(command, command.Flags(), &failOn, "fail-on", "Exit with 2 at or above this level", report.Levels()...)
	choicesFlag(command, &query.Ignore, "ignore", "Leave out these findings", analysis.CheckIDs()...)
	acceptAllNamespaces(command)
	return command
}
