//go:build cluster

package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/client-go/rest"
)

// API calls the API server as the cluster's admin, without the cost of a kubectl process for each call.
type API struct{ client *http.Client }

// ConnectAPI reaches into the lab's network namespace through a Unix socket, until the test ends.
func (l *Lab) ConnectAPI(t *testing.T) *API {
	t.Helper()
	// Not t.TempDir, whose paths can be too long for a socket.
	dir, err := os.MkdirTemp("", "api")
	if err != nil {
		t.Fatal(err)
	}
	socket := filepath.Join(dir, "socket")
	// The proxy ends when its input closes, so it cannot outlive a test that crashes.
	proxy := exec.Command(l.script, "exec", "sh", "-c", `kubectl proxy --unix-socket "$0" & read -r _; kill $!`, socket)
	proxy.Env = append(os.Environ(), "LAB_KUBERNETES="+l.Version)
	input, err := proxy.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = input.Close()
		_ = proxy.Wait()
		_ = os.RemoveAll(dir)
	})
	api := &API{client: &http.Client{Transport: &http.Transport{
		MaxIdleConnsPerHost: 32,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}}
	AwaitBriefly(t, "the API proxy", func() error { return api.Get("/api/v1/namespaces/default", nil) })
	return api
}

// Config is for a typed client, which can also watch.
func (a *API) Config() *rest.Config {
	return &rest.Config{Host: "http://localhost", Transport: a.client.Transport, QPS: -1, WarningHandler: rest.NoWarnings{}}
}

// Get decodes the object at a path, unless into is nil.
func (a *API) Get(path string, into any) error { return a.call(http.MethodGet, path, nil, into) }

// Create adds an object to a collection.
func (a *API) Create(collection string, object any) error {
	return a.call(http.MethodPost, collection, object, nil)
}

// Merge replaces the given parts of one top-level field, such as "spec", with a merge patch.
func (a *API) Merge(path, field string, value any) error {
	return a.call(http.MethodPatch, path, map[string]any{field: value}, nil)
}

// ForceDelete removes an object or a whole collection without waiting for a kubelet.
func (a *API) ForceDelete(path string) error {
	return a.call(http.MethodDelete, path+"?gracePeriodSeconds=0", nil, nil)
}

func (a *API) call(method, path string, body, into any) error {
	ctx, cancel := context.WithTimeout(context.Background(), briefPatience)
	defer cancel()
	stream, err := a.send(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	answer, err := io.ReadAll(stream)
	if err != nil || into == nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

func (a *API) send(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, &encoded)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = response.Body.Close() }()
		reason, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reason)
	}
	return response.Body, nil
}
