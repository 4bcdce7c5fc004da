package apiserver

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// Object is a typed API object, such as a *corev1.Pod.
type Object interface {
	metav1.Object
	runtime.Object
}

// Get fills in the object that has this namespace and name.
func (s *Server) Get(namespace, name string, into Object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, list, err := s.listFor(into)
	if err != nil {
		return err
	}
	at := indexOf(list, namespace, name)
	if at < 0 {
		return fmt.Errorf("there is no %s/%s", namespace, name)
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(list.Items[at].Object, into)
}

// Put adds an object, or replaces the one of its name, and tells the watches.
func (s *Server) Put(object Object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, list, err := s.listFor(object)
	if err != nil {
		return err
	}
	after, err := s.nextVersion(t, object)
	if err != nil {
		return err
	}
	c := change{resource: t.resource, after: after}
	if at := indexOf(list, object.GetNamespace(), object.GetName()); at >= 0 {
		c.before = new(list.Items[at])
		list.Items[at] = *after
	} else {
		list.Items = append(list.Items, *after)
	}
	return s.commit(t, list, c)
}

// Delete takes an object away, and tells the watches that it was last as it is given here.
func (s *Server) Delete(object Object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, list, err := s.listFor(object)
	if err != nil {
		return err
	}
	at := indexOf(list, object.GetNamespace(), object.GetName())
	if at < 0 {
		return fmt.Errorf("there is no %s/%s", object.GetNamespace(), object.GetName())
	}
	last, err := s.nextVersion(t, object)
	if err != nil {
		return err
	}
	list.Items = slices.Delete(list.Items, at, at+1)
	return s.commit(t, list, change{resource: t.resource, before: last})
}

func (s *Server) listFor(object Object) (target, *unstructured.UnstructuredList, error) {
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	if err != nil {
		return target{}, nil, err
	}
	plural, _ := meta.UnsafeGuessKindToResource(kinds[0])
	t := target{apiVersion: plural.GroupVersion().String(), resource: plural.Resource}
	list, err := s.list(t)
	return t, list, err
}

func indexOf(list *unstructured.UnstructuredList, namespace, name string) int {
	return slices.IndexFunc(list.Items, func(item unstructured.Unstructured) bool {
		return item.GetNamespace() == namespace && item.GetName() == name
	})
}

// nextVersion returns a copy of the object as the next change will store it.
func (s *Server) nextVersion(t target, object Object) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	item := &unstructured.Unstructured{Object: content}
	item.SetAPIVersion(t.apiVersion)
	item.SetKind(t.kind())
	item.SetResourceVersion(strconv.Itoa(s.history.version + 1))
	return item, nil
}

func (s *Server) commit(t target, list *unstructured.UnstructuredList, c change) error {
	content, err := list.MarshalJSON()
	if err != nil {
		return err
	}
	s.files[t.file()] = content
	s.history.add(c)
	if s.away() {
		s.history.forget()
	}
	return nil
}
