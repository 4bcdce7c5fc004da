package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/pasted"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// maxMessageBytes holds the whole of a kernel's ring buffer, or days of a kubelet's log.
const maxMessageBytes = 8 << 20

type whyFlags struct {
	global  *globalFlags
	output  outputFlags
	target  targetFlags
	since   time.Duration
	message string
}

func newWhyCommand(global *globalFlags) *cobra.Command {
	f := &whyFlags{global: global}
	command := &cobra.Command{
		Use:   "why [POD | TYPE/NAME]",
		Short: "Show what killed a pod",
		Long: `Explains a death from the pod's status and events, even when the pod is already deleted.
With no name it lists every death that the cluster still remembers. "~" marks a likely cause.

With --prometheus it also finds the deaths that the cluster has forgotten, and names who grew.`,
		Example: `  # What killed this pod?
  kubectl headroom why api-7d9c6b5f48-x2x4q -n shop

  # What died in the last half hour?
  kubectl headroom why -A --since 30m

  # The deaths on a node or in a workload, and who holds the memory now
  kubectl headroom why node/worker-1
  kubectl headroom why deploy/api -n shop

  # A node's post-mortem, hours later, with the culprit
  kubectl headroom why node/worker-1 --prometheus auto

  # Explain a message from a ticket, with no cluster
  kubectl headroom why --message 'The node was low on resource: memory.'

  # Or all that a description, events, a kubelet's log and a kernel's show
  cat describe.txt dmesg.txt | kubectl headroom why --message -`,
		Args:              atMost(1, "at most one name"),
		ValidArgsFunction: firstArgument(global.completeNames(source.Pods)),
		RunE:              global.spellingOut(runWith(f.toOptions)),
	}
	flags := command.Flags()
	f.output.register(command)
	selectorFlag(flags, &f.target.selector, "pods that still exist")
	flags.BoolVarP(&f.target.allNamespaces, "all-namespaces", "A", false, "Show the deaths of all namespaces")
	flags.Var(&parsedValue{kind: "duration", parse: func(text string) (err error) {
		f.since, err = units.ParseDuration(text)
		return err
	}}, "since", "Only the deaths within this time, such as 30m or 7d; Prometheus is otherwise read back 24h")
	flags.StringVar(&f.message, "message", "", "Explain the deaths in this `text` (- for standard input), with no cluster")
	return command
}

func (f *whyFlags) toOptions(command *cobra.Command, args []string) (runner, error) {
	if command.Flags().Changed("message") || len(args) == 1 && args[0] == "-" {
		return f.toMessageOptions(args)
	}
	if f.since < 0 {
		return nil, errors.New("--since must be above zero, such as 30m")
	}
	named, err := f.target.toTarget(command, args)
	if err != nil {
		return nil, err
	}
	s, err := f.global.toSession(f.output, nodeview.Options{})
	if err != nil {
		return nil, err
	}
	query := inspect.TerminationQuery{Pods: named.podsIn(s.source.Namespace()), Node: named.node, Since: f.since}
	return &whyOptions{session: s, query: query}, nil
}

func (f *whyFlags) toMessageOptions(args []string) (runner, error) {
	if len(args) > 0 && args[0] != "-" {
		return nil, errors.New("--message takes one argument and no pod; put the text in quotes")
	}
	out, err := f.output.toOutlet(f.global)
	if err != nil {
		return nil, err
	}
	if f.message != "-" && len(args) == 0 {
		return &messageOptions{outlet: out, text: f.message}, nil
	}
	text, err := io.ReadAll(io.LimitReader(textfile.AsUTF8(f.global.env.streams.In), maxMessageBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	if len(text) > maxMessageBytes {
		return nil, errors.New("the text is over 8Mi; cut it down first, as with grep -iE 'evict|oom|memory|killed'")
	}
	return &messageOptions{outlet: out, text: string(text)}, nil
}

// messageOptions explain a pasted text, with no cluster.
type messageOptions struct {
	outlet outlet
	text   string
}

func (o *messageOptions) run(context.Context) error {
	list, err := inspect.PastedTerminations(pasted.Read(o.text))
	if err != nil {
		return err
	}
	return o.outlet.deliver(deathsAnswer(list, render.InFull))
}

type whyOptions struct {
	session *session
	query   inspect.TerminationQuery
}

func (o *whyOptions) run(ctx context.Context) error {
	list, recall, err := o.deaths(ctx)
	if err != nil {
		return err
	}
	o.session.addRemedies(ctx, list)
	layout := render.Collapsed
	switch {
	case o.query.Pods.Name != "":
		layout = render.InFull
	case o.query.Chronicle():
		layout = render.InOrder
		err = o.addNode(ctx, list, recall)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil && len(list.Items) == 0 && list.History == nil {
		return err
	}
	if err != nil {
		inspect.HoldersUnknown(list, err)
	}
	return o.session.outlet.deliver(deathsAnswer(list, layout))
}

// deaths returns no recall unless a store has been read.
func (o *whyOptions) deaths(ctx context.Context) (*report.DeathList, *snapshot.TerminationHistory, error) {
	if o.session.source.Prometheus() != nil {
		return o.session.recalledDeaths(ctx, o.query)
	}
	list, err := o.session.deaths(ctx, o.query)
	return list, nil, err
}

// addNode adds who holds the memory now and, for a node that was asked about, its headroom over time.
func (o *whyOptions) addNode(ctx context.Context, list *report.DeathList, recall *snapshot.TerminationHistory) error {
	node, shortage := inspect.Scene(list, o.query)
	if node == "" {
		return nil
	}
	aboutShortage := *o.session
	aboutShortage.viewing.Resource = shortage
	views, err := aboutShortage.read(ctx, source.Request{Node: node, FullSummary: true})
	if err != nil {
		return err
	}
	if recall != nil && len(recall.Covered) > 0 && o.query.Node != "" {
		o.session.addTimeline(ctx, list, views, node, recall)
	}
	return inspect.AddHolders(list, views, node)
}

func deathsAnswer(list *report.DeathList, layout render.TerminationLayout) answer {
	return answer{
		print: func(p *render.Printer) error { return p.Terminations(list, layout) },
		notes: list.Notes,
		doubt: firstDoubt(list.Items, deathDoubt),
	}
}
