package kubeapi

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/version"
)

const (
	versionPath = "/version"
	pingTimeout = 5 * time.Second
)

// Get reads one API object.
func Get[Item any, P Decodable[Item]](ctx context.Context, c *Client, call Call) (*Item, error) {
	return getDecoded(ctx, c, call, decodeObject[Item, P])
}

// GetJSON reads a document that is no API object, such as a kubelet's. decode must not keep the body.
func GetJSON[Document any](ctx context.Context, c *Client, call Call, decode func([]byte) (*Document, error)) (*Document, error) {
	call.accept = acceptJSON
	return getDecoded(ctx, c, call, decode)
}

func getDecoded[Value any](ctx context.Context, c *Client, call Call, decode func([]byte) (*Value, error)) (*Value, error) {
	var value *Value
	err := c.retry(ctx, call, func(body []byte) (err error) {
		value, err = decode(body)
		return err
	})
	return value, err
}

// Version returns the server's version, such as v1.34.1.
func (c *Client) Version(ctx context.Context) (string, error) {
	var server version.Info
	call := Call{Path: versionPath, accept: acceptJSON}
	err := c.retry(ctx, call, func(body []byte) error { return DecodeJSON(body, &server) })
	return server.GitVersion, err
}

// Ping asks once whether the server is there. It also brings Now up to date.
func (c *Client) Ping(ctx context.Context) error {
	call := Call{Path: versionPath, Timeout: pingTimeout, accept: acceptJSON}
	return c.attempt(ctx, call, func([]byte) error { return nil })
}
