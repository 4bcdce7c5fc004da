package cmd

import (
	"context"
	"sync"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/inspect"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/tui"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// guide answers for the nodes and pods that a user opens in the live view.
type guide struct {
	// session is a copy, as the rounds go on beside the guide's reads.
	session session
	// grown is the pod on the command line, which grows by grow.
	grown report.Ref
	grow  int64

	mu sync.Mutex
	// opened is the question about the last pod, which remembers what it has read.
	opened *podsOptions
}

func newGuide(s session, asked question) *guide {
	g := &guide{session: s}
	g.session.outlet.printer = &render.Printer{}
	if pods, isPods := asked.(*podsOptions); isPods {
		g.grown = report.Ref{Namespace: pods.query.Pods.Namespace, Name: pods.query.Pods.Name}
		g.grow = pods.grow
	}
	return g
}

func (g *guide) growthOf(pod report.Ref) int64 {
	if pod == g.grown {
		return g.grow
	}
	return 0
}

func (g *guide) explain(ctx context.Context, input inspect.Input, pod report.Ref) (answer, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	query := snapshot.PodQuery{Namespace: pod.Namespace, Name: pod.Name}
	if g.opened == nil || g.opened.query.Pods.Namespace != pod.Namespace || g.opened.query.Pods.Name != pod.Name {
		own := g.session
		own.lastHistory = &datedHistory{}
		g.opened = &podsOptions{session: &own, query: inspect.PodQuery{Pods: query}, grow: g.growthOf(pod)}
	}
	return g.opened.onePod(ctx, input)
}

// roundGuide is the guide to one round.
type roundGuide struct {
	ctx   context.Context
	guide *guide
	input inspect.Input
}

func (r roundGuide) Node(name string) tui.Answer {
	node, err := inspect.Node(r.input, name, 0)
	return tui.Answer{Node: node, Print: func(p *render.Printer) error { return p.Node(node) }, Err: err}
}

func (r roundGuide) Pod(ref report.Ref) tui.Answer {
	pod, err := inspect.Pod(r.input, ref.Namespace, ref.Name, r.guide.growthOf(ref))
	if err != nil {
		return tui.Answer{Print: func(p *render.Printer) error {
			p.Tell(ref.String() + " is gone; looking for what killed it.")
			return nil
		}}
	}
	return tui.Answer{Print: func(p *render.Printer) error { return p.Pod(pod) }}
}

func (r roundGuide) Advise(ref report.Ref) tui.Answer {
	a, err := r.guide.explain(r.ctx, r.input, ref)
	return tui.Answer{Print: a.print, Err: err}
}
