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
	// firstAnswerTimeout applies until the server has answered once, so that an unreachable server is reported within seconds.
	firstAnswerTimeout = 8 * time.Second
	defaultTimeout     = time.Minute
)

// withTimeout starts the timeout when the request asks for a connection. That is after a credential plugin has run, so a slow login in the browser
// does not count.
func (c *Client) withTimeout(ctx context.Context, call Call) (context.Context, context.CancelFunc) {
	timeout := call.Timeout
	// --request-timeout replaces our timeouts, with two exceptions. Proxied calls bring their own, such as --kubelet-timeout. A watch must end
	// regularly, so that a broken connection is noticed.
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
