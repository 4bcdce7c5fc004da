package cluster

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"syscall"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	firstBackoff = 100 * time.Millisecond
	// maxFaults and maxThrottled bound the retries of one call.
	maxFaults    = 3
	maxThrottled = 10 * time.Second
)

// get makes a call, and makes it again after throttling or a fault that may pass.
func (c *Client) get(ctx context.Context, call call, decode func([]byte) error) error {
	var faults int
	var throttled time.Duration
	for backoff := firstBackoff; ; backoff *= 2 {
		if err := sleep(ctx, c.pause.left()); err != nil {
			return err
		}
		err := c.attempt(ctx, call, decode)
		status, _ := errors.AsType[*statusError](err)
		wait := backoff
		if status != nil {
			wait = max(wait, status.retryAfter)
		}
		switch {
		case status != nil && status.code == http.StatusTooManyRequests:
			if throttled += wait; throttled > maxThrottled {
				return err
			}
			c.pause.extend(wait)
		case mayPass(err):
			if faults++; faults > maxFaults || call.once && faults > 1 || wait > maxThrottled/maxFaults {
				return err
			}
			if err := sleep(ctx, wait); err != nil {
				return err
			}
		default:
			return err
		}
	}
}

func mayPass(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code >= http.StatusInternalServerError && status.code != http.StatusNotImplemented
	}
	if _, malformed := errors.AsType[malformedError](err); malformed || err == nil {
		return false
	}
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) ||
		utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
}

// pause holds back every call while the server is pushing back on any.
type pause struct {
	mu    sync.Mutex
	until time.Time
}

func (p *pause) extend(wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(wait); until.After(p.until) {
		p.until = until
	}
}

func (p *pause) left() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until)
}

func sleep(ctx context.Context, wait time.Duration) error {
	if wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
