package cmd

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/whatif"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
)

type outageFlags struct {
	global  *globalFlags
	output  outputFlags
	view    viewFlags
	query   whatif.OutageQuery
	deleted bool
	drain   bool
	each    string
	failOn  string
}

func newOutageCommand(global *globalFlags) *cobra.Command {
	f := &outageFlags{global: global}
	command := &cobra.Command{
		Use:   "outage (NODE... | -l SELECTOR | --zone ZONE | --each)",
		Short: "Simulate losing or draining nodes",
		Long: `Simulates a power cut on a copy of the cluster. It shows when each pod is
deleted, where its replacement runs, and which workloads have no ready pod.
This command changes nothing in the cluster.

The control plane's timings cannot be read, so their defaults are assumed. The
flags of kube-controller-manager below override them.`,
		Example: `  # Simulate losing one node, or one zone
  kubectl headroom outage worker-1
  kubectl headroom outage --zone eu-west-1a

  # Find out what would block a drain
  kubectl headroom outage worker-1 --drain

  # Simulate the upgrade of a node pool, with one spare node
  kubectl headroom outage -l pool=web --drain --serial --surge 1

  # Simulate losing each node in turn, or each zone
  kubectl headroom outage --each
  kubectl headroom outage --each=zone

  # In a pipeline: exit with 2 if losing a node causes downtime or evictions
  kubectl headroom outage --each --fail-on risk`,
		ValidArgsFunction: global.completeNames(source.Nodes),
		RunE:              global.withNameExpansion(f.run),
	}
	flags := command.Flags()
	f.output.register(command)
	f.output.registerAll(command)
	f.view.registerThresholds(command)
	selectorFlag(flags, &f.query.Selector, "nodes")
	flags.StringSliceVar(&f.query.Zones, "zone", nil, "Simulate the loss of these `zones`")
	flags.BoolVar(&f.deleted, "deleted", false, "Simulate terminated machines, whose Nodes are deleted")
	flags.BoolVar(&f.drain, "drain", false, "Simulate kubectl drain")
	flags.BoolVar(&f.query.Serial, "serial", false, "With --drain: drain one node at a time and bring it back empty, as an upgrade does")
	flags.IntVar(&f.query.Surge, "surge", 0, "With --serial: add this many spare nodes first")
	choiceFlag(command, flags, &f.failOn, "fail-on",
		"Exit with 2 if a pod is not replaced (pending), also on downtime (downtime), or also if a remaining node may evict (risk). One of",
		string(whatif.OnPending), string(whatif.OnDowntime), string(whatif.OnRisk))
	choiceFlag(command, flags, &f.each, "each", "Simulate the loss of each of these in turn", "node", "zone")
	flags.Lookup("each").NoOptDefVal = "node"
	f.registerTimings(flags)
	return command
}

func (f *outageFlags) registerTimings(flags *pflag.FlagSet) {
	timings := &f.query.Timings
	defaults := nodelifecycle.DefaultTimings()
	flags.DurationVar(&timings.Grace, "node-monitor-grace-period", 0,
		"How long a node may be silent before it is NotReady (default 50s, or 40s before 1.32)")
	flags.Float64Var(&timings.Rate, "node-eviction-rate", defaults.Rate,
		"How many nodes of a zone are tainted in a second")
	flags.Float64Var(&timings.SecondaryRate, "secondary-node-eviction-rate", defaults.SecondaryRate,
		"How many nodes of a large, unhealthy zone are tainted in a second")
	flags.Float64Var(&timings.UnhealthyZone, "unhealthy-zone-threshold", defaults.UnhealthyZone,
		"The share of NotReady nodes at which a zone is unhealthy")
	flags.IntVar(&timings.LargeZone, "large-cluster-size-threshold", defaults.LargeZone,
		"A zone with more nodes than this is large")
}

func (f *outageFlags) run(command *cobra.Command, args []string) error {
	if err := f.validate(args); err != nil {
		return err
	}
	query := f.query
	query.Mode = f.mode()
	for _, arg := range args {
		name, err := parseNode(arg)
		if err != nil {
			return err
		}
		query.Names = append(query.Names, name)
	}
	s, err := f.global.toSession(f.output, f.view.options)
	if err != nil {
		return err
	}
	query.FailOn = whatif.FailOn(f.failOn)
	return s.printResult(s.engine.Outage(command.Context(), query, f.each))
}

func (f *outageFlags) validate(args []string) error {
	t := f.query.Timings
	switch {
	case f.deleted && f.drain:
		return errors.New("--deleted and --drain are different ways to lose a node; give only one")
	case f.query.Serial && !f.drain:
		return errors.New("--serial simulates an upgrade, which drains its nodes; add --drain")
	case f.query.Serial && f.each != "":
		return errors.New("--serial drains the nodes one after another, and --each simulates each node by itself; give only one")
	case f.query.Surge != 0 && !f.query.Serial:
		return errors.New("--surge adds spare nodes to an upgrade; add --drain --serial")
	case f.query.Surge < 0:
		return errors.New("--surge cannot be negative; give a number of spare nodes")
	case f.each == "node" && len(args) == 1 && args[0] == "zone":
		return errors.New("write --each=zone, with the equals sign")
	case f.query.Selector != nil && f.query.Selector.Empty():
		return errors.New("-l is empty, and would select every node; give a label, as in -l pool=batch")
	case f.query.Zones != nil && (len(f.query.Zones) == 0 || slices.Contains(f.query.Zones, "")):
		return errors.New("--zone is empty; give a zone's name, as in --zone eu-west-1a")
	case f.each == "" && !f.query.Serial && len(args) == 0 && f.query.Selector == nil && f.query.Zones == nil:
		return errors.New("outage needs some nodes; give their names, -l SELECTOR, --zone ZONE or --each")
	case t.Grace < 0 || min(t.Rate, t.SecondaryRate, t.UnhealthyZone) < 0:
		return errors.New("the control plane's timings cannot be negative")
	}
	return nil
}

func (f *outageFlags) mode() whatif.Mode {
	switch {
	case f.deleted:
		return whatif.Deleted
	case f.drain:
		return whatif.Drain
	}
	return whatif.PowerCut
}
