package cluster

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	pageSize = 500
	// maxPages and maxRestarts end a list that a server would continue for ever.
	maxPages    = 2 * snapshot.MaxPods / pageSize
	maxRestarts = 3
)

var errTooMany = tooLargeError(strconv.Itoa(snapshot.MaxPods) + " objects")

func (c *Client) getObject(ctx context.Context, call call, into object) error {
	return c.get(ctx, call, func(body []byte) error { return decodeObject(body, into) })
}

// list reads every page, and trims each item as it arrives.
func list[Item any, P pointerTo[Item], Trimmed any](ctx context.Context, c *Client, path string, query url.Values, trim func(P) Trimmed) ([]Trimmed, error) {
	items, _, err := listAt(ctx, c, path, query, trim)
	return items, err
}

// listAt also returns the list's resource version, from which a watch can go on.
func listAt[Item any, P pointerTo[Item], Trimmed any](
	ctx context.Context, c *Client, path string, query url.Values, trim func(P) Trimmed,
) (all []Trimmed, version string, _ error) {
	paged := url.Values{"limit": {strconv.Itoa(pageSize)}}
	maps.Copy(paged, query)
	restarts := 0
	for range maxPages {
		var next string
		err := c.get(ctx, call{path: path, query: paged}, func(body []byte) error {
			meta, err := decodeList[Item, P](body, func(item *Item) { all = append(all, trim(item)) })
			next, version = meta.Continue, meta.ResourceVersion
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
			return nil, "", err
		case len(all) > snapshot.MaxPods:
			return nil, "", errTooMany
		case next == "":
			return all, version, nil
		case next == paged.Get("continue"):
			return nil, "", malformedError{errors.New("the list repeats a page")}
		}
		if paged.Set("continue", next); next == "" {
			paged.Del("continue")
		}
	}
	return nil, "", tooLargeError(strconv.Itoa(maxPages) + " pages")
}

func (c *Client) listNodes(ctx context.Context, selector labels.Selector) ([]*snapshot.Node, error) {
	return list(ctx, c, "/api/v1/nodes", withLabels(selector), snapshot.NewNode)
}

func (c *Client) listPods(ctx context.Context, namespace string, query url.Values) ([]*snapshot.Pod, error) {
	previous := &snapshot.Pod{}
	return list(ctx, c, resourcePath("/api/v1", namespace, "pods"), query, func(from *corev1.Pod) *snapshot.Pod {
		pod := snapshot.NewPod(from)
		pod.ShareWith(previous)
		previous = pod
		return pod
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

func withField(field, value string) url.Values {
	return url.Values{"fieldSelector": {fields.OneTermEqualSelector(field, value).String()}}
}

func withLabels(selector labels.Selector) url.Values {
	if selector == nil || selector.Empty() {
		return nil
	}
	return url.Values{"labelSelector": {selector.String()}}
}
