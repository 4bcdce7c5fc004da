package cmd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
)

type podsFlags struct {
	output        outputFlags
	analysis      analysisFlags
	rows          rowFlags
	query         analysis.PodQuery
	allNamespaces bool
	order         string
}

func newPodsCommand(global *globalFlags) *cobra.Command {
	f := &podsFlags{order: "kubelet"}
	command := &cobra.Command{
		Use:     "pods [NAME | TYPE/NAME]",
		Aliases: []string{"pod", "po"},
		Short:   "Show which pods are evicted first, and why",
		Long: `Shows the order in which each kubelet evicts its pods: those without statistics, then those over
their request, lowest priority first, then largest overage first. QoS class plays no part.
With a name, it explains that pod's place and what would move it back.

A rank counts every pod on the node; -n and -l only choose the rows that are shown.`,
		Example: `  # The queue of every node, worst node first
  kubectl headroom pods -A

  # Where is this pod in the queue, why, and what would move it back?
  kubectl headroom pod api-7d9c6b5f48-x2x4q -n shop

  # What happens if it grows by 500Mi?
  kubectl headroom pod api-7d9c6b5f48-x2x4q -n shop --grow 500Mi

  # The pods of a Deployment (or sts/, ds/, job/), or of a node
  kubectl headroom pods deploy/api -n shop
  kubectl headroom pods node/worker-1`,
		Args:              atMost(1, "at most one name"),
		ValidArgsFunction: firstArgument(global.completeNames("pods")),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.validate(command, args); err != nil {
				return err
			}
			return f.run(command.Context(), global)
		},
	}
	flags := command.Flags()
	f.output.register(command)
	f.output.registerLabelColumns(command)
	f.analysis.register(command)
	sizeFlag(flags, &f.analysis.Grow, "grow", "With a name: show what follows if that pod grows by this much")
	selectorFlag(flags, &f.query.Selector, "pods")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Show the pods of all namespaces")
	choiceFlag(command, flags, &f.order, "order", "How each node's pods are listed; the rank stays the kubelet's", "kubelet", "qos")
	f.rows.register(command, &f.query.SortBy, slices.Sorted(maps.Keys(analysis.PodOrders())))
	return command
}

func (f *podsFlags) validate(command *cobra.Command, args []string) error {
	f.query.ByQOS = f.order == "qos"
	if len(args) > 0 {
		named, err := parseTarget(args[0])
		if err != nil {
			return err
		}
		named.Selector = f.query.Selector
		f.query.PodQuery, f.query.Node = named.PodQuery, named.node
		f.allNamespaces = f.allNamespaces || named.node != "" && !command.Flags().Changed("namespace")
	}
	switch {
	case f.query.Name == "":
		return refuseFlags(command, "needs the name of the pod that grows; for all pods use 'kubectl headroom nodes --grow'", "grow")
	case f.allNamespaces && f.query.Namespace == "":
		return errors.New("a pod's name is looked up in one namespace; use -n, or NAMESPACE/NAME, in place of -A")
	}
	return refuseFlags(command, "acts on a list of pods; leave out either it or the name", "selector", "order", "sort-by", "top")
}

func (f *podsFlags) run(ctx context.Context, global *globalFlags) error {
	from, printer, err := f.output.prepare(global)
	if err != nil {
		return err
	}
	query := f.query
	if !f.allNamespaces {
		query.Namespace = cmp.Or(query.Namespace, from.namespace)
	}
	snap, err := from.read(ctx, cluster.Request{Node: query.Node, Pods: &query.PodQuery})
	if err != nil {
		return err
	}
	options := f.analysis.toOptions(global)
	if query.Name != "" {
		pod, err := analysis.Pod(snap, query.Namespace, query.Name, options)
		if err != nil {
			return err
		}
		return printer.Pod(pod)
	}
	list, err := analysis.Pods(snap, query, options)
	if err != nil {
		return err
	}
	if list.Items, err = arrange(f.rows, list.Items); err != nil {
		return err
	}
	return printer.Pods(list, query.Namespace)
}
