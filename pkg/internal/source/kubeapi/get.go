package kubeapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/version"
)

const (
	versionPath = "/version"
	pingTimeout = 5 * time.Second
)

// Get reads one API object.
func Get[Item any, P Object[Item]](ctx context.Context, c *Client, call Call) (*Item, error) {
	return getDecoded(ctx, c, call, func(body []byte) (*Item, error) {
		item, err := decodeObject[Item, P](body)
		if err != nil {
			return nil, err
		}
		if name := P(item).GetName(); call.name != "" && name != call.name {
			return nil, fmt.Errorf("it is about %q, not %q", name, call.name)
		}
		return item, nil
	})
}

// GetJSON reads JSON that is not an API object, such as a kubelet's Summary. decode must not keep the body.
func GetJSON[Document any](ctx context.Context, c *Client, call Call, decode func([]byte) (*Document, error)) (*Document, error) {
	call.accept = acceptJSON
	return getDecoded(ctx, c, call, decode)
}

func getDecoded[Value any](ctx context.Context, c *Client, call Call, decode func([]byte) (*Value, error)) (*Value, error) {
	var value *Value
	err := c.retry(ctx, call, c.whole(func(body []byte) (err error) {
		value, err = decode(body)
		return err
	}))
	return value, err
}

// Version returns the server's version, such as v1.34.1.
func (c *Client) Version(ctx context.Context) (string, error) {
	server, err := GetJSON(ctx, c, Call{Path: versionPath}, decodeVersion)
	if err != nil {
		return "", err
	}
	return server.GitVersion, nil
}

func decodeVersion(body []byte) (*version.Info, error) {
	server := &version.Info{}
	if err := DecodeJSON(body, server); err != nil {
		return nil, err
	}
	if server.GitVersion == "" {
		return nil, errors.New("it has no gitVersion")
	}
	return server, nil
}

// Ping checks that the server answers, and does not retry after a fault. It also updates the time that Now returns.
func (c *Client) Ping(ctx context.Context) error {
	call := Call{Path: versionPath, Timeout: pingTimeout, accept: acceptJSON}
	check := c.whole(func(body []byte) error {
		_, err := decodeVersion(body)
		return err
	})
	err := c.attempt(ctx, call, check)
	if HasCode(err, http.StatusUnauthorized) {
		return c.attempt(ctx, call, check) // With a fresh token, as in retry.
	}
	return err
}
