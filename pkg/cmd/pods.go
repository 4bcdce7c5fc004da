package cmd

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// podOrder is the value of --order.
type podOrder string

const (
	kubeletOrder podOrder = "kubelet"
	qosOrder     podOrder = "qos"
	oomOrder     podOrder = "oom"
)

type podsFlags struct {
	global  *globalFlags
	output  outputFlags
	view    viewFlags
	watch   watchFlags
	rows    rowFlags
	target  targetFlags
	order   podOrder
	sortBy  string
	groupBy string
	grow    int64
}

func newPodsCommand(global *globalFlags) *cobra.Command {
	f := &podsFlags{global: global, order: kubeletOrder}
	command := &cobra.Command{
		Use:     "pods [NAME | TYPE/NAME]",
		Aliases: []string{"po"},
		Short:   "Show the order in which pods are evicted",
		Long: `Shows the order in which each kubelet evicts its pods. Pods without metrics come
first, and then pods that use more than they request. Among those, the lowest
priority comes first, and then the largest overage (usage minus request). The
QoS class does not decide the order.

A rank counts every pod on the node. -n and -l only choose the rows to show.`,
		Example: `  # Show the eviction order of every node, worst node first
  kubectl headroom pods -A

  # Show the pods of one workload, or of one node
  kubectl headroom pods deploy/api -n shop
  kubectl headroom pods node/worker-1

  # Show one row for each workload
  kubectl headroom pods -n shop --group-by workload

  # Show the order under disk pressure, or the order of the kernel's OOM killer
  kubectl headroom pods -A --resource disk
  kubectl headroom pods -A --order oom

  # From Prometheus: show the order at 03:12, or each pod's peak this week
  kubectl headroom pods -A --at 03:12
  kubectl headroom pods -n shop --since 7d`,
		Args:              atMost(1, "at most one name"),
		ValidArgsFunction: firstArgument(global.completeNames(source.Pods)),
		RunE:              global.withNameExpansion(f.run),
	}
	flags := command.Flags()
	f.output.register(command)
	f.output.registerAll(command)
	f.output.registerLabelColumns(command)
	f.watch.register(command)
	f.view.registerAll(command)
	f.view.addAmountFlag(sizeFlag(flags, &f.grow, "grow", "Show what happens if the named pod uses this much more"))
	selectorFlag(flags, &f.target.selector, "pods")
	flags.BoolVarP(&f.target.allNamespaces, "all-namespaces", "A", false, "Show the pods of all namespaces")
	choiceFlag(command, flags, &f.order, "order", "The order in which to list each node's pods", kubeletOrder, qosOrder, oomOrder)
	choiceFlag(command, flags, &f.groupBy, "group-by", "Show one row for each", inspect.ByWorkload)
	f.rows.register(command, &f.sortBy, slices.Sorted(maps.Keys(inspect.PodOrders())))
	global.observe.register(command)
	global.prometheus.registerAt(command)
	global.prometheus.registerSince(command, "Show each pod's peak in this time, such as 7d, from Prometheus")
	return command
}

// newPodCommand is `pods` with the help for one pod. As in kubectl, both words take the same arguments and flags.
func newPodCommand(global *globalFlags) *cobra.Command {
	command := newPodsCommand(global)
	command.Use, command.Aliases = "pod NAME", nil
	command.Short = "Show one pod's risk of eviction, and what to change"
	command.Long = `Shows one pod's risk of eviction, its rank in the eviction order of its node,
and what to change. With --prometheus or --observe, it also draws the pod's
usage over time and says whether the pod leaks.`
	command.Example = `  # Explain one pod. The start of its name is enough
  kubectl headroom pod api-7d9c6b5f48-x2x4q -n shop

  # Show what happens if the pod uses 500Mi more
  kubectl headroom pod api-7d9c6b5f48-x2x4q -n shop --grow 500Mi

  # Find out whether the pod leaks
  kubectl headroom pod api-7d9c6b5f48-x2x4q -n shop --prometheus auto`
	for _, name := range []string{"all", "all-namespaces", "selector", "order", "group-by", "sort-by", "top", "label-columns"} {
		command.Flags().Lookup(name).Hidden = true
	}
	return command
}

func (f *podsFlags) run(command *cobra.Command, args []string) error {
	viewing, err := f.view.toOptions()
	if err != nil {
		return err
	}
	named, err := f.target.toTarget(command, args)
	if err != nil {
		return err
	}
	if err := f.validate(command, named, viewing); err != nil {
		return err
	}
	if err := f.global.prometheus.checkSince(command, viewing, "watch"); err != nil {
		return err
	}
	s, err := f.global.toSession(f.output, viewing)
	if err != nil {
		return err
	}
	if f.groupBy != "" && s.printer.Format.Rows() {
		return errors.New("that format has a row for each pod; leave out --group-by, or use -o json for the groups")
	}
	query := engine.PodsQuery{
		PodQuery: inspect.PodQuery{
			Pods:    named.podsIn(s.engine.Source.Namespace()),
			Node:    named.node,
			ByQOS:   f.order == qosOrder,
			SortBy:  f.sortBy,
			GroupBy: f.groupBy,
		},
		Containers: f.order == oomOrder,
		Grow:       f.grow,
		Since:      f.global.prometheus.since,
	}
	s.layout = layout{rows: f.rows, namespace: query.Pods.Namespace, terminations: render.InFull}
	if f.watch.on && f.global.observe.length == 0 {
		return f.watch.run(command.Context(), f.global.env, s, query)
	}
	observed := engine.ObserveQuery{Length: f.global.observe.length, Pods: &query.Pods}
	return s.printResult(s.answerAfterObserving(command, observed, func() (engine.Result, error) {
		return s.engine.Pods(command.Context(), query)
	}))
}

func (f *podsFlags) validate(command *cobra.Command, named target, viewing nodeview.Options) error {
	switch {
	case f.order == oomOrder && viewing.Resource != eviction.Memory:
		return errors.New("--order oom works only for memory; leave out --resource")
	case f.order == oomOrder && f.sortBy != "":
		return errors.New("--order oom lists containers, which --sort-by sorts only by a JSONPath such as .usageBytes")
	case f.order == oomOrder && f.global.prometheus.since > 0:
		return errors.New("--order oom lists containers, and --since gives the peaks of pods; give only one")
	case f.sortBy == "peak" && f.global.prometheus.since == 0:
		return errors.New("--sort-by peak needs a period; add --since, as in --since 7d")
	case f.global.observe.length > 0 && named.pods.Name == "":
		return errors.New("--observe needs the name of a pod; to look for leaks in all pods, use 'kubectl headroom check --observe'")
	case f.groupBy != "" && named.pods.Name == "":
		return refuseFlags(command, "acts on rows of pods, and --group-by prints rows of workloads; give only one",
			"grow", "order", "sort-by", "label-columns")
	case named.pods.Name == "":
		return refuseFlags(command, "needs the name of the pod that grows; for all pods use 'kubectl headroom nodes --grow'", "grow")
	}
	return refuseFlags(command, "acts on a list of pods; leave out either it or the name", "selector", "order", "sort-by", "top", "group-by")
}
