package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// session is what a command needs to put a question to a source.
type session struct {
	source   source.Source
	viewing  nodeview.Options
	outlet   outlet
	progress progress
	// lastHistory is set where advice is asked for round after round.
	lastHistory *datedHistory
}

// toSession checks the format before it opens the source, as that needs no cluster.
func (g *globalFlags) toSession(output outputFlags, viewing nodeview.Options) (*session, error) {
	out, err := output.toOutlet(g)
	if err != nil {
		return nil, err
	}
	from, err := g.toSource()
	if err != nil {
		return nil, err
	}
	out.printer.Origin = from.Label()
	viewing.Source = g.usage
	s := &session{source: from, viewing: viewing, outlet: out}
	if out.printer.ErrScreen.Terminal && g.verbosity == 0 {
		s.progress = progress{out: g.env.streams.ErrOut, count: from.Progress, signingIn: from.SigningIn}
	}
	return s, nil
}

// reading shows the progress of a read. When that is done, the source can say where the answer is from.
func (s *session) reading() (done func()) {
	stop := s.progress.start()
	return func() {
		stop()
		s.outlet.printer.Origin = s.source.Label()
	}
}

// read returns at least what the request asks for.
func (s *session) read(ctx context.Context, request source.Request) (*nodeview.Views, error) {
	defer s.reading()()
	snap, err := s.source.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	s.learnNames(snap, asksForAllNodes(request))
	return nodeview.Of(snap, s.viewing), nil
}

// deaths reads the history that a query is about, and finds the deaths in it.
func (s *session) deaths(ctx context.Context, query inspect.TerminationQuery) (*report.DeathList, error) {
	snap, err := s.source.History(ctx, query.Pods.Namespace, query.Node)
	if err != nil {
		return nil, err
	}
	list, err := inspect.Terminations(snap, query)
	if err != nil {
		return nil, err
	}
	s.learnNames(snap, false, list.Items...)
	return list, nil
}

// runner is a command with its flags turned into options.
type runner interface {
	run(ctx context.Context) error
}

// runWith makes a command's RunE: from flags to options to a run.
func runWith[Options runner](toOptions func(*cobra.Command, []string) (Options, error)) runFunc {
	return func(command *cobra.Command, args []string) error {
		options, err := toOptions(command, args)
		if err != nil {
			return err
		}
		return options.run(command.Context())
	}
}
