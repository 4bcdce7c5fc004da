package kubeapi

import (
	"net/http"
	"net/http/httptrace"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
)

// No connection is made: the test calls the dialer's trace hooks itself.
func TestCompressionIsOffOnlyOnTheSameNetwork(t *testing.T) {
	for name, c := range map[string]struct {
		proxy      *url.URL
		peer       string
		roundTrip  time.Duration
		compressed bool
	}{
		"a near server":        {peer: "192.0.2.1:443", roundTrip: time.Millisecond},
		"a far server":         {peer: "192.0.2.1:443", roundTrip: 50 * time.Millisecond, compressed: true},
		"a tunnel on loopback": {peer: "127.0.0.1:443", compressed: true},
		"a near proxy":         {proxy: &url.URL{Scheme: "http", Host: "proxy.invalid"}, peer: "192.0.2.1:3128", compressed: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, err := NewClient(&rest.Config{Host: "http://apiserver.invalid", Proxy: http.ProxyURL(c.proxy)})
			if err != nil {
				t.Fatal(err)
			}
			if trace := httptrace.ContextClientTrace(client.withConnectTiming(t.Context())); trace != nil {
				trace.ConnectStart("tcp", c.peer)
				time.Sleep(c.roundTrip)
				trace.ConnectDone("tcp", c.peer, nil)
			}
			request, err := client.newRequest(t.Context(), pods())
			if err != nil {
				t.Fatal(err)
			}
			if got := request.Header.Get("Accept-Encoding"); (got != "identity") != c.compressed {
				t.Errorf("%s: Accept-Encoding is %q", name, got)
			}
		})
	}
}
