package cluster

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// watchTime is how long one watch request lasts. A connection that dies silently costs no more than this.
const watchTime = 4 * time.Minute

// mirror keeps a trimmed copy of a list up to date by watching it.
type mirror[Trimmed any] struct {
	mu    sync.Mutex
	items map[string]*Trimmed
	// departed holds the last state of what was deleted since the last look.
	departed []*Trimmed
	// broken is true once the watch cannot go on from where it was.
	broken bool
}

// newMirror lists, and then watches until ctx ends or the mirror breaks.
func newMirror[Item any, P interface {
	pointerTo[Item]
	metav1.Object
}, Trimmed any](ctx context.Context, c *Client, path string, query url.Values, trim func(P) *Trimmed) (*mirror[Trimmed], error) {
	m := &mirror[Trimmed]{items: map[string]*Trimmed{}}
	key := func(item P) string { return item.GetNamespace() + "/" + item.GetName() }
	_, version, err := listAt(ctx, c, path, query, func(item P) struct{} {
		m.items[key(item)] = trim(item)
		return struct{}{}
	})
	if err != nil {
		return nil, err
	}
	apply := func(kind watch.EventType, item P) {
		m.mu.Lock()
		defer m.mu.Unlock()
		switch version = item.GetResourceVersion(); kind {
		case watch.Added, watch.Modified:
			m.items[key(item)] = trim(item)
		case watch.Deleted:
			delete(m.items, key(item))
			m.departed = append(m.departed, trim(item))
		}
	}
	go func() {
		for {
			// A server that is restarting is worth waiting for; one that answers with an error is not.
			err := watchOnce(ctx, c, path, query, version, apply)
			if _, refused := errors.AsType[*statusError](err); refused || sleep(ctx, time.Second) != nil {
				m.mu.Lock()
				defer m.mu.Unlock()
				m.broken = true
				return
			}
		}
	}()
	return m, nil
}

func watchOnce[Item any, P pointerTo[Item]](ctx context.Context, c *Client, path string, query url.Values, version string, apply func(watch.EventType, P)) error {
	from := url.Values{"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {version}}
	maps.Copy(from, query)
	body, done, err := c.open(ctx, call{path: path, query: from, accept: acceptJSON, timeout: watchTime})
	if err != nil {
		return err
	}
	defer done()
	limited := &io.LimitedReader{R: body}
	for decoder := jsontext.NewDecoder(limited, lenient()); ; {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object jsontext.Value  `json:"object"`
		}
		var item Item
		limited.N = 2 * maxObjectBytes
		if err := json.UnmarshalDecode(decoder, &event); err != nil {
			return err
		}
		if event.Type == watch.Error || event.Type == "" || decodeObject(event.Object, P(&item)) != nil {
			return &statusError{code: http.StatusGone}
		}
		apply(event.Type, &item)
	}
}

// usable reports whether the mirror exists and is still being kept up.
func (m *mirror[Trimmed]) usable() bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return !m.broken
}

// look returns the items, as copies that a round may add its figures to, and what has left since the last look.
func (m *mirror[Trimmed]) look() (present, departed []*Trimmed) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, item := range m.items {
		present = append(present, new(*item))
	}
	departed, m.departed = m.departed, nil
	return present, departed
}
