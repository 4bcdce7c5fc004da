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
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

type podsFlags struct {
	output        outputFlags
	analysis      analysisFlags
	watch         watchFlags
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

  # The order under disk pressure; the kernel's order, where QoS decides
  kubectl headroom pods -A --resource disk
  kubectl headroom pods -A --order oom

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
	f.watch.register(command)
	f.analysis.register(command)
	f.analysis.registerResource(command)
	sizeFlag(flags, &f.analysis.Grow, "grow", "With a name: show what follows if that pod grows by this much")
	selectorFlag(flags, &f.query.Selector, "pods")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Show the pods of all namespaces")
	choiceFlag(command, flags, &f.order, "order", "List each node's pods by", "kubelet", "qos", "oom")
	f.rows.register(command, &f.query.SortBy, slices.Sorted(maps.Keys(analysis.PodOrders())))
	return command
}

func (f *podsFlags) validate(command *cobra.Command, args []string) error {
	f.query.ByQOS = f.order == "qos"
	var err error
	if f.query.PodQuery, f.query.Node, err = resolveTarget(command, args, f.query.Selector, &f.allNamespaces); err != nil {
		return err
	}
	switch {
	case f.order == "oom" && f.analysis.Resource != eviction.Memory:
		return errors.New("--order oom is about memory; leave out --resource")
	case f.order == "oom" && f.query.SortBy != "":
		return errors.New("--order oom lists containers, which --sort-by sorts only by a JSONPath such as .usageBytes")
	case f.query.Name == "":
		return refuseFlags(command, "needs the name of the pod that grows; for all pods use 'kubectl headroom nodes --grow'", "grow")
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
	options := f.analysis.toOptions(global)
	return f.watch.answer(ctx, from, printer, question{
		request: cluster.Request{Node: query.Node, Pods: &query.PodQuery, FullSummary: query.Name != "" || options.Resource != eviction.Memory},
		options: options,
		show: func(snap *snapshot.Snapshot, options analysis.Options, printer *render.Printer) error {
			if query.Name != "" {
				return showPod(ctx, from, printer, snap, query.PodQuery, options)
			}
			return f.showList(snap, query, options, printer)
		},
	})
}

func (f *podsFlags) showList(snap *snapshot.Snapshot, query analysis.PodQuery, options analysis.Options, printer *render.Printer) error {
	if f.order == "oom" {
		list, err := analysis.Containers(snap, query, options)
		if err == nil {
			list.Items, err = arrange(f.rows, list.Items)
		}
		if err != nil {
			return err
		}
		return printer.Containers(list)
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

// showPod explains a pod's place in the queue or, if it is dead or gone, what killed it.
func showPod(ctx context.Context, from *origin, printer *render.Printer, snap *snapshot.Snapshot, query snapshot.PodQuery, options analysis.Options) error {
	pod, notFound := analysis.Pod(snap, query.Namespace, query.Name, options)
	if notFound != nil || pod.Unranked == report.Finished || pod.Terminating {
		if deaths, err := from.deaths(ctx, analysis.DeathQuery{PodQuery: query}); err == nil && len(deaths.Items) > 0 {
			if notFound != nil {
				return printer.Deaths(deaths, render.InFull)
			}
			if !deaths.Items[0].Deleted {
				pod.Death = &deaths.Items[0]
			}
		}
	}
	if notFound != nil {
		return notFound
	}
	return printer.Pod(pod)
}
