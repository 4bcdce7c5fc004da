package kubeapi

import (
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// entry wraps a trimmed object in the few methods of runtime.Object that the Reflector needs.
type entry[Trimmed any] struct {
	// key includes the UID, so that an object counts as removed even if a new object has the same name.
	key     string
	version string
	value   *Trimmed
}

func (e *entry[Trimmed]) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

func (e *entry[Trimmed]) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{ResourceVersion: e.version}
}

// DeepCopyObject shares the value, which is never changed.
func (e *entry[Trimmed]) DeepCopyObject() runtime.Object { return new(*e) }

// store is a cache.ReflectorStore that also remembers the removed objects.
type store[Trimmed any] struct {
	mu    sync.Mutex
	items map[string]*Trimmed
	// departed holds the last state of the objects that were removed since the previous call of look.
	departed []*Trimmed
	// listed is closed by the next Replace.
	listed chan struct{}
}

func newStore[Trimmed any]() *store[Trimmed] { return &store[Trimmed]{items: map[string]*Trimmed{}} }

// nextList returns a channel that is closed once the next list is in the store. It must be called before each list.
func (s *store[Trimmed]) nextList() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = make(chan struct{})
	return s.listed
}

func (s *store[Trimmed]) Add(object any) error { return s.Update(object) }

func (s *store[Trimmed]) Update(object any) error {
	changed := object.(*entry[Trimmed])
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items[changed.key] = changed.value
	return nil
}

func (s *store[Trimmed]) Delete(object any) error {
	deleted := object.(*entry[Trimmed])
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.items, deleted.key)
	s.departed = append(s.departed, deleted.value)
	return nil
}

func (s *store[Trimmed]) Replace(objects []any, _ string) error {
	items := make(map[string]*Trimmed, len(objects))
	for _, object := range objects {
		listed := object.(*entry[Trimmed])
		items[listed.key] = listed.value
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, last := range s.items {
		if items[key] == nil {
			s.departed = append(s.departed, last)
		}
	}
	s.items = items
	close(s.listed)
	return nil
}

func (s *store[Trimmed]) Resync() error { return nil }

func (s *store[Trimmed]) look() (present, departed []*Trimmed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, item := range s.items {
		present = append(present, new(*item))
	}
	departed = s.departed
	s.departed = nil
	return present, departed
}
