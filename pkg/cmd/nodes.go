package cmd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

type nodesFlags struct {
	output   outputFlags
	analysis analysisFlags
	watch    watchFlags
	rows     rowFlags
	query    analysis.NodeQuery
}

func newNodesCommand(global *globalFlags) *cobra.Command {
	f := &nodesFlags{}
	command := &cobra.Command{
		Use:     "nodes [NAME]",
		Aliases: []string{"node", "no"},
		Short:   "Show how far each node is from evicting pods",
		Long: `Shows how much the pods on each node can grow before its kubelet evicts one, worst node first.
With a name, it shows where that node's memory went, its thresholds and its queue.

LIMITED-BY is "node" for memory.available and "pods" for the same threshold on the pods' cgroup.
"~" marks an estimate and "?" what is unknown.`,
		Example: `  # Every node, worst first
  kubectl headroom nodes

  # Where did this node's memory go, and who is in the queue?
  kubectl headroom nodes worker-1

  # Only the nodes in trouble; one row for each zone
  kubectl headroom nodes --state tight,evicting,unknown
  kubectl headroom nodes --group-by topology.kubernetes.io/zone

  # Who is evicted if the pods on each node grow by 1Gi?
  kubectl headroom nodes --grow 1Gi

  # Watch, with the time left until each node evicts
  kubectl headroom nodes -w

  # Disk headroom; a gate for scripts
  kubectl headroom nodes --resource disk
  kubectl headroom nodes --fail-below 500Mi`,
		Args:              atMost(1, "at most one name"),
		ValidArgsFunction: firstArgument(global.completeNames("nodes")),
		RunE: func(command *cobra.Command, args []string) error {
			name, err := f.validate(command, args)
			if err != nil {
				return err
			}
			return f.run(command.Context(), global, name)
		},
	}
	flags := command.Flags()
	f.output.register(command)
	f.output.registerLabelColumns(command)
	f.watch.register(command)
	f.analysis.register(command)
	f.analysis.registerResource(command)
	sizeFlag(flags, &f.analysis.Grow, "grow", "Show who is evicted if the pods on the node grow by this much")
	selectorFlag(flags, &f.query.Selector, "nodes")
	choicesFlag(command, &f.query.States, "state", "Only the nodes in these states", report.States()...)
	flags.StringVar(&f.query.GroupBy, "group-by", "", "One row for each value of this `label`, such as a pool or zone")
	f.rows.register(command, &f.query.SortBy, slices.Sorted(maps.Keys(analysis.NodeOrders())))
	levelFlag(flags, &f.query.FailBelow, "fail-below", "Exit with 2 if a node has less headroom than this, or is unknown")
	acceptAllNamespaces(command)
	return command
}

// validate returns the name of the one node in question, if there is one.
func (f *nodesFlags) validate(command *cobra.Command, args []string) (string, error) {
	if len(args) == 0 {
		if f.query.GroupBy != "" {
			return "", refuseFlags(command, "acts on rows of nodes, and --group-by prints rows of groups; give only one", "grow", "sort-by", "label-columns")
		}
		return "", nil
	}
	name := args[0]
	if kind, rest, found := strings.Cut(name, "/"); found && isKind(kind, "node") {
		name = rest
	}
	if err := validName("node", name); err != nil {
		return "", err
	}
	return name, refuseFlags(command, "picks among many nodes; leave out either it or the name", "selector", "state", "top", "group-by", "sort-by")
}

func (f *nodesFlags) run(ctx context.Context, global *globalFlags, name string) error {
	from, printer, err := f.output.prepare(global)
	if err != nil {
		return err
	}
	if f.query.GroupBy != "" && printer.Format.Rows() {
		return errors.New("that format has a row for each node; use -L LABEL in place of --group-by, or -o json for the groups")
	}
	return f.watch.answer(ctx, from, printer, question{
		request: cluster.Request{Node: name, NodeSelector: f.query.Selector, FullSummary: true},
		options: f.analysis.toOptions(global),
		show: func(snap *snapshot.Snapshot, options analysis.Options, printer *render.Printer) error {
			return f.show(snap, name, options, printer)
		},
	})
}

func (f *nodesFlags) show(snap *snapshot.Snapshot, name string, options analysis.Options, printer *render.Printer) error {
	if name != "" {
		node, err := analysis.Node(snap, name, options)
		if err != nil {
			return err
		}
		var below []string
		if analysis.Below(node, f.query.FailBelow) {
			below = []string{name}
		}
		return cmp.Or(printer.Node(node), f.gate(1, below))
	}
	list, err := analysis.Nodes(snap, f.query, options)
	if err != nil {
		return err
	}
	if list.GroupBy != "" {
		list.Groups = firstOf(list.Groups, f.rows.top)
	} else if list.Items, err = arrange(f.rows, list.Items); err != nil {
		return err
	}
	return cmp.Or(printer.Nodes(list), f.gate(list.Tally.Nodes, list.Below))
}

// gate fails for no nodes too, so that a mistyped selector cannot pass it.
func (f *nodesFlags) gate(nodes int, below []string) error {
	switch {
	case f.query.FailBelow != nil && nodes == 0:
		return gateError("--fail-below: there are no nodes to judge")
	case len(below) > 0:
		return gateError("--fail-below: under " + f.query.FailBelow.String() + " or unknown: " + units.Names(below))
	}
	return nil
}
