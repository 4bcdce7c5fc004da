package cmd

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// observation is a command with --observe. The test acts half-way between its rounds.
type observation struct {
	b              *bubble
	stdout, stderr lockedBuffer
	interrupt      func()
	status         chan int
}

func (b *bubble) observe(args ...string) *observation {
	ctx, interrupt := WithInterrupt(b.t.Context())
	o := &observation{b: b, interrupt: interrupt, status: make(chan int, 1)}
	go func() {
		o.status <- b.execute(ctx, args, &o.stdout, &o.stderr, func() render.Screen { return render.Screen{} })
	}()
	time.Sleep(defaultInterval / 2)
	return o
}

// rounds lets some rounds pass, in each of which a function changes the cluster and the pods of node A grow by so many MiB.
func (o *observation) rounds(count int, mib map[string]int64, change func()) {
	for range count {
		o.b.server.Advance(defaultInterval)
		change()
		o.b.sample(nodeA, mib)
		o.b.sample(nodeB, nil)
		time.Sleep(defaultInterval)
	}
}

// leak is six steady minutes, and then three in which the leaker gains 360Mi.
func (o *observation) leak() {
	o.rounds(36, nil, func() {})
	o.rounds(18, map[string]int64{leaker: 20}, func() {})
}

func (o *observation) answer() string {
	o.b.t.Helper()
	if status := <-o.status; status == ExitError || status == ExitInterrupted {
		o.b.t.Fatalf("the command ended with %d: %s", status, o.stderr.take())
	}
	return o.stdout.take()
}

func leaksIn(t *testing.T, answer string) (names []string) {
	for _, finding := range parseDocument[report.FindingList](t, answer).Items {
		if finding.ID == "memory-leak" {
			names = append(names, finding.Metadata.Name)
		}
	}
	return names
}

func TestCheckFindsALeakByObserving(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		o := b.observe("check", "--observe", "9m", "-o", "json")
		o.leak()
		if leaks := leaksIn(t, o.answer()); len(leaks) != 1 || !strings.HasPrefix(leaker, leaks[0]) {
			t.Errorf("the leaks are %v", leaks)
		}
		expectMatches(t, o.stderr.take(), 1, `^Observing usage for 9m`)
	})
}

func TestCtrlCSavesTheSamplesSoFar(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		file := filepath.Join(t.TempDir(), "observed.json")
		o := b.observe("snapshot", file, "--observe", "1h")
		o.leak()
		o.interrupt()
		o.answer()

		pod := parseDocument[report.Pod](t, b.run(0, "pod", leaker, "--from", file, "-o", "json").stdout)
		if pod.Pattern != report.Growing || *pod.GrowthBytesPerHour != 7200<<20 || *pod.PeakBytes-*pod.UsualBytes != 360<<20 || pod.History == nil {
			t.Errorf("got %+v", pod.Behaviour)
		}
		if !slices.ContainsFunc(pod.Notes, func(note report.Note) bool { return note.ID == "observation-interrupted" }) {
			t.Errorf("the notes are %v", pod.Notes)
		}
		if steady := parseDocument[report.Pod](t, b.run(0, "pod", victim, "--from", file, "-o", "json").stdout); steady.Pattern != report.Steady {
			t.Errorf("the neighbour is %s", steady.Pattern)
		}
		expectMatches(t, b.run(0, "pod", leaker, "--from", file).stdout, 1, `│.*█.* request \d+Mi$`)
	})
}

func TestAPodThatIsSeenToFillTheDiskGetsALimit(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		o := b.observe("pod", leaker, "--resource", "disk", "--observe", "2m", "-o", "json")
		o.rounds(12, nil, func() { b.fillDisk(100) })
		pod := parseDocument[report.Pod](t, o.answer())
		if pod.Advice == nil || len(pod.Advice.Changes) != 1 || pod.Advice.Changes[0].Change != report.ChangeStorageLimit || pod.Fixes != nil {
			t.Fatalf("got %+v, and the fixes %+v", pod.Advice, pod.Fixes)
		}
		if limit := *pod.Advice.Changes[0].ToBytes; limit >= *pod.UsageBytes+*pod.Turn {
			t.Errorf("the node evicts before the limit of %dMi", limit>>20)
		}
	})
}

func TestObserveFailsAtOnceOnAMistake(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		for args, want := range map[string]string{
			"pod nobody --observe 10m":           "nobody",
			"pods --observe 10m":                 "needs the name of a pod",
			"pod " + leaker + " -w --observe 1m": "leave out either it or --watch",
			"check --demo --observe 10m":         "leave out either it or --demo",
			"plan --observe 10":                  "write a duration such as",
			"plan --observe 1s":                  "from 10s to 24h",
			"why --message x --observe 1m":       "leave out --observe",
		} {
			if got := b.run(1, strings.Fields(args)...); !strings.Contains(got.stderr, want) || got.took > time.Second {
				t.Errorf("%s: after %s, got %s", args, got.took, got.stderr)
			}
		}
	})
}
