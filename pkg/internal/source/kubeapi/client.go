// Package kubeapi makes bounded GETs to a Kubernetes API server.
//
// The transport, the credentials and the Reflector are client-go's. Three things are our own:
//
//   - The client, because rest.Request reads an answer of any size into memory, follows redirects with the
//     credentials attached, and hides the Date header that gives the server's time. Its timeout also runs while
//     a credential plugin waits for a login. This client can send nothing but GET.
//   - The retry, because client-go retries a status only when it has a Retry-After header, and holds back only the
//     call that was throttled. We retry a plain 5xx too, pause all calls on a 429, and bound the total wait.
//   - The decoder, because client-go's builds a whole page of full objects before its caller sees one. Ours hands
//     over each item as it is decoded, so that only its trimmed form is ever kept.
package kubeapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Client reads from one API server.
type Client struct {
	http *http.Client
	base *url.URL
	// login is the user and password that the server's URL had, or nil.
	login       *url.Userinfo
	credentials *credentials
	// hasOwnTimeout is true when the user has set --request-timeout, which then replaces our defaults.
	hasOwnTimeout bool
	// serverTime is the latest Date header in Unix seconds, or zero before the first response.
	serverTime atomic.Int64
	viaProxy   bool
	// sameNetwork is true once a fast connection has shown that the server is on the same network.
	sameNetwork atomic.Bool
	answered    atomic.Bool
	answers     atomic.Int64
	received    atomic.Int64
	pause       pause
	buffers     sync.Pool
}

// NewClient builds a client with the transport and credentials that kubectl would use.
func NewClient(config *rest.Config) (*Client, error) {
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	seen := &credentials{prefixes: map[string]bool{}}
	// client-go logs each request's URL in full, so the user and password go in a header instead.
	login := base.User
	base.User = nil
	proxy, proxyErr := proxyFor(config, base)
	seen.rememberLogin(login)
	if proxy != nil {
		seen.rememberLogin(proxy.User)
	}
	config = rest.CopyConfig(config)
	config.Wrap(seen.wrapInner)
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	return &Client{
		base:          base,
		credentials:   seen,
		viaProxy:      proxy != nil || proxyErr != nil,
		login:         login,
		hasOwnTimeout: config.Timeout > 0,
		buffers:       sync.Pool{New: func() any { return new(bytes.Buffer) }},
		http: &http.Client{
			Transport: seen.wrapOuter(transport),
			Timeout:   config.Timeout,
			// The transport would send the credentials on to wherever a redirect points.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Host returns the server's host and port.
func (c *Client) Host() string { return c.base.Host }

// Progress returns the number and the total size of the responses so far.
func (c *Client) Progress() (answers, bytes int64) { return c.answers.Load(), c.received.Load() }

// Now is the server's time, so that the age of a sample does not depend on the user's clock.
func (c *Client) Now() time.Time {
	if seconds := c.serverTime.Load(); seconds != 0 {
		return time.Unix(seconds, 0).UTC()
	}
	return time.Now().UTC().Truncate(time.Second)
}

// attempt makes the call once and hands the body to decode, which must not keep it.
func (c *Client) attempt(ctx context.Context, call Call, decode func([]byte) error) error {
	stream, err := c.open(ctx, call)
	if err != nil {
		return err
	}
	defer stream.Close()

	body := call.buffer
	if body == nil {
		body = c.buffers.Get().(*bytes.Buffer)
		defer c.buffers.Put(body)
	}
	body.Reset()
	limit := cmp.Or(call.MaxBytes, maxListBytes)
	if err := fill(body, io.LimitReader(stream, limit), call.onHead); err != nil {
		return err
	}
	size := int64(body.Len())
	if size == limit {
		return TooLargeError(units.Exact(limit))
	}
	c.answers.Add(1)
	c.received.Add(size)
	return c.decodeError(decode(body.Bytes()))
}

func fill(body *bytes.Buffer, stream io.Reader, onHead func([]byte)) error {
	if onHead != nil {
		size, err := body.ReadFrom(io.LimitReader(stream, headBytes))
		if err != nil || size < headBytes {
			return err
		}
		onHead(body.Bytes())
	}
	_, err := body.ReadFrom(stream)
	return err
}

// decodeError converts a decoder's error to a TooLargeError or a MalformedError without credentials. It returns nil for nil.
func (c *Client) decodeError(err error) error {
	if tooLarge, ok := errors.AsType[TooLargeError](err); ok {
		return tooLarge
	}
	if err != nil {
		return MalformedError{cause: c.credentials.redactError(err)}
	}
	return nil
}

// open sends the request and returns the body of a successful answer.
func (c *Client) open(ctx context.Context, call Call) (io.ReadCloser, error) {
	ctx = c.withConnectTiming(ctx)
	ctx, cancel := c.withTimeout(ctx, call)
	request, err := c.newRequest(ctx, call)
	if err != nil {
		cancel()
		return nil, err
	}
	response, err := c.http.Do(request) //nolint:bodyclose // responseBody closes it.
	if err != nil {
		defer cancel()
		return nil, c.credentials.redactError(causeOf(ctx, err))
	}
	body := &responseBody{ctx: ctx, cancel: cancel, content: response.Body}

	c.answered.Store(true)
	date, err := http.ParseTime(response.Header.Get("Date"))
	if err == nil && !call.Proxied {
		c.serverTime.Store(date.Unix())
	}
	if response.StatusCode != http.StatusOK {
		defer body.Close()
		return nil, newStatusError(response, c.credentials.redact)
	}
	return body, nil
}

func (c *Client) newRequest(ctx context.Context, call Call) (*http.Request, error) {
	target := c.base.JoinPath(call.Path)
	target.RawQuery = call.Query.Encode()
	if len(call.Secrets) > 0 {
		ctx = context.WithValue(ctx, secretsKey{}, call.Secrets)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", cmp.Or(call.accept, acceptProtobuf))
	if c.login != nil {
		password, _ := c.login.Password()
		request.SetBasicAuth(c.login.Username(), password)
	}
	if c.sameNetwork.Load() {
		request.Header.Set("Accept-Encoding", "identity")
	}
	return request, nil
}

// responseBody replaces "context canceled" in a read error with the cause, such as a TimeoutError.
type responseBody struct {
	ctx     context.Context
	cancel  context.CancelFunc
	content io.ReadCloser
}

func (b *responseBody) Read(p []byte) (int, error) {
	n, err := b.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = causeOf(b.ctx, err)
	}
	return n, err
}

func (b *responseBody) Close() error {
	defer b.cancel()
	return b.content.Close()
}
