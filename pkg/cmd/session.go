package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"syscall"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// session joins the engine to the printer for one command.
type session struct {
	engine  engine.Engine
	printer *render.Printer
	layout  layout
	// logs is true if requests are logged to standard error.
	logs bool
}

// toOfflineSession returns a session for a command that reads no cluster.
func (g *globalFlags) toOfflineSession(output outputFlags) (*session, error) {
	printer, err := output.toPrinter(g)
	return &session{engine: engine.Engine{Strict: g.strict}, printer: printer}, err
}

// toSession checks the output format before it opens the source, because that check needs no cluster.
func (g *globalFlags) toSession(output outputFlags, viewing nodeview.Options) (*session, error) {
	s, err := g.toOfflineSession(output)
	if err != nil {
		return nil, err
	}
	from, err := g.toSource()
	if err != nil {
		return nil, err
	}
	viewing.Source = g.usage
	s.engine.Source, s.engine.Viewing = from, viewing
	s.logs = g.verbosity > 0
	if s.printer.ErrScreen.Terminal && !s.logs {
		s.engine.Progress = progress{out: g.env.streams.ErrOut, count: from.Progress, signingIn: from.SigningIn}.start
	}
	return s, nil
}

// isInteractive reports whether the output is human-readable and goes to a terminal that can be redrawn.
func (s *session) isInteractive() bool {
	screen := s.printer.OutScreen
	return screen.Terminal && !screen.Dumb && s.printer.Format.Human()
}

// printResult prints what the engine returned, and returns the error that decides the exit code.
func (s *session) printResult(result engine.Result, err error) error {
	if err != nil {
		return err
	}
	return s.exitError(result, s.print(result))
}

func (s *session) print(result engine.Result) error {
	s.printer.Origin = result.Origin
	if s.printer.OutScreen.Terminal && result.Names != nil {
		s.printer.Names = toNames(result.Names())
	}
	document, err := s.layout.rows.arrange(result.Report)
	if err != nil {
		return err
	}
	return s.layout.print(s.printer, document)
}

// exitError returns the error that decides the exit code. A failed CI check takes precedence over an error in printing.
func (s *session) exitError(result engine.Result, printErr error) error {
	if errors.Is(printErr, syscall.EPIPE) {
		return result.FailedCheck // The reader has closed the pipe, as head does.
	}
	if printErr != nil && result.FailedCheck != nil {
		s.printer.Tell(errorLine(printErr))
	}
	return cmp.Or(result.FailedCheck, printErr)
}

func toNames(names engine.Names) render.Names {
	return render.NewNames(names.Nodes, names.AllNodes, names.Pods)
}

// layout holds the printing options other than the output format.
type layout struct {
	rows rowFlags
	// namespace is set if the report is limited to one namespace.
	namespace string
	// terminations is the layout of a list of terminations. sizeInDetail adds the arithmetic to the answer of `size`.
	terminations render.TerminationLayout
	sizeInDetail bool
}

func (l layout) print(p *render.Printer, document report.Document) error {
	switch r := document.(type) {
	case *report.NodeList:
		return p.Nodes(r)
	case *report.Node:
		return p.Node(r)
	case *report.PodList:
		return p.Pods(r, l.namespace)
	case *report.ContainerList:
		return p.Containers(r)
	case *report.Pod:
		return p.Pod(r)
	case *report.DeathList:
		return p.Terminations(r, l.terminations)
	case *report.FindingList:
		return p.Findings(r)
	case *report.Plan:
		return p.Plan(r, l.namespace)
	case *report.FitList:
		return p.Fits(r)
	case *report.OutageList:
		return p.Outage(r)
	case *report.ScenarioList:
		return p.Scenarios(r)
	case *report.SizeList:
		return p.Size(r, l.sizeInDetail)
	}
	return fmt.Errorf("cannot print a %s", document.DocumentKind())
}
