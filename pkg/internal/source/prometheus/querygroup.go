package prometheus

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// queryGroup runs queries concurrently, up to the connection's limit. The first error cancels the other queries.
type queryGroup struct {
	ctx   context.Context
	group *errgroup.Group
}

func newQueryGroup(ctx context.Context) queryGroup {
	group, ctx := errgroup.WithContext(ctx)
	return queryGroup{ctx: ctx, group: group}
}

func (c queryGroup) do(call func(context.Context) error) {
	c.group.Go(func() error { return call(c.ctx) })
}

func (c queryGroup) into(rows *[]row, query func(context.Context) ([]row, error)) {
	c.do(func(ctx context.Context) (err error) {
		*rows, err = query(ctx)
		return err
	})
}

func (c queryGroup) wait() error { return c.group.Wait() }

// atEnd returns a function that runs an instant query at the end of the reader's period.
func (r reader) atEnd(query expr) func(context.Context) ([]row, error) {
	return func(ctx context.Context) ([]row, error) { return r.connection.instant(ctx, query, r.period.to) }
}

// eachStep returns a function that runs a range query over the reader's period.
func (r reader) eachStep(query expr) func(context.Context) ([]row, error) {
	return func(ctx context.Context) ([]row, error) { return r.connection.ranged(ctx, query, r.period) }
}
