package kubeapi

import (
	"context"
	"errors"
	"net/http/httptrace"
	"net/url"
	"sync"
	"time"
)

const (
	// firstAnswerTimeout applies until the server has answered once, so that a dead one costs seconds.
	firstAnswerTimeout = 8 * time.Second
	defaultTimeout     = time.Minute
)

// withTimeout starts the clock when the request asks for a connection, which is after a
// credential plugin has run: a login in the browser takes as long as it takes.
func (c *Client) withTimeout(ctx context.Context, call Call) (context.Context, context.CancelFunc) {
	timeout := call.Timeout
	// --request-timeout replaces our own, but a kubelet has its flag, and a watch must end to show that it is alive.
	if c.hasOwnTimeout && !call.Proxied && !call.Query.Has("watch") {
		return context.WithCancel(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	startClock := sync.OnceFunc(func() {
		if timeout != 0 {
			expire(ctx, timeout, func() { cancel(TimeoutError(timeout)) })
			return
		}
		expire(ctx, defaultTimeout, func() { cancel(TimeoutError(defaultTimeout)) })
		expire(ctx, firstAnswerTimeout, func() {
			if !c.answered.Load() {
				cancel(TimeoutError(firstAnswerTimeout))
			}
		})
	})
	trace := &httptrace.ClientTrace{GetConn: func(string) { startClock() }}
	return httptrace.WithClientTrace(ctx, trace), func() { cancel(nil) }
}

// expire calls f after the wait, unless ctx ends first.
func expire(ctx context.Context, wait time.Duration, f func()) {
	timer := time.AfterFunc(wait, f)
	context.AfterFunc(ctx, func() { timer.Stop() })
}

// causeOf replaces a transport's "context canceled" with the reason for it.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
