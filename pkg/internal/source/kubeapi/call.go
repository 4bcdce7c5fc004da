package kubeapi

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Core is the path of the core API group.
const Core = "/api/v1"

const (
	// maxListBytes bounds one page of a list, or all pod metrics, which are not paged.
	maxListBytes = 120 * units.Mi

	acceptJSON     = "application/json"
	acceptProtobuf = "application/vnd.kubernetes.protobuf, application/json"
	acceptMetadata = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json"
)

// Call is one GET. Zero fields take the defaults for the API server's own resources.
type Call struct {
	Path     string
	Query    url.Values
	Timeout  time.Duration
	MaxBytes int64
	// Secrets are headers that are never logged, and whose values are redacted from the server's responses.
	Secrets http.Header
	// Proxied marks a call that a kubelet or Prometheus answers. The call is retried only once, because a kubelet's errors rarely go away in a few
	// seconds. The Date header is ignored, because a node's clock may be wrong.
	Proxied bool
	// Skips names the fields of a list's items that need not be decoded.
	Skips Skips

	accept string
	// name is the name of the requested object, or "" for a list.
	name string
}

// Resource returns the call that lists a resource. group is the path of the API group. An empty namespace means all namespaces.
func Resource(group, namespace, resource string) Call {
	if namespace == "" {
		return Call{Path: group + "/" + resource}
	}
	return Call{Path: group + "/namespaces/" + url.PathEscape(namespace) + "/" + resource}
}

// Named narrows the call to one object.
func (c Call) Named(name string) Call {
	c.Path += "/" + url.PathEscape(name)
	c.name = name
	return c
}

// WithField narrows the call to the objects whose field has this value.
func (c Call) WithField(field, value string) Call {
	return c.withFieldTerm(fields.OneTermEqualSelector(field, value))
}

// WithoutField narrows the call to the objects whose field does not have this value.
func (c Call) WithoutField(field, value string) Call {
	return c.withFieldTerm(fields.OneTermNotEqualSelector(field, value))
}

func (c Call) withFieldTerm(term fields.Selector) Call {
	return c.With("fieldSelector", strings.TrimPrefix(c.Query.Get("fieldSelector")+","+term.String(), ","))
}

// WithLabels narrows the call to the objects that the selector matches. Nil matches all.
func (c Call) WithLabels(selector labels.Selector) Call {
	if selector == nil || selector.Empty() {
		return c
	}
	return c.With("labelSelector", selector.String())
}

// FromCache lets the API server answer a list from its cache. The result may be out of date, and may not be paged.
func (c Call) FromCache() Call { return c.With("resourceVersion", "0") }

// With returns a copy of the call with one query parameter set.
func (c Call) With(parameter, value string) Call {
	query := url.Values{}
	maps.Copy(query, c.Query)
	query.Set(parameter, value)
	c.Query = query
	return c
}
