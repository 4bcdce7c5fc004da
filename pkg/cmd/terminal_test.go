package cmd

import (
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
)

// xterm's control sequences.
const (
	enterAlternateScreen = "\x1b[?1049h"
	leaveAlternateScreen = "\x1b[?1049l"
	hideCursor           = "\x1b[?25l"
	showCursor           = "\x1b[?25h"
	cursorHome           = "\x1b[H"
)

// lastFrame returns the text that was drawn last, and checks that it fits the window.
func lastFrame(t *testing.T, written string, width, height int) string {
	t.Helper()
	start := strings.LastIndex(written, cursorHome)
	if start < 0 {
		t.Fatalf("nothing was drawn: %q", written)
	}
	frame := regexp.MustCompile(`\x1b\[[?\d;]*[a-zA-Z]|\r`).ReplaceAllString(written[start:], "")
	lines := strings.Split(frame, "\n")
	if len(lines) > height {
		t.Errorf("%d lines scroll a window of %d:\n%s", len(lines), height, frame)
	}
	for _, line := range lines {
		if utf8.RuneCountInString(line) > width {
			t.Errorf("%q wraps in %d columns", line, width)
		}
	}
	return frame
}

func TestLiveViewGivesTheTerminalBack(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watch(render.Screen{Terminal: true, Color: true, Width: 120, Height: 40}, "pods", "-A")
		first := w.stdout.take()
		if !strings.HasPrefix(first, enterAlternateScreen) || !strings.Contains(first, hideCursor) {
			t.Errorf("it began with %q", first)
		}
		expectMatches(t, lastFrame(t, first, 120, 40), 1, "default/low-under")

		b.must(b.server.Put(b.evicted("low-under")))
		stdout, stderr := w.next()
		expectMatches(t, lastFrame(t, stdout, 120, 40), 1, "default/low-under died")
		if stderr != "" {
			t.Errorf("%q was written across the view", stderr)
		}

		w.stop()
		if last := w.stdout.take(); !strings.HasSuffix(last, leaveAlternateScreen) || !strings.Contains(last, showCursor) {
			t.Errorf("it ended with %q", last)
		}
	})
}

func TestLiveViewFollowsTheWindow(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watch(render.Screen{Terminal: true, Width: 50, Height: 8}, "pods", "-A")
		expectMatches(t, lastFrame(t, w.stdout.take(), 50, 8), 1, `^\(\d+ more lines\)$`)
		b.server.Requests()

		w.wait(time.Second)
		if drawn := w.stdout.take(); drawn != "" {
			t.Errorf("with nothing new it drew %q", drawn)
		}

		w.resize(140, 40)
		w.wait(time.Second)
		expectMatches(t, lastFrame(t, w.stdout.take(), 140, 40), 12, `^(aks-like|reserved) `)

		w.resize(30, 6)
		w.wait(time.Second)
		expectMatches(t, lastFrame(t, w.stdout.take(), 30, 6), 1, `^\(\d+ more lines\)$`)
		b.expectRequests(0, ".")
	})
}

func TestLiveViewLeavesTheTerminalAloneForAMistypedName(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		var stdout, stderr lockedBuffer
		terminal := func() render.Screen { return render.Screen{Terminal: true, Width: 80, Height: 24} }
		status := b.execute(t.Context(), []string{"nodes", "nosuch", "-w"}, &stdout, &stderr, terminal)
		if drawn := stdout.take(); status != ExitError || drawn != "" {
			t.Errorf("it ended with %d, and drew %q", status, drawn)
		}
		expectMatches(t, stderr.take(), 1, `^error: .*nosuch`)
	})
}
