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

const sameNetworkRoundTrip = 3 * time.Millisecond

// proxyFor returns the HTTP proxy for the server, as utilnet.SetTransportDefaults chooses it, or nil.
func proxyFor(config *rest.Config, server *url.URL) (*url.URL, error) {
	choose := config.Proxy
	if choose == nil {
		choose = utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment)
	}
	return choose(&http.Request{URL: server})
}

// withConnectTiming times new connections, to learn whether the server is on the same network. If it is, compression is turned off, because it costs
// more time than it saves. A proxy or a loopback address can lead anywhere, so neither counts as the same network.
func (c *Client) withConnectTiming(ctx context.Context) context.Context {
	if c.viaProxy {
		return ctx
	}
	var started atomic.Int64
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		ConnectStart: func(string, string) { started.Store(time.Now().UnixNano()) },
		ConnectDone: func(_, address string, err error) {
			roundTrip := time.Since(time.Unix(0, started.Load()))
			peer, parseErr := netip.ParseAddrPort(address)
			if err == nil && parseErr == nil && !peer.Addr().IsLoopback() && roundTrip < sameNetworkRoundTrip {
				c.sameNetwork.Store(true)
			}
		},
	})
}
