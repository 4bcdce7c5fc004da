package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

type planFlags struct {
	global *globalFlags
	output outputFlags
	view   viewFlags
	target targetFlags
}

func newPlanCommand(global *globalFlags) *cobra.Command {
	f := &planFlags{global: global, output: outputFlags{ownFormat: render.PatchFormat}}
	command := &cobra.Command{
		Use:   "plan [TYPE/NAME | POD]",
		Short: "Recommend requests, limits and kubelet settings",
		Long: `Recommends a request for each workload that uses more than it requests, and
prints the commands. Only a workload that is seen to grow gets a limit, which
needs --prometheus or --observe. With -A or a node, the plan also covers the
kubelets' reservations and thresholds.

The changes are simulated together first, so that no pod is left Pending or is
preempted. This command changes nothing in the cluster.`,
		Example: `  # Make a plan for one namespace, one workload or one node
  kubectl headroom plan -n shop
  kubectl headroom plan deploy/api -n shop
  kubectl headroom plan node/worker-1

  # Make a plan for the whole cluster, from two weeks of usage in Prometheus
  kubectl headroom plan -A --since 14d

  # Write the changes as patches for kustomize
  kubectl headroom plan -n shop -o patch >memory.yaml`,
		Args: atMost(1, "at most one name"),
		RunE: global.withNameExpansion(f.run),
	}
	f.output.register(command)
	f.view.registerThresholds(command)
	f.view.registerWarn(command)
	selectorFlag(command.Flags(), &f.target.selector, "pods")
	command.Flags().BoolVarP(&f.target.allNamespaces, "all-namespaces", "A", false, "Cover all namespaces and the node pools")
	global.observe.register(command)
	global.prometheus.registerSince(command, "Use the usage of this period from Prometheus (default 7d with --prometheus)")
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
