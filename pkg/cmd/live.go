package cmd

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/tui"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// liveView runs --watch on a terminal. It converts each round of the watch into a frame for package tui to draw.
type liveView struct {
	session *session
	query   engine.Watchable
}

func (v liveView) run(ctx context.Context, env environment, first engine.Round, later iter.Seq[engine.Round], interval time.Duration) error {
	printer := *v.session.printer
	printer.Origin = first.Origin
	view := tui.View{First: v.frameOf(ctx, first), Interval: interval, Origin: first.Origin, Printer: printer}
	// An error in the first round, such as a mistyped name, ends the command before the view takes over the screen.
	if err := view.First.Answer.Err; err != nil {
		return err
	}
	if later != nil {
		view.Later = func(yield func(tui.Frame) bool) {
			for round := range later {
				if !yield(v.frameOf(ctx, round)) {
					return
				}
			}
		}
	}
	terminal, release := env.terminal()
	defer release()
	return tui.Run(ctx, terminal, view)
}

func (v liveView) frameOf(ctx context.Context, round engine.Round) tui.Frame {
	if round.Fatal != nil {
		return tui.Frame{Fatal: round.Fatal}
	}
	var progress *render.Progress
	if round.Total > 0 {
		progress = &render.Progress{Checked: round.Checked, Total: round.Total}
	}
	return tui.Frame{
		Progress:     progress,
		Answer:       v.pageOf(round),
		CheckErr:     round.FailedCheck,
		ReadErr:      round.Lost,
		Cluster:      round.Cluster,
		At:           round.At,
		Names:        toNames(round.Names()),
		Terminations: round.Terminations,
		Notes:        round.Notes,
		Answers:      roundPages{ctx: ctx, round: round},
	}
}

// pageOf returns the main page of a round. The page includes the report if the user can select its rows. With extra columns (-o wide, -L
// or --grow), the page is plain text.
func (v liveView) pageOf(round engine.Round) tui.Answer {
	layout, printer := v.session.layout, v.session.printer
	document, err := layout.rows.arrange(round.Report)
	page := tui.Answer{Err: cmp.Or(round.Err, err), Namespace: layout.namespace}
	if page.Err == nil {
		page.Print = func(p *render.Printer) error { return layout.print(p, document) }
	}
	if pods, isPods := v.query.(engine.PodsQuery); isPods && pods.Pods.Name != "" {
		page.Pod = &report.Ref{Namespace: pods.Pods.Namespace, Name: pods.Pods.Name}
	}
	if nodes, _ := v.query.(engine.NodesQuery); hasExtraColumns(printer, nodes) {
		return page
	}
	switch r := document.(type) {
	case *report.Node:
		page.Node = r
	case *report.NodeList:
		if r.GroupBy == "" {
			page.Nodes = r
		}
	case *report.PodList:
		if r.GroupBy == "" {
			page.Pods = r
		}
	}
	return page
}

func hasExtraColumns(printer *render.Printer, query engine.NodesQuery) bool {
	return printer.Format.Wide() || len(printer.Labels) > 0 || query.Grow > 0
}

// roundPages builds the detail pages for the nodes and pods that the user opens, from the data of one round.
type roundPages struct {
	ctx   context.Context
	round engine.Round
}

func (r roundPages) Node(name string) tui.Answer {
	node, err := r.round.Node(name)
	return tui.Answer{Node: node, Print: func(p *render.Printer) error { return p.Node(node) }, Err: err}
}

func (r roundPages) Pod(ref report.Ref) tui.Answer {
	pod := r.round.Pod(ref)
	return tui.Answer{Print: func(p *render.Printer) error {
		if pod == nil {
			p.Tell(ref.String() + " no longer exists. Looking for its termination.")
			return nil
		}
		return p.Pod(pod)
	}}
}

func (r roundPages) Advise(ref report.Ref) tui.Answer {
	result, err := r.round.Advise(r.ctx, ref)
	draw := func(p *render.Printer) error { return layout{terminations: render.InFull}.print(p, result.Report) }
	return tui.Answer{Print: draw, Err: err}
}
