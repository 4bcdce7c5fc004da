package cluster

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	pageSize = 500
	// maxPages and maxRestarts end a list that a server would continue for ever.
	maxPages    = 2 * snapshot.MaxPods / pageSize
	maxRestarts = 3
)

// object is an API type with a generated protobuf decoder.
type object interface{ Unmarshal([]byte) error }

// decodeObject decodes either of the encodings that we accept.
func decodeObject(body []byte, into object) error {
	wrapped, isProtobuf := bytes.CutPrefix(body, []byte("k8s\x00"))
	if !isProtobuf {
		return json.Unmarshal(body, into, lenient())
	}
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(wrapped); err != nil {
		return err
	}
	return into.Unmarshal(envelope.Raw)
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (c *Client) getObject(ctx context.Context, call call, into object) error {
	return c.get(ctx, call, func(body []byte) error { return decodeObject(body, into) })
}

// pager decodes one page of a list, and returns its items trimmed and the token for the next page.
type pager[Trimmed any] func(body []byte) (items []Trimmed, next string, err error)

// list reads every page. Only one page is ever held untrimmed.
func list[Trimmed any](ctx context.Context, c *Client, path string, query url.Values, decode pager[Trimmed]) ([]Trimmed, error) {
	paged := url.Values{"limit": {strconv.Itoa(pageSize)}}
	maps.Copy(paged, query)
	var all []Trimmed
	restarts := 0
	for range maxPages {
		var next string
		err := c.get(ctx, call{path: path, query: paged}, func(body []byte) (err error) {
			var items []Trimmed
			items, next, err = decode(body)
			all = append(all, items...)
			return err
		})
		status, _ := errors.AsType[*statusError](err)
		switch {
		case status != nil && status.code == http.StatusGone && restarts < maxRestarts:
			// The token has expired. The server usually offers one that goes on from the same place.
			restarts++
			if next = status.continueToken; next == "" {
				all = nil
			}
		case err != nil:
			return nil, err
		case len(all) > snapshot.MaxPods:
			return nil, tooLargeError(strconv.Itoa(snapshot.MaxPods) + " objects")
		case next == "":
			return all, nil
		case next == paged.Get("continue"):
			return nil, malformedError{errors.New("the list repeats a page")}
		}
		if paged.Set("continue", next); next == "" {
			paged.Del("continue")
		}
	}
	return nil, tooLargeError(strconv.Itoa(maxPages) + " pages")
}

// trimEach trims the items of one page.
func trimEach[Item, Trimmed any](items []Item, trim func(*Item) Trimmed) []Trimmed {
	trimmed := make([]Trimmed, len(items))
	for i := range items {
		trimmed[i] = trim(&items[i])
	}
	return trimmed
}

func (c *Client) listNodes(ctx context.Context, selector labels.Selector) ([]*snapshot.Node, error) {
	return list(ctx, c, "/api/v1/nodes", withLabels(selector), func(body []byte) ([]*snapshot.Node, string, error) {
		var page corev1.NodeList
		err := decodeObject(body, &page)
		return trimEach(page.Items, snapshot.NewNode), page.Continue, err
	})
}

func (c *Client) listPods(ctx context.Context, namespace string, query url.Values) ([]*snapshot.Pod, error) {
	return list(ctx, c, resourcePath("/api/v1", namespace, "pods"), query, func(body []byte) ([]*snapshot.Pod, string, error) {
		var page corev1.PodList
		err := decodeObject(body, &page)
		return trimEach(page.Items, snapshot.NewPod), page.Continue, err
	})
}

func (c *Client) getNode(ctx context.Context, name string) (*snapshot.Node, error) {
	var node corev1.Node
	if err := c.getObject(ctx, call{path: "/api/v1/nodes/" + url.PathEscape(name)}, &node); err != nil {
		return nil, err
	}
	return snapshot.NewNode(&node), nil
}

func (c *Client) getPod(ctx context.Context, namespace, name string) (*snapshot.Pod, error) {
	var pod corev1.Pod
	if err := c.getObject(ctx, call{path: resourcePath("/api/v1", namespace, "pods/"+url.PathEscape(name))}, &pod); err != nil {
		return nil, err
	}
	return snapshot.NewPod(&pod), nil
}

func resourcePath(group, namespace, resource string) string {
	if namespace == "" {
		return group + "/" + resource
	}
	return group + "/namespaces/" + url.PathEscape(namespace) + "/" + resource
}

func withLabels(selector labels.Selector) url.Values {
	if selector == nil || selector.Empty() {
		return nil
	}
	return url.Values{"labelSelector": {selector.String()}}
}
