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
		Short: "Show what happens, and when, if nodes are lost or drained",
		Long: `Plays out a power cut on a copy of the cluster, and changes nothing in it: when each pod is
deleted, where its replacement lands, and what is left with no ready replica.
The control plane's timings cannot be read, so its defaults are assumed; flags change them.`,
		Example: `  # What if this node dies? Or this zone?
  kubectl headroom outage worker-1
  kubectl headroom outage --zone eu-west-1a

  # What would block a drain?
  kubectl headroom outage worker-1 --drain

  # Would the pool's upgrade go through, with one spare node?
  kubectl headroom outage -l pool=web --drain --serial --surge 1

  # Can we lose any one node? Any one zone?
  kubectl headroom outage --each
  kubectl headroom outage --each=zone

  # In a pipeline: exit with 2 unless any one node can be lost without downtime or evictions
  kubectl headroom outage --each --fail-on risk`,
		ValidArgsFunction: global.completeNames(source.Nodes),
		RunE:              global.withNameExpansion(f.run),
	}
	flags := command.Flags()
	f.output.register(command)
	f.view.registerThresholds(command)
	selectorFlag(flags, &f.query.Selector, "nodes")
	flags.StringSliceVar(&f.query.Zones, "zone", nil, "Lose the nodes of these `zones`")
	flags.BoolVar(&f.deleted, "deleted", false, "The machines are terminated or reclaimed, and their Nodes go")
	flags.BoolVar(&f.drain, "drain", false, "The nodes are drained")
	flags.BoolVar(&f.query.Serial, "serial", false, "With --drain: one node at a time, each returning empty, as in an upgrade")
	flags.IntVar(&f.query.Surge, "surge", 0, "With --serial: this many spare nodes join first")
	choiceFlag(command, flags, &f.failOn, "fail-on",
		"Exit with 2 if a pod does not come back (pending), also on downtime, or also if a remaining node may evict (risk)",
		string(whatif.OnPending), string(whatif.OnDowntime), string(whatif.OnRisk))
	choiceFlag(command, flags, &f.each, "each", "Lose each in turn, worst first", "node", "zone")
	flags.Lookup("each").NoOptDefVal = "node"
	f.registerTimings(flags)
	return command
}

func (f *outageFlags) registerTimings(flags *pflag.FlagSet) {
	timings := &f.query.Timings
	defaults := nodelifecycle.DefaultTimings()
	flags.DurationVar(&timings.Grace, "node-monitor-grace-period", 0,
		"Silence before a node is NotReady (default 50s; 40s before 1.32)")
	flags.Float64Var(&timings.Rate, "node-eviction-rate", defaults.Rate,
		"Nodes tainted a second in each zone")
	flags.Float64Var(&timings.SecondaryRate, "secondary-node-eviction-rate", defaults.SecondaryRate,
		"The same in a large, unhealthy zone")
	flags.Float64Var(&timings.UnhealthyZone, "unhealthy-zone-threshold", defaults.UnhealthyZone,
		"The share of nodes down that makes a zone unhealthy")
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
		return errors.New("--serial plays an upgrade, which drains its nodes; add --drain")
	case f.query.Serial && f.each != "":
		return errors.New("--serial drains each node from where the last left off, and --each from today; give only one")
	case f.query.Surge != 0 && !f.query.Serial:
		return errors.New("--surge adds spare nodes to an upgrade; add --drain --serial")
	case f.query.Surge < 0:
		return errors.New("--surge cannot be negative; give a number of spare nodes")
	case f.each == "node" && len(args) == 1 && args[0] == "zone":
		return errors.New("write --each=zone, with the equals sign")
	case f.query.Selector != nil && f.query.Selector.Empty():
		return errors.New("-l is empty, which would lose every node; give a label, as in -l pool=batch")
	case f.query.Zones != nil && (len(f.query.Zones) == 0 || slices.Contains(f.query.Zones, "")):
		return errors.New("--zone is empty; give a zone's name, as in --zone eu-west-1a")
	case f.each == "" && !f.query.Serial && len(args) == 0 && f.query.Selector == nil && f.query.Zones == nil:
		return errors.New("outage needs the nodes to lose: names, -l SELECTOR, --zone ZONE or --each")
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
