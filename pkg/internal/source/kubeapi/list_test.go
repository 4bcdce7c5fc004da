package kubeapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// longPage is a protobuf page that goes on well past its head.
func longPage(t *testing.T, token string, names ...string) reply {
	t.Helper()
	list := &corev1.PodList{ListMeta: metav1.ListMeta{Continue: token}}
	for _, name := range names {
		padding := map[string]string{"padding": strings.Repeat("x", 2*headBytes)}
		list.Items = append(list.Items, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: padding}})
	}
	return reply{code: http.StatusOK, body: string(encode(t, runtime.ContentTypeProtobuf, list))}
}

func nameOf(pod *corev1.Pod) string { return pod.Name }

func TestTheNextPageIsAskedForBeforeThisOneIsDecoded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, queries := scripted(t, longPage(t, "1", "a", "b"), longPage(t, "2", "c", "d"), longPage(t, "", "e"))
		var steps []string
		_, err := List(t.Context(), client, pods(), func(pod *corev1.Pod) string {
			steps = append(append(steps, queries()...), pod.Name)
			return pod.Name
		})
		want := []string{"limit=500", "continue=1&limit=500", "a", "b", "continue=2&limit=500", "c", "d", "e"}
		if err != nil || !slices.Equal(steps, want) {
			t.Errorf("got %q and %v", steps, err)
		}
	})
}

func TestAnExpiredEarlyDownloadRestartsTheList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := scripted(t, longPage(t, "1", "a"), expired(""), longPage(t, "2", "b"), longPage(t, "", "c"))
		if names, err := List(t.Context(), client, pods(), nameOf); err != nil || !slices.Equal(names, []string{"b", "c"}) {
			t.Errorf("got %q and %v", names, err)
		}
	})
}

func TestAFailedEarlyDownloadIsRepeatedLater(t *testing.T) {
	for _, refusal := range []reply{{code: 503}, {code: 429, header: http.Header{"Retry-After": {"60"}}}} {
		synctest.Test(t, func(t *testing.T) {
			client, queries := scripted(t, longPage(t, "1", "a"), refusal, longPage(t, "2", "b"), longPage(t, "", "c"))
			var steps []string
			_, err := List(t.Context(), client, pods(), func(pod *corev1.Pod) string {
				steps = append(append(steps, queries()...), pod.Name)
				return pod.Name
			})
			want := []string{"limit=500", "continue=1&limit=500", "a", "continue=1&limit=500", "b", "continue=2&limit=500", "c"}
			if err != nil || !slices.Equal(steps, want) || client.pause.left() > 0 {
				t.Errorf("after a %d: got %q and %v, and a pause of %s", refusal.code, steps, err, client.pause.left())
			}
		})
	}
}

// stalled is the rest of an answer that never comes.
type stalled struct{ request *http.Request }

func (s stalled) Read([]byte) (int, error) {
	<-s.request.Context().Done()
	return 0, s.request.Context().Err()
}

func TestAPageThatTimesOutDuringAnEarlyDownloadIsRepeatedAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pages := map[string]string{"": longPage(t, "1", "a").body, "1": longPage(t, "", "b").body}
		var calls atomic.Int32
		serve := func(request *http.Request) (*http.Response, error) {
			whole := pages[request.URL.Query().Get("continue")]
			var body io.Reader = strings.NewReader(whole)
			if calls.Add(1) <= 2 {
				body = io.MultiReader(strings.NewReader(whole[:headBytes]), stalled{request})
			}
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
		}
		client, err := NewClient(&rest.Config{Host: "http://apiserver.invalid", Transport: roundTripper(serve), Timeout: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		if names, err := List(t.Context(), client, pods(), nameOf); err != nil || !slices.Equal(names, []string{"a", "b"}) {
			t.Errorf("got %q and %v", names, err)
		}
	})
}

// The second page hangs, and synctest fails a test that leaves a goroutine waiting.
func TestABrokenPageCancelsTheEarlyDownload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := longPage(t, "1", "a")
		broken.body = broken.body[:headBytes+1]
		client, _ := scripted(t, broken)
		_, err := List(context.WithoutCancel(t.Context()), client, pods(), nameOf)
		if _, malformed := errors.AsType[MalformedError](err); !malformed {
			t.Errorf("got %v", err)
		}
	})
}

// A first page that is asked for twice is from two moments, each with pages of its own.
func TestAListHasOneResourceVersionWhenItsFirstPageIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cut := strings.NewReader(longPage(t, "earlier", "a").body[:headBytes+1])
		firsts := []io.Reader{
			io.MultiReader(cut, iotest.ErrReader(io.ErrUnexpectedEOF)),
			strings.NewReader(longPage(t, "later", "b").body),
		}
		serve := func(request *http.Request) (*http.Response, error) {
			token := request.URL.Query().Get("continue")
			var body io.Reader = strings.NewReader(longPage(t, "", token).body)
			if token == "" {
				body, firsts = firsts[0], firsts[1:]
			}
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
		}
		client, err := NewClient(&rest.Config{Host: "http://apiserver.invalid", Transport: roundTripper(serve)})
		if err != nil {
			t.Fatal(err)
		}
		if names, err := List(t.Context(), client, pods(), nameOf); err != nil || !slices.Equal(names, []string{"b", "later"}) {
			t.Errorf("got %q and %v", names, err)
		}
	})
}

func TestATruncatedPageGivesTheWholeTokenOrNone(t *testing.T) {
	body := []byte(longPage(t, "token", "a").body)
	whole := bytes.Index(body, []byte("token")) + len("token")
	for end := range body {
		want := "token"
		if end < whole {
			want = ""
		}
		if got := continueIn(body[:end]); got != want {
			t.Errorf("cut at byte %d: %q, not %q", end, got, want)
		}
	}
}

func FuzzContinueIn(f *testing.F) {
	f.Add([]byte("k8s\x00\x0a\x09\x12\x07PodList\x12\x7f\x0a\x03\x1a\x01x"))
	f.Fuzz(func(t *testing.T, head []byte) {
		if token := continueIn(head); !bytes.Contains(head, []byte(token)) {
			t.Errorf("%q is not in the head", token)
		}
	})
}
