package cmd

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

// bubble runs whole commands against a recording under testing/synctest. Its clock moves only
// when everything waits, so timeouts are exact and cost nothing, however busy the machine is.
type bubble struct {
	t          *testing.T
	server     *apiserver.Server
	kubeconfig string
}

func inBubble(t *testing.T, recording string, test func(*testing.T, *bubble)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newBubble(t, recording)) })
}

const recordings = "../../test/recordings"

func newBubble(t *testing.T, recording string) *bubble {
	t.Helper()
	return bubbleOn(t, filepath.Join(recordings, recording))
}

func bubbleOn(t *testing.T, folder string) *bubble {
	t.Helper()
	server, err := apiserver.StartInMemory(folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	b := &bubble{t: t, server: server, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	b.must(os.WriteFile(b.kubeconfig, []byte(server.Kubeconfig()), 0o600))
	return b
}

func (b *bubble) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// fail makes that many matching requests fail, or with 0 all of them.
func (b *bubble) fail(uri, action, message string, times int) {
	b.server.Fail(apiserver.Fault{Match: regexp.MustCompile(uri), Action: action, Message: message, Times: times})
}

func (b *bubble) pod(namespace, name string) *corev1.Pod {
	b.t.Helper()
	pod := &corev1.Pod{}
	b.must(b.server.Get(namespace, name, pod))
	return pod
}

// requests returns the requests that match, and forgets all of them.
func (b *bubble) requests(pattern string) []string {
	wanted := regexp.MustCompile(pattern)
	return slices.DeleteFunc(b.server.Requests(), func(request string) bool { return !wanted.MatchString(request) })
}

func (b *bubble) execute(ctx context.Context, args []string, stdout, stderr io.Writer, screen func() render.Screen) int {
	return run(ctx, slices.Insert(args, 1, "--kubeconfig="+b.kubeconfig), environment{
		streams:  genericiooptions.IOStreams{In: strings.NewReader(""), Out: stdout, ErrOut: stderr},
		screenOf: func(io.Writer) render.Screen { return screen() },
		dial:     b.server.Dial,
	})
}

// finished is a command that has run to its end.
type finished struct {
	stdout, stderr string
	took           time.Duration
}

// run runs a command into pipes, and expects that exit status.
func (b *bubble) run(status int, args ...string) finished {
	b.t.Helper()
	var stdout, stderr bytes.Buffer
	start := time.Now()
	got := b.execute(b.t.Context(), args, &stdout, &stderr, func() render.Screen { return render.Screen{} })
	if got != status {
		b.t.Fatalf("%q ended with %d, not %d:\n%s%s", args, got, status, &stdout, &stderr)
	}
	return finished{stdout: stdout.String(), stderr: stderr.String(), took: time.Since(start)}
}

// defaultInterval is that of --interval.
const defaultInterval = 10 * time.Second

// runningWatch is a command with -w. The test acts half-way between its rounds.
type runningWatch struct {
	t              *testing.T
	stdout, stderr lockedBuffer
	interrupt      context.CancelFunc
	ended          chan struct{}
	status         int
}

// watch starts a command and lets its first round pass. Unless it is still running when the test ends, the test fails.
func (b *bubble) watch(args ...string) *runningWatch {
	b.t.Helper()
	ctx, interrupt := context.WithCancel(context.WithoutCancel(b.t.Context()))
	w := &runningWatch{t: b.t, interrupt: interrupt, ended: make(chan struct{})}
	go func() {
		defer close(w.ended)
		w.status = b.execute(ctx, append(args, "-w"), &w.stdout, &w.stderr, func() render.Screen { return render.Screen{} })
	}()
	b.t.Cleanup(w.stop)
	w.wait(defaultInterval / 2)
	return w
}

// wait lets time pass, and fails the test if the watch ends meanwhile.
func (w *runningWatch) wait(duration time.Duration) {
	w.t.Helper()
	time.Sleep(duration)
	synctest.Wait()
	select {
	case <-w.ended:
		w.t.Fatalf("the watch ended with %d: %s", w.status, w.stderr.take())
	default:
	}
}

// next lets one round pass, and returns what it printed.
func (w *runningWatch) next() (stdout, stderr string) {
	w.t.Helper()
	w.stdout.take()
	w.stderr.take()
	w.wait(defaultInterval)
	return w.stdout.take(), w.stderr.take()
}

// stop is Ctrl-C.
func (w *runningWatch) stop() {
	w.t.Helper()
	w.interrupt()
	<-w.ended
	if w.status != ExitInterrupted {
		w.t.Errorf("the watch ended with %d: %s", w.status, w.stderr.take())
	}
}

// nextDocument lets one round pass, which must print exactly one JSON document.
func nextDocument[Document any](w *runningWatch) Document {
	w.t.Helper()
	stdout, _ := w.next()
	return parseDocument[Document](w.t, stdout)
}

func parseDocument[Document any](t *testing.T, text string) Document {
	t.Helper()
	var document Document
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return document
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// take returns what was written since the last time.
func (b *lockedBuffer) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.text.Reset()
	return b.text.String()
}

// expectMatches counts the matches of a pattern, in which ^ and $ stand for the ends of a line.
func expectMatches(t *testing.T, text string, count int, pattern string) {
	t.Helper()
	if got := len(regexp.MustCompile("(?m)"+pattern).FindAllString(text, -1)); got != count {
		t.Errorf("%d matches for %#q, not %d, in:\n%s", got, pattern, count, text)
	}
}
