package cmd

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The pods' cgroup loses 1Mi a second, so the time left is the headroom in Mi, whatever the node's clock says.
func TestWatchForecastsCorrectlyWhenANodesClockIsWrong(t *testing.T) {
	for name, c := range map[string]struct {
		before, after time.Duration
		note          string
	}{
		"right":       {0, 0, ""},
		"ahead":       {10 * time.Minute, 10 * time.Minute, "10m ahead of"},
		"behind":      {-2 * time.Minute, -2 * time.Minute, "2m behind"},
		"past stale":  {-time.Hour, -time.Hour, "60m behind"},
		"set back":    {10 * time.Minute, 0, ""},
		"set forward": {-10 * time.Minute, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				const summary = "kubelets/reserved/summary.json"
				now := parseDocument[report.Node](t, b.run(0, "nodes", "reserved", "-o", "json").stdout).ObservedAt
				sample := func(lead time.Duration, available int64) {
					b.must(b.server.Edit(summary, `"time": ?"[^"]*"`, fmt.Sprintf(`"time":%q`, now.Add(lead).Format(time.RFC3339))))
					b.must(b.server.Edit(summary, `(?s)("name": ?"pods".*?"availableBytes": ?)\d+`, fmt.Sprint("${1}", available<<20)))
				}
				sample(c.before, 350)
				w := b.watchJSON("nodes", "reserved")
				var node report.Node
				for step := range int64(12) {
					b.server.Advance(defaultInterval)
					now = now.Add(defaultInterval)
					if step < 4 {
						sample(c.before, 340-10*step)
					} else {
						sample(c.after, 340-10*step)
					}
					node = nextDocument[report.Node](w)
				}
				if left := node.Trend.SecondsLeft; left == nil || *left < 129 || *left > 131 || node.Stale {
					t.Errorf("130Mi at 1Mi/s gave %+v", node.Trend)
				}
				notes := fmt.Sprint(node.Notes)
				if !strings.Contains(notes, c.note) || strings.Contains(notes, "clock-skew") != (c.note != "") {
					t.Errorf("the notes are %s", notes)
				}
			})
		})
	}
}

func TestAStuckKubeletIsNotTakenForASlowClock(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watchJSON("nodes", "reserved")
		var node report.Node
		for range 6 {
			b.server.Advance(time.Minute)
			node = nextDocument[report.Node](w)
		}
		if !node.Stale || strings.Contains(fmt.Sprint(node.Notes), "clock-skew") {
			t.Errorf("stale is %v, with %v", node.Stale, node.Notes)
		}
	})
}

func TestWatchMarksCSVRowsWhileTheServerIsDown(t *testing.T) {
	for _, question := range []string{"nodes reserved", "pods -A", "pods -A --order oom"} {
		t.Run(question, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				w := b.watch(append(strings.Fields(question), "-o", "csv")...)
				expectMatches(t, w.stdout.take(), 1, `\Atime,.*,stale$`)
				fresh, _ := w.next()
				expectMatches(t, fresh, 0, `,true$`)
				b.fail(".", "503", "etcd is down", 0)
				stale, _ := w.next()
				expectMatches(t, stale, max(strings.Count(fresh, "\n"), 1), `,true$`)
			})
		})
	}
}
