package cmd

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/tui"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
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

  # One row for each workload, the most exposed first
  kubectl headroom pods -n shop --group-by workload

  # What happens if it grows by 500Mi?
  kubectl headroom pod api-7d9c6b5f48-x2x4q -n shop --grow 500Mi

  # The order under disk pressure; the kernel's order, where QoS decides
  kubectl headroom pods -A --resource disk
  kubectl headroom pods -A --order oom

  # From Prometheus: the queue at 03:12; each pod's peak this week
  kubectl headroom pods -A --at 03:12
  kubectl headroom pods -n shop --since 7d

  # The pods of a Deployment (or sts/, ds/, job/), or of a node
  kubectl headroom pods deploy/api -n shop
  kubectl headroom pods node/worker-1`,
		Args:              atMost(1, "at most one name"),
		ValidArgsFunction: firstArgument(global.completeNames(source.Pods)),
		RunE:              global.spellingOut(runWith(f.toOptions)),
	}
	flags := command.Flags()
	f.output.register(command)
	f.output.registerLabelColumns(command)
	f.watch.register(command)
	f.view.registerAll(command)
	f.view.takesAmount(sizeFlag(flags, &f.grow, "grow", "With a name: show what follows if that pod grows by this much"))
	selectorFlag(flags, &f.target.selector, "pods")
	flags.BoolVarP(&f.target.allNamespaces, "all-namespaces", "A", false, "Show the pods of all namespaces")
	choiceFlag(command, flags, &f.order, "order", "List each node's pods by", kubeletOrder, qosOrder, oomOrder)
	choiceFlag(command, flags, &f.groupBy, "group-by", "One row for each", inspect.ByWorkload)
	f.rows.register(command, &f.sortBy, slices.Sorted(maps.Keys(inspect.PodOrders())))
	global.store.registerAt(command)
	global.store.registerSince(command, "Show each pod's peak in this time, such as 7d, from Prometheus")
	return command
}

func (f *podsFlags) toOptions(command *cobra.Command, args []string) (runner, error) {
	viewing, err := f.view.toOptions()
	if err != nil {
		return nil, err
	}
	named, err := f.target.toTarget(command, args)
	if err != nil {
		return nil, err
	}
	if err := f.validate(command, named, viewing); err != nil {
		return nil, err
	}
	if err := f.global.store.checkSince(command, viewing, "watch"); err != nil {
		return nil, err
	}
	s, err := f.global.toSession(f.output, viewing)
	if err != nil {
		return nil, err
	}
	if f.groupBy != "" && s.outlet.printer.Format.Rows() {
		return nil, errors.New("that format has a row for each pod; leave out --group-by, or use -o json for the groups")
	}
	query := inspect.PodQuery{
		Pods:    named.podsIn(s.source.Namespace()),
		Node:    named.node,
		ByQOS:   f.order == qosOrder,
		SortBy:  f.sortBy,
		GroupBy: f.groupBy,
	}
	options := &podsOptions{session: s, query: query, order: f.order, rows: f.rows, grow: f.grow, since: f.global.store.since}
	options.watching = f.watch.on
	return f.watch.toRunner(f.global.env, s, options)
}

func (f *podsFlags) validate(command *cobra.Command, named target, viewing nodeview.Options) error {
	switch {
	case f.order == oomOrder && viewing.Resource != eviction.Memory:
		return errors.New("--order oom is about memory; leave out --resource")
	case f.order == oomOrder && f.sortBy != "":
		return errors.New("--order oom lists containers, which --sort-by sorts only by a JSONPath such as .usageBytes")
	case f.order == oomOrder && f.global.store.since > 0:
		return errors.New("--order oom lists containers, and --since gives the peaks of pods; give only one")
	case f.sortBy == "peak" && f.global.store.since == 0:
		return errors.New("--sort-by peak needs a time to look over, such as --since 7d")
	case f.groupBy != "" && named.pods.Name == "":
		return refuseFlags(command, "acts on rows of pods, and --group-by prints rows of workloads; give only one",
			"grow", "order", "sort-by", "label-columns")
	case named.pods.Name == "":
		return refuseFlags(command, "needs the name of the pod that grows; for all pods use 'kubectl headroom nodes --grow'", "grow")
	}
	return refuseFlags(command, "acts on a list of pods; leave out either it or the name", "selector", "order", "sort-by", "top", "group-by")
}

type podsOptions struct {
	session  *session
	query    inspect.PodQuery
	order    podOrder
	rows     rowFlags
	grow     int64
	since    time.Duration
	watching bool
	// explained is the pod's last restart whose cause has been read, so that a watch reads the events once for each.
	explained time.Time
	kill      *report.Death
}

func (o *podsOptions) request() source.Request {
	beyondMemory := o.query.Pods.Name != "" || o.session.viewing.Resource != eviction.Memory
	return source.Request{Node: o.query.Node, Pods: &o.query.Pods, FullSummary: beyondMemory}
}

func (o *podsOptions) answer(ctx context.Context, input inspect.Input) (_ answer, err error) {
	if snap := input.Views.Snapshot(); o.since > 0 && len(snap.Nodes) > 0 {
		input.Past, err = o.session.peaks(ctx, snap, o.since)
		if err != nil {
			return answer{}, err
		}
	}
	switch {
	case o.query.Pods.Name != "":
		a, err := o.onePod(ctx, input)
		a.page.Pod = &report.Ref{Namespace: o.query.Pods.Namespace, Name: o.query.Pods.Name}
		return a, err
	case o.order == oomOrder:
		return o.containers(input)
	}
	list, err := inspect.Pods(input, o.query)
	if err != nil {
		return answer{}, err
	}
	doubt := firstDoubt(list.Items, podDoubt)
	if list.GroupBy != "" {
		list.Groups = firstOf(list.Groups, o.rows.top)
	} else {
		list.Items, err = arrange(o.rows, list.Items)
	}
	a := answer{
		print: func(p *render.Printer) error { return p.Pods(list, o.query.Pods.Namespace) },
		notes: list.Notes,
		doubt: doubt,
	}
	if list.GroupBy == "" {
		a.page = tui.Answer{Pods: list, Namespace: o.query.Pods.Namespace}
	}
	return a, err
}

func (o *podsOptions) containers(input inspect.Input) (answer, error) {
	list, err := inspect.Containers(input, o.query)
	if err != nil {
		return answer{}, err
	}
	list.Items, err = arrange(o.rows, list.Items)
	return answer{print: func(p *render.Printer) error { return p.Containers(list) }, notes: list.Notes}, err
}

// onePod explains a pod's place in the queue or, if it is dead or gone, what killed it.
func (o *podsOptions) onePod(ctx context.Context, input inspect.Input) (answer, error) {
	pod, notFound := inspect.Pod(input, o.query.Pods.Namespace, o.query.Pods.Name, o.grow)
	if notFound != nil {
		deaths := o.lastWords(ctx, input.Views.Snapshot())
		if deaths == nil {
			return answer{}, notFound
		}
		o.session.addRemedies(ctx, deaths)
		return deathsAnswer(deaths, render.InFull), nil
	}
	if pod.Unranked == report.Finished || pod.Terminating {
		if deaths := o.deaths(ctx); deaths != nil && !deaths.Items[0].Deleted {
			deaths.Items = deaths.Items[:1]
			o.session.addRemedies(ctx, deaths)
			pod.Death = &deaths.Items[0]
			if deaths.First != nil {
				pod.Advice = &report.Advice{First: deaths.First, Remedy: pod.Death.Remedy, Changes: pod.Death.Changes}
			}
		}
	} else {
		pod.LastKill = o.lastKill(ctx, inspect.LastRestart(input.Views.Snapshot(), pod.Metadata.Ref()))
	}
	if pod.Death == nil && inspect.NeedsAdvice(pod) {
		inspect.AddAdvice(pod, input.Views, o.advisor(ctx, pod, input))
	}
	return answer{print: func(p *render.Printer) error { return p.Pod(pod) }, notes: pod.Notes, doubt: podDoubt(pod)}, nil
}

// advisor reads nothing more in a watch, whose rounds are to stay cheap.
func (o *podsOptions) advisor(ctx context.Context, pod *report.Pod, input inspect.Input) *advice.Advisor {
	snap := input.Views.Snapshot()
	back := hindsight{since: o.since, namespace: pod.Metadata.Namespace}
	if leaking := inspect.Leaking(input, pod.Node); leaking != nil {
		back.growers = map[string][]report.Culprit{pod.Node: leaking}
	}
	if o.watching {
		return o.session.advisorOn(snap, back)
	}
	near := source.Near{Nodes: []string{pod.Node}, Workloads: []snapshot.Subject{subjectOf(pod.Metadata, pod.Workload)}}
	return o.session.advisorNear(ctx, near, snap, back)
}

// lastKill returns what caused the named pod's last restart, if that was a kill.
func (o *podsOptions) lastKill(ctx context.Context, restart time.Time) *report.Death {
	if restart.Equal(o.explained) {
		return o.kill
	}
	o.explained = restart
	o.kill = nil
	if restart.IsZero() {
		return nil
	}
	if deaths := o.deaths(ctx); deaths != nil {
		o.kill = inspect.LastKill(deaths)
	}
	return o.kill
}

// deaths returns those of the named pod, or nil if none is known.
func (o *podsOptions) deaths(ctx context.Context) *report.DeathList {
	list, err := o.session.deaths(ctx, inspect.TerminationQuery{Pods: o.query.Pods})
	if err != nil || len(list.Items) == 0 {
		return nil
	}
	return list
}

// lastWords is deaths for a pod that is gone, which a store may still remember.
func (o *podsOptions) lastWords(ctx context.Context, snap *snapshot.Snapshot) *report.DeathList {
	if o.session.source.Prometheus() == nil || snap.IsPast() || o.watching {
		return o.deaths(ctx)
	}
	list, _, err := o.session.recalledDeaths(ctx, inspect.TerminationQuery{Pods: o.query.Pods, Since: o.since})
	if err != nil || len(list.Items) == 0 {
		return nil
	}
	return list
}
