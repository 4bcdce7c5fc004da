package kubeapi

import (
	"context"
	"net/http/httptrace"
	"net/netip"
	"sync/atomic"
	"time"
)

const nearRoundTrip = 3 * time.Millisecond

// withDistance times new connections. Compressing a list costs the server more than sending it across
// one network does. A loopback address may be a tunnel to anywhere, so it never counts as near.
func (c *Client) withDistance(ctx context.Context) context.Context {
	var started atomic.Int64
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		ConnectStart: func(string, string) { started.Store(time.Now().UnixNano()) },
		ConnectDone: func(_, address string, err error) {
			roundTrip := time.Since(time.Unix(0, started.Load()))
			peer, parseErr := netip.ParseAddrPort(address)
			if err == nil && parseErr == nil && !peer.Addr().IsLoopback() && roundTrip < nearRoundTrip {
				c.near.Store(true)
			}
		},
	})
}
