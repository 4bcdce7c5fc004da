package cmd

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

type nodesFlags struct {
	global *globalFlags
	output outputFlags
	view   viewFlags
	watch  watchFlags
	rows   rowFlags
	query  inspect.NodeQuery
}

func newNodesCommand(global *globalFlags) *cobra.Command {
	f := &nodesFlags{global: global}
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

  # From Prometheus: the nodes at 03:12; how close each came this week
  kubectl headroom nodes --at 03:12
  kubectl headroom nodes --since 7d

  # Disk headroom; a gate for scripts
  kubectl headroom nodes --resource disk
  kubectl headroom nodes --fail-below 500Mi`,
		Args:              atMost(1, "at most one name"),
		ValidArgsFunction: firstArgument(global.completeNames(source.Nodes)),
		RunE:              global.spellingOut(runWith(f.toOptions)),
	}
	flags := command.Flags()
	f.output.register(command)
	f.output.registerLabelColumns(command)
	f.watch.register(command)
	f.view.registerAll(command)
	f.view.takesAmount(sizeFlag(flags, &f.query.Grow, "grow", "Show who is evicted if the pods on the node grow by this much"))
	selectorFlag(flags, &f.query.Selector, "nodes")
	choicesFlag(command, &f.query.States, "state", "Only the nodes in these states", report.States()...)
	flags.StringVar(&f.query.GroupBy, "group-by", "", "One row for each value of this `label`, such as a pool or zone")
	f.rows.register(command, &f.query.SortBy, slices.Sorted(maps.Keys(inspect.NodeOrders())))
	f.view.takesAmount(levelFlag(flags, &f.query.FailBelow, "fail-below",
		"Exit with 2 if a node has less headroom than this, or is unknown"))
	global.store.registerAt(command)
	global.store.registerSince(command, "Show each node's lowest headroom and its evictions in this time, such as 7d, from Prometheus")
	acceptAllNamespaces(command)
	return command
}

func (f *nodesFlags) toOptions(command *cobra.Command, args []string) (runner, error) {
	viewing, err := f.view.toOptions()
	if err != nil {
		return nil, err
	}
	name, err := f.nodeName(command, args)
	if err != nil {
		return nil, err
	}
	if err := f.global.store.checkSince(command, viewing, "watch", "grow", "group-by"); err != nil {
		return nil, err
	}
	s, err := f.global.toSession(f.output, viewing)
	if err != nil {
		return nil, err
	}
	if f.query.GroupBy != "" && s.outlet.printer.Format.Rows() {
		return nil, errors.New("that format has a row for each node; use -L LABEL in place of --group-by, or -o json for the groups")
	}
	options := &nodesOptions{session: s, name: name, query: f.query, rows: f.rows, since: f.global.store.since}
	options.query.SoonestFirst = f.watch.on && s.outlet.isScreen()
	if f.mayShortlist() {
		options.shortlist = inspect.Shortlist{Query: f.query, Viewing: s.viewing, Rows: f.rows.top}
	}
	return f.watch.toRunner(f.global.env, s, options)
}

// mayShortlist is true when a few rows are printed, and only the present figures choose them.
// A JSONPath may sort by anything, and a watch follows the deaths on every node.
func (f *nodesFlags) mayShortlist() bool {
	few := f.rows.top > 0 && f.rows.top <= source.MostShortlisted
	return few && f.rows.path == "" && f.global.store.since == 0 && !f.watch.on
}

// nodeName returns the name of the one node in question, if there is one.
func (f *nodesFlags) nodeName(command *cobra.Command, args []string) (string, error) {
	if len(args) == 0 && f.query.GroupBy != "" {
		return "", refuseFlags(command, "acts on rows of nodes, and --group-by prints rows of groups; give only one",
			"grow", "sort-by", "label-columns")
	}
	if len(args) == 0 {
		return "", nil
	}
	name, err := parseNode(args[0])
	if err != nil {
		return "", err
	}
	return name, refuseFlags(command, "picks among many nodes; leave out either it or the name",
		"selector", "state", "top", "group-by", "sort-by")
}

type nodesOptions struct {
	session *session
	// name is empty for a list.
	name  string
	query inspect.NodeQuery
	rows  rowFlags
	since time.Duration
	// shortlist is nil when every node's pods are needed.
	shortlist source.Shortlist
}

func (o *nodesOptions) request() source.Request {
	return source.Request{Node: o.name, NodeSelector: o.query.Selector, FullSummary: true, Shortlist: o.shortlist}
}

func (o *nodesOptions) answer(ctx context.Context, input inspect.Input) (_ answer, err error) {
	if o.since > 0 {
		snap := input.Views.Snapshot()
		input.Past, err = o.session.lows(ctx, snap, o.nodesOf(snap), o.since)
		if err != nil {
			return answer{}, err
		}
	}
	if o.name != "" {
		return o.oneNode(input)
	}
	list, err := inspect.Nodes(input, o.query)
	if err != nil {
		return answer{}, err
	}
	doubt := firstDoubt(list.Items, nodeDoubt)
	if list.GroupBy != "" {
		list.Groups = firstOf(list.Groups, o.rows.top)
	} else {
		list.Items, err = arrange(o.rows, list.Items)
	}
	a := answer{
		print: func(p *render.Printer) error { return p.Nodes(list) },
		notes: list.Notes,
		doubt: doubt,
		gate:  o.gate(input, list.Tally.Nodes, list.Below),
	}
	if list.GroupBy == "" && o.query.Grow == 0 {
		a.page.Nodes = list
	}
	return a, err
}

// nodesOf returns the nodes whose past is in question, or none for all that there have been.
func (o *nodesOptions) nodesOf(snap *snapshot.Snapshot) []string {
	switch {
	case o.name != "":
		return []string{o.name}
	case o.query.Selector != nil && !o.query.Selector.Empty():
		return snap.NodeNames()
	}
	return nil
}

func (o *nodesOptions) oneNode(input inspect.Input) (answer, error) {
	node, err := inspect.Node(input, o.name, o.query.Grow)
	if err != nil {
		return answer{}, err
	}
	var below []string
	if inspect.Below(node, o.query.FailBelow) {
		below = []string{o.name}
	}
	a := answer{
		print: func(p *render.Printer) error { return p.Node(node) },
		notes: node.Notes,
		doubt: nodeDoubt(node),
		gate:  o.gate(input, 1, below),
	}
	if o.query.Grow == 0 {
		a.page.Node = node
	}
	return a, nil
}

// gate fails for no nodes too, so that a mistyped selector cannot pass it.
func (o *nodesOptions) gate(input inspect.Input, nodes int, below []string) error {
	partial := input.Views.Snapshot().Partial()
	switch {
	case o.query.FailBelow != nil && partial != nil:
		return gateError("--fail-below: " + partial.Message)
	case o.query.FailBelow != nil && nodes == 0:
		return gateError("--fail-below: there are no nodes to judge")
	case len(below) > 0:
		return gateError("--fail-below: under " + o.query.FailBelow.String() + " or unknown: " + units.Names(below))
	}
	return nil
}
