package kubeapi

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// reconnectEvery is a constant delay, without backoff, so that a Mirror is up to date soon after the server is back.
const reconnectEvery = time.Second

// Mirror keeps a trimmed copy of a list up to date, with client-go's Reflector.
//
// Reflector.Run would list again in the background and only log a failure. A Mirror lists only in Sync. The caller therefore knows whether the copy
// is current, and controls how often to list for a user who may not watch.
type Mirror[Trimmed any] struct {
	reflector *cache.Reflector
	store     *store[Trimmed]
	// stopped is closed when the watch has ended and a new list is needed. It is nil before the first Sync.
	stopped chan struct{}
}

// NewMirror prepares to follow what the call lists. trim must not keep its argument.
func NewMirror[Item any, P Object[Item], Trimmed any](c *Client, call Call, trim func(*Item) *Trimmed) *Mirror[Trimmed] {
	source := listWatcher[Item, P, Trimmed]{client: c, call: call, trim: trim}
	listWatch := &cache.ListWatch{ListWithContextFunc: source.list, WatchFuncWithContext: source.watch}
	items := newStore[Trimmed]()
	reflector := cache.NewReflectorWithOptions(
		cache.ToListWatcherWithWatchListSemantics(listWatch, source),
		&entry[Trimmed]{},
		items,
		cache.ReflectorOptions{Name: call.Path, Backoff: &wait.Backoff{Duration: reconnectEvery}},
	)
	return &Mirror[Trimmed]{reflector: reflector, store: items}
}

// Sync lists the objects and starts a watch that lasts as long as ctx, unless one is still running.
func (m *Mirror[Trimmed]) Sync(ctx context.Context) error {
	if m.watching() {
		return nil
	}
	listed := m.store.nextList()
	stopped := make(chan struct{})
	m.stopped = stopped
	var err error
	go func() {
		defer close(stopped)
		err = m.reflector.ListAndWatchWithContext(ctx)
	}()

	select {
	case <-listed:
	case <-stopped:
	}
	switch {
	case isClosed(listed):
		return nil
	case err == nil:
		return context.Cause(ctx)
	}
	// The Reflector's wrapping adds only the name of a Go type.
	return cmp.Or(errors.Unwrap(err), err)
}

// Look returns shallow copies of the current objects, and the last state of the objects that were removed since the previous call. An object counts
// as removed if the watch saw its deletion, or if it is missing from a new list.
func (m *Mirror[Trimmed]) Look() (present, departed []*Trimmed) { return m.store.look() }

func (m *Mirror[Trimmed]) watching() bool { return m.stopped != nil && !isClosed(m.stopped) }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// listWatcher makes the Reflector's requests, and hands it only trimmed objects.
type listWatcher[Item any, P Object[Item], Trimmed any] struct {
	client *Client
	call   Call
	trim   func(*Item) *Trimmed
}

// IsWatchListSemanticsUnSupported makes the Reflector start with a normal list. A streamed list would need the permission to watch.
func (listWatcher[Item, P, Trimmed]) IsWatchListSemanticsUnSupported() bool { return true }

// list ignores the Reflector's options. They ask for a list from the cache, which many servers send without paging.
func (l listWatcher[Item, P, Trimmed]) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	entries, version, err := ListWithVersion[Item, P](ctx, l.client, l.call, l.newEntry)
	if err != nil {
		return nil, err
	}
	return &internalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: version}, Items: entries}, nil
}

func (l listWatcher[Item, P, Trimmed]) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return l.client.resumeWatch(ctx, l.call, options.ResourceVersion, func(body []byte) (runtime.Object, error) {
		item, err := decodeObject[Item, P](body)
		if err != nil {
			return nil, err
		}
		return l.newEntry(item), nil
	})
}

func (l listWatcher[Item, P, Trimmed]) newEntry(item *Item) runtime.Object {
	object := P(item)
	return &entry[Trimmed]{
		key:     string(object.GetUID()) + "/" + cache.MetaObjectToName(object).String(),
		version: object.GetResourceVersion(),
		value:   l.trim(item),
	}
}
