package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
)

type planFlags struct {
	global *globalFlags
	output outputFlags
	view   viewFlags
	target targetFlags
}

func newPlanCommand(global *globalFlags) *cobra.Command {
	f := &planFlags{global: global, output: outputFlags{allowsPatch: true}}
	command := &cobra.Command{
		Use:   "plan [TYPE/NAME | POD]",
		Short: "Show the fewest changes that make workloads safe",
		Long: `Gives each workload a request that covers its usage, most urgent first, with the commands to paste.
Only a workload that is seen to grow gets a limit. That needs --prometheus or --observe.
They are tried together on a copy of the cluster first: no pod is left Pending, and none is preempted.
With -A or a node it covers the kubelets' reservations and thresholds too. It changes nothing itself.`,
		Example: `  # What should change in this namespace, in one workload, or on one node?
  kubectl headroom plan -n shop
  kubectl headroom plan deploy/api -n shop
  kubectl headroom plan node/worker-1

  # The whole cluster, sized on two weeks' peaks from Prometheus
  kubectl headroom plan -A --since 14d

  # As patches for kustomize
  kubectl headroom plan -n shop -o patch >memory.yaml`,
		Args: atMost(1, "at most one name"),
		RunE: global.withNameExpansion(f.run),
	}
	f.output.register(command)
	f.view.registerThresholds(command)
	f.view.registerWarn(command)
	selectorFlag(command.Flags(), &f.target.selector, "pods")
	command.Flags().BoolVarP(&f.target.allNamespaces, "all-namespaces", "A", false, "Plan for all namespaces, and for the pools")
	global.observe.register(command)
	global.prometheus.registerSince(command, "Size on the peaks in this time, from Prometheus; 7d where a store is named")
	return command
}

func (f *planFlags) run(command *cobra.Command, args []string) error {
	viewing, err := f.view.toOptions()
	if err != nil {
		return err
	}
	named, err := f.target.toTarget(command, args)
	if err != nil {
		return err
	}
	s, err := f.global.toSession(f.output, viewing)
	if err != nil {
		return err
	}
	scope := advice.Scope{Pods: named.podsIn(s.engine.Source.Namespace()), Node: named.node}
	s.layout.namespace = scope.Pods.Namespace
	return s.printResult(s.answerAfterObserving(command, engine.ObserveQuery{Length: f.global.observe.length}, func() (engine.Result, error) {
		return s.engine.Plan(command.Context(), scope, f.global.prometheus.since)
	}))
}
