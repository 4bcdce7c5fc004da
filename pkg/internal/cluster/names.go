package cluster

import (
	"context"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const acceptMetadata = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json"

// Names lists the names of a core resource, such as nodes, from the API server's cache.
func (c *Client) Names(ctx context.Context, namespace, resource string) ([]string, error) {
	var names []string
	call := call{path: resourcePath("/api/v1", namespace, resource), accept: acceptMetadata, query: url.Values{"resourceVersion": {"0"}}}
	err := c.attempt(ctx, call, eachItem(func(item *metav1.PartialObjectMetadata) { names = append(names, item.Name) }))
	return names, err
}
