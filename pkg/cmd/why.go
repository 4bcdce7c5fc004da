package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/postmortem"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const maxMessageBytes = 1 << 20

type whyFlags struct {
	output        outputFlags
	query         analysis.DeathQuery
	allNamespaces bool
	message       string
}

func newWhyCommand(global *globalFlags) *cobra.Command {
	f := &whyFlags{}
	command := &cobra.Command{
		Use:   "why [POD | TYPE/NAME]",
		Short: "Show what killed a pod",
		Long: `Explains a death from the pod's status and events, even when the pod is already deleted.
With no name it lists every death that the cluster still remembers. "~" marks a likely cause.`,
		Example: `  # What killed this pod?
  kubectl headroom why api-7d9c6b5f48-x2x4q -n shop

  # What died in the last half hour?
  kubectl headroom why -A --since 30m

  # The deaths on a node or in a workload, and who holds the memory now
  kubectl headroom why node/worker-1
  kubectl headroom why deploy/api -n shop

  # Explain a message from a ticket, with no cluster
  kubectl headroom why --message 'The node was low on resource: memory.'`,
		Args:              atMost(1, "at most one name"),
		ValidArgsFunction: firstArgument(global.completeNames("pods")),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("message") || len(args) == 1 && args[0] == "-" {
				return f.explainMessage(global, args)
			}
			if f.query.Since < 0 {
				return errors.New("--since must be above zero, such as 30m")
			}
			var err error
			if f.query.PodQuery, f.query.Node, err = resolveTarget(command, args, f.query.Selector, &f.allNamespaces); err != nil {
				return err
			}
			return f.run(command.Context(), global)
		},
	}
	flags := command.Flags()
	f.output.register(command)
	selectorFlag(flags, &f.query.Selector, "pods that still exist")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Show the deaths of all namespaces")
	flags.DurationVar(&f.query.Since, "since", 0, "Only the deaths within this time, such as 30m")
	flags.StringVar(&f.message, "message", "", "Explain this `text` (- for standard input), with no cluster")
	return command
}

func (f *whyFlags) explainMessage(global *globalFlags, args []string) error {
	if len(args) > 0 && args[0] != "-" {
		return errors.New("--message takes one argument and no pod; put the text in quotes")
	}
	printer, err := f.output.toPrinter(global)
	if err != nil {
		return err
	}
	if f.message == "-" || len(args) > 0 {
		text, err := io.ReadAll(io.LimitReader(snapshot.AsUTF8(global.streams.In), maxMessageBytes))
		if err != nil {
			return fmt.Errorf("cannot read standard input: %w", err)
		}
		f.message = string(text)
	}
	death, err := postmortem.Explain(f.message)
	if err != nil {
		return err
	}
	return printer.Deaths(&report.DeathList{TypeMeta: report.Type("PodDeathList"), Items: []report.Death{death}}, render.InFull)
}

func (f *whyFlags) run(ctx context.Context, global *globalFlags) error {
	from, printer, err := f.output.prepare(global)
	if err != nil {
		return err
	}
	query := f.query
	if !f.allNamespaces {
		query.Namespace = cmp.Or(query.Namespace, from.namespace)
	}
	list, err := from.deaths(ctx, query)
	switch {
	case err != nil:
		return err
	case query.Name != "":
		return printer.Deaths(list, render.InFull)
	case query.Node == "" && query.Workload == snapshot.Owner{}:
		return printer.Deaths(list, render.Collapsed)
	}

	node := query.Node
	if len(list.Items) > 0 {
		node = list.Items[len(list.Items)-1].Node
	}
	if node != "" {
		snap, err := from.read(ctx, cluster.Request{Node: node, FullSummary: true})
		if err == nil {
			err = analysis.AddHolders(list, snap, node, analysis.Options{Source: global.source, Resource: analysis.Shortage(list)})
		}
		if err != nil && len(list.Items) == 0 {
			return err
		} else if err != nil {
			list.Notes = append(list.Notes, report.Note{ID: "holders-unknown", Message: "who holds the memory now is unknown: " + err.Error()})
		}
	}
	return printer.Deaths(list, render.InOrder)
}

func (o *origin) deaths(ctx context.Context, query analysis.DeathQuery) (list *report.DeathList, err error) {
	snap := o.saved
	if snap == nil {
		if snap, err = o.client.ReadHistory(ctx, query.Namespace, query.Node); err != nil {
			return nil, err
		}
	}
	return analysis.Deaths(snap, query)
}
