// Package prometheus turns the series in a Prometheus-compatible store into facts.
//
// It probes for series and never recognises a stack: each figure has a list of sources, best first, and each node takes
// the first that it has. Queries stay within plain PromQL, with one metric to a selector, and rows are joined here.
package prometheus

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// Cluster is what a store needs of the cluster that it is about.
type Cluster struct {
	API *kubeapi.Client
	// Nodes lists today's nodes. It gives none to a user who may not.
	Nodes func(context.Context) ([]*snapshot.Node, error)
	// Aim is for the commands that errors suggest.
	Aim message.Target

	UserAgent string
	// Dial is nil for the real network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Timeout is the user's --request-timeout, or zero.
	Timeout time.Duration
}

// Client reads one store. It makes no request until it is asked something.
type Client struct {
	address Address
	cluster Cluster

	// connecting guards nodes, and the choice of client.
	connecting sync.Mutex
	nodes      []*snapshot.Node
	client     atomic.Pointer[client]
}

// Open prepares to read the store at an address.
func Open(address Address, cluster Cluster) *Client {
	return &Client{address: address, cluster: cluster}
}

// Connect finds the store, unless that has been done, and returns today's nodes.
func (s *Client) Connect(ctx context.Context) ([]*snapshot.Node, error) {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.client.Load() != nil {
		return s.nodes, nil
	}
	nodes, err := s.cluster.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	s.nodes = nodes
	reached, err := s.reach(ctx)
	if err != nil {
		return nil, err
	}
	s.client.Store(reached)
	return nodes, nil
}

func (s *Client) reach(ctx context.Context) (*client, error) {
	switch {
	case s.address.url != nil:
		return s.reachURL(ctx)
	case s.address.service.name != "":
		return s.reachService(ctx)
	}
	return s.discover(ctx)
}

// Name says which store answers. It is empty until one has.
func (s *Client) Name() string {
	if reached := s.client.Load(); reached != nil {
		return reached.name
	}
	return ""
}

// Progress counts the answers that did not come through the API server, and their size.
func (s *Client) Progress() (answers, bytes int64) {
	if reached := s.client.Load(); reached != nil && reached.api != s.cluster.API {
		return reached.api.Progress()
	}
	return 0, 0
}

// reader puts the queries about some nodes over one period.
type reader struct {
	client *client
	period period
	nodes  *directory
	scope  scope
}

// read starts on a period, with every node in scope.
func (s *Client) read(ctx context.Context, within period) (reader, error) {
	today, err := s.Connect(ctx)
	if err != nil {
		return reader{}, err
	}
	r := reader{client: s.client.Load(), period: within, scope: scope{always: s.address.matchers}}
	r.nodes, err = r.readDirectory(ctx, today, s.cluster.API.Now())
	return r, err
}

// about narrows the reader to these nodes. With none, it stays as it is.
func (r reader) about(names ...string) reader {
	if len(names) > 0 {
		r.scope = r.scope.narrowed(r.nodes, names)
	}
	return r
}

func (r reader) over(within period) reader {
	r.period = within
	return r
}
