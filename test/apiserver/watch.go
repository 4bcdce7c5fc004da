package apiserver

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// firstVersion is above the resource version of any recorded object.
const firstVersion = 1_000_000

// Expiry is how a watch learns that the changes it asks for are forgotten.
type Expiry int

const (
	// AsEvent answers 200 with an ERROR event that holds the 410, as the watch cache does.
	AsEvent Expiry = iota
	// AsStatus ends open watches, and answers the next request with a 410.
	AsStatus
)

// change has no before when it adds an object, and no after when it deletes one.
type change struct {
	resource      string
	before, after *unstructured.Unstructured
}

// history holds the latest changes, one for each resource version up to version.
type history struct {
	version int
	changes []change
	held    bool
	expiry  Expiry
	// moved is closed, and replaced, whenever a watch may have something to send.
	moved chan struct{}
}

func newHistory() history { return history{version: firstVersion, moved: make(chan struct{})} }

func (h *history) add(c change) {
	h.version++
	h.changes = append(h.changes, c)
	h.wake()
}

// forget also takes a version, as the writes to other resources do, so that no watch is left up to date.
func (h *history) forget() {
	h.version++
	h.changes = nil
	h.held = false
}

func (h *history) wake() {
	close(h.moved)
	h.moved = make(chan struct{})
}

// since returns the changes that a watch at that version is due, if they are remembered.
func (h *history) since(version int) (changes []change, remembered bool) {
	behind := h.version - version
	if behind < 0 || behind > len(h.changes) {
		return nil, false
	}
	if h.held {
		return nil, true
	}
	return slices.Clone(h.changes[len(h.changes)-behind:]), true
}

// HoldEvents lets the watches fall behind: they hear of no change until Expire or Restart.
func (s *Server) HoldEvents() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history.held = true
}

// Expire forgets the changes so far. Every watch gets a 410, and its client has to list again.
func (s *Server) Expire(how Expiry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history.expiry = how
	s.history.forget()
	s.history.wake()
}

type event struct {
	Type   watch.EventType `json:"type"`
	Object runtime.Object  `json:"object"`
}

// eventFor describes a change to one watch. An object that enters or leaves its selectors is added or deleted.
func (t target) eventFor(c change, version int) (e event, concerned bool) {
	matched := t.matches(c.before)
	matches := t.matches(c.after)
	switch {
	case c.resource != t.resource, !matched && !matches:
		return event{}, false
	case !matched:
		return event{watch.Added, c.after}, true
	case matches:
		return event{watch.Modified, c.after}, true
	}
	last := c.before.DeepCopy()
	last.SetResourceVersion(strconv.Itoa(version))
	return event{watch.Deleted, last}, true
}

func (s *Server) serveWatch(w http.ResponseWriter, r *http.Request, t target) {
	const tooOld = "too old resource version"
	version, err := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	if err != nil {
		writeStatus(w, http.StatusBadRequest, "this server watches only from the resource version of a list")
		return
	}
	stream := json.NewEncoder(w)
	for started := false; ; started = true {
		s.mu.Lock()
		changes, remembered := s.history.since(version)
		expiry := s.history.expiry
		moved := s.history.moved
		s.mu.Unlock()

		if !remembered {
			if expiry == AsEvent {
				_ = stream.Encode(event{watch.Error, failure(http.StatusGone, tooOld)})
			} else if !started {
				writeStatus(w, http.StatusGone, tooOld)
			}
			return
		}
		for _, c := range changes {
			version++
			if e, concerned := t.eventFor(c, version); concerned {
				_ = stream.Encode(e)
			}
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-moved:
		case <-r.Context().Done():
			return
		}
	}
}
