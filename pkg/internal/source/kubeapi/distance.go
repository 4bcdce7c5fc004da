package kubeapi

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

const nearRoundTrip = 3 * time.Millisecond

// proxyFor follows utilnet.SetTransportDefaults. A connection to a proxy says nothing of how far the server is.
func proxyFor(config *rest.Config, server *url.URL) (*url.URL, error) {
	choose := config.Proxy
	if choose == nil {
		choose = utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment)
	}
	return choose(&http.Request{URL: server})
}

// withDistance times new connections. Compressing a list costs the server more than sending it across
// one network does. A loopback address may be a tunnel to anywhere, so it never counts as near.
func (c *Client) withDistance(ctx context.Context) context.Context {
	if c.viaProxy {
		return ctx
	}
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
