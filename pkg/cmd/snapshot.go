package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

func newSnapshotCommand(global *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot FILE",
		Short: "Save the cluster's state, to look at later with --from",
		Long: `Saves what every other command needs, so that --from FILE can answer later with no cluster.
A name that ends in .gz is compressed, and - is standard output.

The file holds names, labels, resources, statuses and usage. It holds no environment variables,
commands, arguments or annotations.`,
		Example: `  # Keep the state during an incident, and look at it afterwards
  kubectl headroom snapshot incident.json.gz
  kubectl headroom nodes --from incident.json.gz`,
		Args:              atMost(1, "one file"),
		ValidArgsFunction: firstArgument(cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "" {
				return errors.New("snapshot needs a file to write, such as cluster.json.gz, or - for standard output")
			}
			return saveSnapshot(command.Context(), global, args[0])
		},
	}
}

func saveSnapshot(ctx context.Context, global *globalFlags, path string) error {
	from, printer, err := (&outputFlags{}).prepare(global)
	if err != nil {
		return err
	}
	snap, err := from.read(ctx, cluster.Request{Everything: true, FullSummary: true})
	if err != nil {
		return err
	}
	if path == "-" {
		path, err = "standard output", snap.Write(global.streams.Out)
	} else {
		err = snap.Save(path)
	}
	if err != nil {
		return err
	}
	printer.Tell(fmt.Sprintf("Saved %s and %s to %s.", units.Count(len(snap.Nodes), "node"), units.Count(len(snap.Pods), "pod"), path))
	printer.Notes(analysis.Gaps(snap, analysis.Options{Source: global.source}))
	return nil
}
