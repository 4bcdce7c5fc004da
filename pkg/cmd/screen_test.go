package cmd

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/vt"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// Keys, as a terminal sends them.
const (
	enter, escape = "\r", "\x1b"
	up, down      = "\x1b[A", "\x1b[B"
	right         = "\x1b[C"
	controlC      = "\x03"
)

// window is a terminal emulator with a command running in it.
type window struct {
	t      *testing.T
	keys   *io.PipeWriter
	stderr lockedBuffer
	ended  chan struct{}
	status int

	mu       sync.Mutex
	emulator *vt.Emulator
	screen   render.Screen
	written  bytes.Buffer
}

// open starts a command in a window with colour. The window closes with the test.
func (b *bubble) open(width, height int, args ...string) *window {
	return b.openOn(render.Screen{Terminal: true, Color: true, Width: width, Height: height}, args...)
}

func (b *bubble) openOn(screen render.Screen, args ...string) *window {
	keys, keyboard := io.Pipe()
	w := &window{t: b.t, keys: keyboard, ended: make(chan struct{}), emulator: vt.NewEmulator(screen.Width, screen.Height), screen: screen}
	go func() { _, _ = io.Copy(keyboard, w.emulator) }() // The terminal's replies to escape sequences arrive as input.
	ctx, interrupt := context.WithCancel(context.WithoutCancel(b.t.Context()))
	go func() {
		defer close(w.ended)
		defer keys.Close()
		w.status = run(ctx, slices.Insert(args, 1, "--kubeconfig="+b.kubeconfig), environment{
			streams:  genericiooptions.IOStreams{In: strings.NewReader(""), Out: w, ErrOut: &w.stderr},
			screenOf: w.screenOf,
			keys:     keys,
			dial:     b.server.Dial,
		})
	}()
	b.t.Cleanup(func() {
		interrupt()
		<-w.ended
		keyboard.Close()
		w.emulator.InputPipe().(io.Closer).Close()
	})
	w.wait(time.Second)
	return w
}

func (w *window) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.written.Write(p)
	_, err := w.emulator.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))) // The kernel's terminal driver does the same.
	return len(p), err
}

func (w *window) screenOf(io.Writer) render.Screen {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen
}

func (w *window) wait(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// press waits after each key, because only the delay distinguishes the Esc key from the start of an escape sequence.
func (w *window) press(keys ...string) {
	for _, key := range keys {
		if _, err := io.WriteString(w.keys, key); err != nil {
			w.t.Fatal(err)
		}
		w.wait(250 * time.Millisecond)
	}
}

func (w *window) resize(width, height int) {
	w.mu.Lock()
	w.screen.Width, w.screen.Height = width, height
	w.emulator.Resize(width, height)
	w.mu.Unlock()
	w.wait(time.Second)
}

func (w *window) text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.emulator.String()
}

// expect checks that the screen has each pattern, in which ^ and $ stand for the ends of a line.
func (w *window) expect(patterns ...string) {
	w.t.Helper()
	for _, pattern := range patterns {
		if text := w.text(); !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			w.t.Errorf("%#q is not on the screen:\n%s\n%s", pattern, text, w.stderr.take())
		}
	}
}

func (w *window) expectNo(pattern string) {
	w.t.Helper()
	expectMatches(w.t, w.text(), 0, pattern)
}

// expectEnd checks the exit code, and that the command left the terminal's alternate screen.
func (w *window) expectEnd(status int) {
	w.t.Helper()
	w.wait(time.Second)
	select {
	case <-w.ended:
	default:
		w.t.Fatalf("it is still running:\n%s", w.text())
	}
	if w.status != status || w.emulator.IsAltScreen() {
		w.t.Errorf("it ended with %d, not %d, or on the other screen: %s", w.status, status, w.stderr.take())
	}
}

// onTerminal runs a command that is not interactive, and returns what it writes to a terminal of the given width.
func (b *bubble) onTerminal(width int, args ...string) (stdout, stderr string) {
	b.t.Helper()
	var out, errOut bytes.Buffer
	screen := func() render.Screen { return render.Screen{Terminal: true, Width: width, Height: 24} }
	if status := b.execute(b.t.Context(), args, &out, &errOut, screen); status == ExitError {
		b.t.Fatalf("%q failed: %s", args, &errOut)
	}
	return out.String(), errOut.String()
}
