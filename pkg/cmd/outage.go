package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
)

type outageFlags struct {
	output         outputFlags
	analysis       analysisFlags
	query          analysis.OutageQuery
	deleted, drain bool
	each           string
}

func newOutageCommand(global *globalFlags) *cobra.Command {
	f := &outageFlags{}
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

  # Can we lose any one node? Any one zone?
  kubectl headroom outage --each
  kubectl headroom outage --each=zone`,
		ValidArgsFunction: global.completeNames("nodes"),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.validate(args); err != nil {
				return err
			}
			return f.run(command.Context(), global)
		},
	}
	flags, timings, defaults := command.Flags(), &f.query.Timings, scheduling.DefaultTimings()
	f.output.register(command)
	f.analysis.registerThresholds(command)
	selectorFlag(flags, &f.query.Selector, "nodes")
	flags.StringSliceVar(&f.query.Zones, "zone", nil, "Lose the nodes of these `zones`")
	flags.BoolVar(&f.deleted, "deleted", false, "The machines are terminated or reclaimed, and their Nodes go")
	flags.BoolVar(&f.drain, "drain", false, "The nodes are drained")
	choiceFlag(command, flags, &f.each, "each", "Lose each in turn, worst first", "node", "zone")
	flags.Lookup("each").NoOptDefVal = "node"
	flags.DurationVar(&timings.Grace, "node-monitor-grace-period", 0, "Silence before a node is NotReady (default 50s; 40s before 1.32)")
	flags.Float64Var(&timings.Rate, "node-eviction-rate", defaults.Rate, "Nodes tainted a second in each zone")
	flags.Float64Var(&timings.SecondaryRate, "secondary-node-eviction-rate", defaults.SecondaryRate, "The same in a large, unhealthy zone")
	flags.Float64Var(&timings.UnhealthyZone, "unhealthy-zone-threshold", defaults.UnhealthyZone, "The share of nodes down that makes a zone unhealthy")
	flags.IntVar(&timings.LargeZone, "large-cluster-size-threshold", defaults.LargeZone, "A zone with more nodes than this is large")
	return command
}

func (f *outageFlags) validate(args []string) error {
	for _, arg := range args {
		f.query.Names = append(f.query.Names, arg[strings.Index(arg, "/")+1:])
	}
	t := f.query.Timings
	switch f.query.Mode = analysis.PowerCut; {
	case f.deleted && f.drain:
		return errors.New("--deleted and --drain are different ways to lose a node; give only one")
	case f.each == "node" && len(args) == 1 && args[0] == "zone":
		return errors.New("write --each=zone, with the equals sign")
	case f.each == "" && len(args) == 0 && f.query.Selector == nil && f.query.Zones == nil:
		return errors.New("outage needs the nodes to lose: names, -l SELECTOR, --zone ZONE or --each")
	case t.Grace < 0 || min(t.Rate, t.SecondaryRate, t.UnhealthyZone) < 0:
		return errors.New("the control plane's timings cannot be negative")
	case f.deleted:
		f.query.Mode = analysis.Deleted
	case f.drain:
		f.query.Mode = analysis.Drain
	}
	return nil
}

func (f *outageFlags) run(ctx context.Context, global *globalFlags) error {
	from, printer, err := f.output.prepare(global)
	if err != nil {
		return err
	}
	snap, err := from.read(ctx, cluster.Request{Policies: true})
	if err != nil {
		return err
	}
	if f.each != "" {
		list, err := analysis.Scenarios(snap, f.each, f.query, f.analysis.toOptions(global))
		if err != nil {
			return err
		}
		return printer.Scenarios(list)
	}
	list, err := analysis.Outage(snap, f.query, f.analysis.toOptions(global))
	if err != nil {
		return err
	}
	return printer.Outage(list)
}
