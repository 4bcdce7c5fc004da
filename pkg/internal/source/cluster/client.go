// Package cluster reads a snapshot from a live cluster, through the API server.
package cluster

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// Client reads snapshots from one cluster.
type Client struct {
	api *kubeapi.Client
}

// NewClient builds a client with the transport and credentials that kubectl would use.
func NewClient(config *rest.Config) (*Client, error) {
	api, err := kubeapi.NewClient(config)
	if err != nil {
		return nil, err
	}
	return &Client{api: api}, nil
}

// Progress returns the number and the total size of the responses so far.
func (c *Client) Progress() (answers, bytes int64) { return c.api.Progress() }

// SigningIn reports whether a call is waiting for a credential plugin.
func (c *Client) SigningIn() bool { return c.api.SigningIn() }

// Names lists the names of a core resource, such as nodes, from the API server's cache.
func (c *Client) Names(ctx context.Context, namespace, resource string) ([]string, error) {
	return c.api.Names(ctx, kubeapi.Resource(kubeapi.Core, namespace, resource))
}
