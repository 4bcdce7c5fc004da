package prometheus

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// queryGroup runs queries concurrently, up to the connection's limit. The first error cancels the other queries.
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

// atEnd returns a function that runs an instant query at the end of the reader's period.
func (r reader) atEnd(query expr) func(context.Context) ([]row, error) {
	return func(ctx context.Context) ([]row, error) { return r.client.instant(ctx, query, r.period.to) }
}

// eachStep returns a function that runs a range query over the reader's period.
func (r reader) eachStep(query expr) func(context.Context) ([]row, error) {
	return func(ctx context.Context) ([]row, error) { return r.client.ranged(ctx, query, r.period) }
}
