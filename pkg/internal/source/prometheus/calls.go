package prometheus

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// calls is a set of queries that run side by side, as far as the client lets them. The first error ends them all.
type calls struct {
	ctx   context.Context
	group *errgroup.Group
}

func newCalls(ctx context.Context) calls {
	group, ctx := errgroup.WithContext(ctx)
	return calls{ctx: ctx, group: group}
}

func (c calls) do(call func(context.Context) error) {
	c.group.Go(func() error { return call(c.ctx) })
}

func (c calls) into(rows *[]row, ask func(context.Context) ([]row, error)) {
	c.do(func(ctx context.Context) (err error) {
		*rows, err = ask(ctx)
		return err
	})
}

func (c calls) wait() error { return c.group.Wait() }

// atEnd puts a query about the end of the reader's period.
func (r reader) atEnd(query expr) func(context.Context) ([]row, error) {
	return func(ctx context.Context) ([]row, error) { return r.client.instant(ctx, query, r.period.to) }
}

// eachStep puts a query about every step of the reader's period.
func (r reader) eachStep(query expr) func(context.Context) ([]row, error) {
	return func(ctx context.Context) ([]row, error) { return r.client.ranged(ctx, query, r.period) }
}
