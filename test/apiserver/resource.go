package apiserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// PageSize is far below any client's limit, so that every list is paged.
const PageSize = 5

// target is what a request's path and selectors ask for.
type target struct {
	apiVersion, namespace, resource, name string

	labels labels.Selector
	fields fields.Selector
}

func (t target) isMetrics() bool { return strings.HasPrefix(t.apiVersion, "metrics.k8s.io/") }

func (t target) file() string {
	if t.isMetrics() {
		return strings.TrimSuffix(t.resource, "s") + "-metrics.json"
	}
	return t.resource + ".json"
}

// kind returns the kind of the resource's objects, or nothing if Kubernetes has no such resource.
func (t target) kind() string {
	switch {
	case t.isMetrics() && t.resource == "nodes":
		return "NodeMetrics"
	case t.isMetrics() && t.resource == "pods":
		return "PodMetrics"
	}
	version, _ := schema.ParseGroupVersion(t.apiVersion)
	for kind := range scheme.Scheme.KnownTypes(version) {
		plural, _ := meta.UnsafeGuessKindToResource(version.WithKind(kind))
		if plural.Resource == t.resource {
			return kind
		}
	}
	return ""
}

func (t target) matches(item *unstructured.Unstructured) bool {
	if item == nil || t.namespace != "" && item.GetNamespace() != t.namespace || t.name != "" && item.GetName() != t.name {
		return false
	}
	values := fields.Set{}
	for _, requirement := range t.fields.Requirements() {
		values[requirement.Field], _, _ = unstructured.NestedString(item.Object, strings.Split(requirement.Field, ".")...)
	}
	return t.labels.Matches(labels.Set(item.GetLabels())) && t.fields.Matches(values)
}

// list returns every object of a resource, under its real kind. It must be called with the lock held.
func (s *Server) list(t target) (*unstructured.UnstructuredList, error) {
	list := &unstructured.UnstructuredList{}
	if content := s.files[t.file()]; content != nil {
		if err := list.UnmarshalJSON(content); err != nil {
			return nil, err
		}
	}
	kind := t.kind()
	list.SetAPIVersion(t.apiVersion)
	list.SetKind(kind + "List")
	for i := range list.Items {
		list.Items[i].SetAPIVersion(t.apiVersion)
		list.Items[i].SetKind(kind)
	}
	if !t.isMetrics() {
		list.SetResourceVersion(strconv.Itoa(s.history.version))
	}
	return list, nil
}

func (s *Server) serveResource(w http.ResponseWriter, r *http.Request, t target) {
	query := r.URL.Query()
	var labelErr, fieldErr error
	t.labels, labelErr = labels.Parse(query.Get("labelSelector"))
	t.fields, fieldErr = fields.ParseSelector(query.Get("fieldSelector"))
	switch {
	case labelErr != nil || fieldErr != nil:
		writeStatus(w, http.StatusBadRequest, "bad selector")
	case t.kind() == "":
		writeStatus(w, http.StatusNotFound, "the server could not find the requested resource")
	case query.Get("watch") == "true":
		s.serveWatch(w, r, t)
	default:
		s.serveObjects(w, r, t)
	}
}

func (s *Server) serveObjects(w http.ResponseWriter, r *http.Request, t target) {
	s.mu.Lock()
	list, err := s.list(t)
	s.mu.Unlock()
	if err != nil {
		writeStatus(w, http.StatusInternalServerError, err.Error())
		return
	}
	list.Items = slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool { return !t.matches(&item) })

	switch {
	case t.name != "" && len(list.Items) == 0:
		writeStatus(w, http.StatusNotFound, fmt.Sprintf("%s %q not found", t.resource, t.name))
	case t.name != "":
		_ = json.NewEncoder(w).Encode(&list.Items[0])
	default:
		query := r.URL.Query()
		start, _ := strconv.Atoi(query.Get("continue"))
		list.Items = list.Items[min(start, len(list.Items)):]
		if !t.isMetrics() && query.Has("limit") && len(list.Items) > PageSize {
			list.Items = list.Items[:PageSize]
			list.SetContinue(strconv.Itoa(start + PageSize))
		}
		_ = json.NewEncoder(w).Encode(list)
	}
}
