package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/snapfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

func newSnapshotCommand(global *globalFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "snapshot FILE",
		Short: "Save the cluster's state, to look at later with --from",
		Long: `Saves what every other command needs, so that --from FILE can answer later with no cluster.
A name that ends in .gz is compressed, and - is standard output.

The file holds names, labels, resources, statuses and usage. It holds no environment variables,
commands, arguments or annotations.`,
		Example: `  # Keep the state during an incident, and look at it afterwards
  kubectl headroom snapshot incident.json.gz
  kubectl headroom nodes --from incident.json.gz

  # Keep a past moment, before Prometheus forgets it
  kubectl headroom snapshot --at 03:12 night.json.gz`,
		Args:              atMost(1, "one file"),
		ValidArgsFunction: firstArgument(cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)),
		RunE:              runWith(global.toSnapshotOptions),
	}
	global.store.registerAt(command)
	return command
}

func (g *globalFlags) toSnapshotOptions(_ *cobra.Command, args []string) (*snapshotOptions, error) {
	if len(args) == 0 || args[0] == "" {
		return nil, errors.New("snapshot needs a file to write, such as cluster.json.gz, or - for standard output")
	}
	s, err := g.toSession(outputFlags{}, nodeview.Options{})
	return &snapshotOptions{session: s, path: args[0], stdout: g.env.streams.Out}, err
}

type snapshotOptions struct {
	session *session
	path    string
	stdout  io.Writer
}

func (o *snapshotOptions) run(ctx context.Context) error {
	views, err := o.session.read(ctx, source.Request{Everything: true, FullSummary: true})
	if err != nil {
		return err
	}
	snap := views.Snapshot()
	gaps := inspect.Gaps(views)
	return o.session.outlet.deliver(answer{notes: gaps, print: func(p *render.Printer) error {
		place, err := o.write(ctx, snap)
		if err != nil {
			return err
		}
		p.Tell(fmt.Sprintf("Saved %s and %s to %s.", units.Count(len(snap.Nodes), "node"), units.Count(len(snap.Pods), "pod"), place))
		p.Notes(gaps)
		return nil
	}})
}

func (o *snapshotOptions) write(ctx context.Context, snap *snapshot.Snapshot) (place string, err error) {
	if o.path == "-" {
		return "standard output", snapfile.Write(o.stdout, snap)
	}
	return o.path, snapfile.Save(ctx, o.path, snap)
}
