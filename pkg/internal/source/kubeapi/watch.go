package kubeapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// watchTime is how long one watch request lasts. A connection that dies silently costs no more than this.
	watchTime     = 4 * time.Minute
	maxEventBytes = 2 * maxObjectBytes
)

// resumeWatch waits out a server that cannot be reached, as only the events since version tell how a pod
// that came and went meanwhile ended. The Reflector itself waits only for a refused connection.
func (c *Client) resumeWatch(
	ctx context.Context, call Call, version string, decode func([]byte) (runtime.Object, error),
) (watch.Interface, error) {
	othersGetThrough := false
	for {
		events, err := c.openWatch(ctx, call, version, decode)
		_, answered := errors.AsType[*StatusError](err)
		if err == nil || answered || othersGetThrough {
			return events, err
		}
		before := c.answers.Load()
		if err := sleep(ctx, reconnectEvery); err != nil {
			return nil, err
		}
		// If only watches fail, waiting on would leave the copy old and looking current.
		othersGetThrough = c.answers.Load() > before
	}
}

// openWatch streams the changes after a resource version. decode makes an event's object.
func (c *Client) openWatch(
	ctx context.Context, call Call, version string, decode func([]byte) (runtime.Object, error),
) (watch.Interface, error) {
	call = call.With("watch", "true")
	call = call.With("allowWatchBookmarks", "true")
	call = call.With("resourceVersion", version)
	call.Timeout = watchTime
	call.accept = acceptJSON

	ctx, cancel := context.WithCancel(ctx)
	body, err := c.open(ctx, call)
	if err != nil {
		cancel()
		return nil, err
	}
	limited := &io.LimitedReader{R: body}
	events := &eventDecoder{
		body:         body,
		cancel:       cancel,
		limited:      limited,
		stream:       jsontext.NewDecoder(limited, lenient()),
		decodeObject: decode,
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(events, reporter), nil
}

// eventDecoder is a watch.Decoder that bounds each event.
type eventDecoder struct {
	body         io.Closer
	cancel       context.CancelFunc
	limited      *io.LimitedReader
	stream       *jsontext.Decoder
	decodeObject func([]byte) (runtime.Object, error)
	// begun is true once a whole event has come.
	begun bool
}

// Decode reports a stream that breaks off as one that has ended, so that the next request goes on from the
// last event. An ERROR event, or one that cannot be read, is an error: only a new list makes up for it.
func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object jsontext.Value  `json:"object"`
	}
	d.limited.N = maxEventBytes
	if err := json.UnmarshalDecode(d.stream, &event); err != nil {
		return "", nil, d.endOf(err)
	}
	d.begun = true
	switch event.Type {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		object, err := d.decodeObject(event.Object)
		if err != nil {
			return "", nil, MalformedError{cause: err}
		}
		return event.Type, object, nil
	}
	return "", nil, fmt.Errorf("an event of type %.20q", event.Type)
}

// endOf tells a stream that has ended from an answer that is no stream, such as a sign-in page or nothing at all.
// Asking again for that would leave the copy as it is for ever, and looking current.
func (d *eventDecoder) endOf(err error) error {
	_, badSyntax := errors.AsType[*jsontext.SyntacticError](err)
	_, badShape := errors.AsType[*json.SemanticError](err)
	ranOut := errors.Is(err, io.EOF) || badSyntax && errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case d.limited.N == 0:
		return TooLargeError(units.Exact(maxEventBytes) + " for one event")
	case ranOut && d.begun:
		return io.EOF
	case ranOut, badSyntax, badShape:
		return MalformedError{cause: errors.New("it is no stream of events")}
	}
	return io.EOF // The connection broke, or our time for it ran out.
}

// Close may be called while Decode waits, and so ends the request first.
func (d *eventDecoder) Close() {
	d.cancel()
	d.body.Close()
}
