package kubeapi

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

func protobufPage(t *testing.T, token string, padding int, names ...string) reply {
	t.Helper()
	list := &corev1.PodList{ListMeta: metav1.ListMeta{Continue: token}}
	for _, name := range names {
		annotations := map[string]string{"padding": strings.Repeat("x", padding)}
		list.Items = append(list.Items, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations}})
	}
	return reply{code: http.StatusOK, body: string(encode(t, runtime.ContentTypeProtobuf, list))}
}

func nameOf(pod *corev1.Pod) string { return pod.Name }

func TestLaterPagesAreLarger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const larger = 3 * streamBufferBytes
		client, queries := scripted(t, protobufPage(t, "1", 0, "a", "b"), protobufPage(t, "2", larger, "c", "d"), protobufPage(t, "", 0, "e"))
		names, err := List(t.Context(), client, pods(), nameOf)
		if err != nil || strings.Join(names, "") != "abcde" {
			t.Errorf("got %q and %v", names, err)
		}
		if got, want := queries(), []string{"limit=500", "continue=1&limit=2000", "continue=2&limit=5000"}; !slices.Equal(got, want) {
			t.Errorf("it asked for %q", got)
		}
	})
}

func TestALargePageThatFailsIsReadInSmallPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tooLarge := protobufPage(t, "2", 1000, "b", "c")
		client, queries := scripted(t, protobufPage(t, "1", 0, "a"), tooLarge, protobufPage(t, "2", 0, "b"), protobufPage(t, "", 0, "c"))
		call := pods()
		call.MaxBytes = 1500
		if names, err := List(t.Context(), client, call, nameOf); err != nil || strings.Join(names, "") != "abc" {
			t.Errorf("got %q and %v", names, err)
		}
		want := []string{"limit=500", "continue=1&limit=2000", "continue=1&limit=500", "continue=2&limit=500"}
		if got := queries(); !slices.Equal(got, want) {
			t.Errorf("it asked for %q", got)
		}
	})
}

func TestPagesStaySmallForLargeObjectsAndSlowLinks(t *testing.T) {
	for name, c := range map[string]struct {
		read       listPage[string]
		size, want int
	}{
		"large objects":     {listPage[string]{bytes: 12 * units.Mi, took: time.Second}, 500, 1000},
		"a slow link":       {listPage[string]{bytes: units.Mi, took: 20 * time.Second}, 500, 500},
		"a link slows down": {listPage[string]{bytes: units.Mi, took: 20 * time.Second}, 5000, 2500},
		"an instant answer": {listPage[string]{}, 500, 2000},
	} {
		if got := c.read.nextSize(c.size); got != c.want {
			t.Errorf("%s: %d, not %d", name, got, c.want)
		}
	}
}

// A first page that is asked for twice is from two moments, each with pages of its own.
func TestAPageThatBreaksOffLeavesNoItems(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		earlier := protobufPage(t, "earlier", 1000, "a", "cut").body
		firsts := []io.Reader{
			io.MultiReader(strings.NewReader(earlier[:len(earlier)-500]), iotest.ErrReader(io.ErrUnexpectedEOF)),
			iotest.OneByteReader(strings.NewReader(protobufPage(t, "later", 0, "b").body)),
		}
		serve := func(request *http.Request) (*http.Response, error) {
			token := request.URL.Query().Get("continue")
			var body io.Reader = strings.NewReader(protobufPage(t, "", 0, token).body)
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

func TestATruncatedPageIsMalformed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := protobufPage(t, "1", 1000, "a")
		broken.body = broken.body[:500]
		client, _ := scripted(t, broken)
		_, err := List(t.Context(), client, pods(), nameOf)
		if _, malformed := errors.AsType[MalformedError](err); !malformed {
			t.Errorf("got %v", err)
		}
	})
}
