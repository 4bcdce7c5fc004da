// Package cluster reads what a command needs from the API server into a snapshot.
package cluster

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// firstAnswerTimeout applies until the server has answered once, so that a dead one costs seconds.
	firstAnswerTimeout = 8 * time.Second
	apiTimeout         = time.Minute
	nearRoundTrip      = 3 * time.Millisecond
	// maxListBytes bounds one page of a list, or all pod metrics, which are not paged.
	maxListBytes = 120 * units.Mi

	acceptJSON     = "application/json"
	acceptProtobuf = "application/vnd.kubernetes.protobuf, application/json"
)

// Client reads from one API server. It can send nothing but GET.
type Client struct {
	http *http.Client
	base *url.URL
	// patient is true when the user has set --request-timeout, which then replaces our timeouts.
	patient bool
	// serverTime is the latest Date header in Unix seconds, or zero before any answer.
	serverTime atomic.Int64
	// near is true once a connection has shown the server to be on the same network.
	near              atomic.Bool
	answered          atomic.Bool
	answers, received atomic.Int64
	pause             pause
	buffers           sync.Pool
}

// NewClient builds a client with the transport and credentials that kubectl would use.
func NewClient(config *rest.Config) (*Client, error) {
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	return &Client{
		base:    base,
		patient: config.Timeout > 0,
		http: &http.Client{
			Transport: transport,
			Timeout:   config.Timeout,
			// The transport would send the credentials on to wherever a redirect points.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Progress returns how many answers have come so far, and their size.
func (c *Client) Progress() (answers, bytes int64) { return c.answers.Load(), c.received.Load() }

// now is the server's time, so that the age of a sample does not depend on the user's clock.
func (c *Client) now() time.Time {
	if seconds := c.serverTime.Load(); seconds != 0 {
		return time.Unix(seconds, 0).UTC()
	}
	return time.Now().UTC().Truncate(time.Second)
}

// call is one GET. Zero fields take the defaults for the API server's own resources.
type call struct {
	path     string
	query    url.Values
	accept   string
	timeout  time.Duration
	maxBytes int64
	// once is for a kubelet, whose errors rarely pass within the time that we would wait.
	once bool
}

// attempt makes the call and hands the body to decode, which must not keep it.
func (c *Client) attempt(ctx context.Context, call call, decode func([]byte) error) error {
	response, done, err := c.open(ctx, call)
	if err != nil {
		return err
	}
	defer done()

	body, pooled := c.buffers.Get().(*bytes.Buffer)
	if !pooled {
		body = new(bytes.Buffer)
	}
	defer c.buffers.Put(body)
	body.Reset()
	limit := call.maxBytes
	if limit == 0 {
		limit = maxListBytes
	}
	if _, err := body.ReadFrom(io.LimitReader(response, limit)); err != nil {
		return err
	}
	if int64(body.Len()) == limit {
		return tooLargeError(units.Exact(limit))
	}
	c.answers.Add(1)
	c.received.Add(int64(body.Len()))
	err = decode(body.Bytes())
	if limit, past := errors.AsType[tooLargeError](err); past {
		return limit
	} else if err != nil {
		return malformedError{err}
	}
	return nil
}

// open sends the request and returns the body of a successful answer, with the function that releases it.
func (c *Client) open(ctx context.Context, call call) (body io.Reader, done func(), err error) {
	ctx, cancel := c.withTimeout(c.withDistance(ctx), call.timeout)
	target := c.base.JoinPath(call.path)
	target.RawQuery = call.query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		cancel()
		return nil, nil, err
	}
	if call.accept == "" {
		call.accept = acceptProtobuf
	}
	request.Header.Set("Accept", call.accept)
	if c.near.Load() {
		request.Header.Set("Accept-Encoding", "identity")
	}

	response, err := c.http.Do(request) //nolint:bodyclose // done closes it.
	if err != nil {
		defer cancel()
		return nil, nil, causeOf(ctx, err)
	}
	done = func() { response.Body.Close(); cancel() }
	c.answered.Store(true)
	// Proxied answers carry the kubelet's Date, and a node's clock may be off.
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil && !call.once {
		c.serverTime.Store(date.Unix())
	}
	if response.StatusCode != http.StatusOK {
		defer done()
		return nil, nil, newStatusError(response)
	}
	return causeReader{ctx, response.Body}, done, nil
}

// withDistance times new connections. Compressing a list costs the server more than sending it across
// one network does. A loopback address may be a tunnel to anywhere, so it never counts as near.
func (c *Client) withDistance(ctx context.Context) context.Context {
	var started atomic.Int64
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		ConnectStart: func(string, string) { started.Store(time.Now().UnixNano()) },
		ConnectDone: func(_, address string, err error) {
			peer, parseErr := netip.ParseAddrPort(address)
			if err == nil && parseErr == nil && !peer.Addr().IsLoopback() && time.Since(time.Unix(0, started.Load())) < nearRoundTrip {
				c.near.Store(true)
			}
		},
	})
}

// withTimeout starts the clock when the request asks for a connection, which is after a
// credential plugin has run: a login in the browser takes as long as it takes.
func (c *Client) withTimeout(ctx context.Context, timeout time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	if timeout == 0 && c.patient {
		return ctx, func() { cancel(nil) }
	}
	var start sync.Once
	trace := &httptrace.ClientTrace{GetConn: func(string) {
		start.Do(func() {
			if timeout == 0 {
				timeout = apiTimeout
				expire(ctx, firstAnswerTimeout, func() {
					if !c.answered.Load() {
						cancel(timeoutError(firstAnswerTimeout))
					}
				})
			}
			expire(ctx, timeout, func() { cancel(timeoutError(timeout)) })
		})
	}}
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

type causeReader struct {
	ctx context.Context
	r   io.Reader
}

func (c causeReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = causeOf(c.ctx, err)
	}
	return n, err
}
