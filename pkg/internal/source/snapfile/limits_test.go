package snapfile

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

var someday = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// small returns limits that a test reaches at once.
func small() limits {
	return limits{fileBytes: 4 * units.Mi, recordBytes: 64 * units.Ki, values: 100_000, nodes: 50, objects: 600, containers: 2000}
}

// The numbers come from docs/reference/snapshot-format.md.
func TestTheLimitsAreAsStated(t *testing.T) {
	want := limits{fileBytes: 1 << 30, recordBytes: 8 << 20, values: 60e6, nodes: 50e3, objects: 600e3, containers: 2e6}
	if got := defaultLimits(); got != want {
		t.Errorf("got %+v", got)
	}
}

// Each list is longer than a record may be, and all compress far better than a real cluster does.
func TestLongListsOpen(t *testing.T) {
	const entries = 20
	name := strings.Repeat("x", int(small().recordBytes/16))
	policies := &snapshot.Policies{}
	for _, list := range reflect.ValueOf(policies).Elem().Fields() {
		list.Set(reflect.MakeSlice(list.Type(), entries, entries))
		for i := range entries {
			list.Index(i).FieldByName("Name").SetString(name)
		}
	}
	samples := slices.Repeat([]snapshot.PodStats{{UID: types.UID(name)}}, entries)
	saved := &snapshot.Snapshot{
		TakenAt:  someday,
		Nodes:    []*snapshot.Node{{Name: "n", Summary: &snapshot.Summary{Pods: samples}}},
		Pods:     slices.Repeat([]*snapshot.Pod{{Name: name}}, entries),
		History:  &snapshot.History{Events: slices.Repeat([]snapshot.Event{{Time: someday, Name: name}}, entries)},
		Policies: policies,
	}
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	if err := errors.Join(write(compressed, saved, small()), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	if opened, err := decode(&packed, small()); err != nil || !reflect.DeepEqual(opened, saved) {
		t.Errorf("it does not open whole: %v", err)
	}
}

// The file is as any release wrote it, and its policies together are longer than a record may be.
func TestASavedFileOfManyVolumesOpens(t *testing.T) {
	const volumes = 25_000
	entries := strings.Repeat(`,{"name":"`+strings.Repeat("x", 170)+`"}`, volumes)[1:]
	text := header + `,"policies":{"claims":[` + entries + `],"volumes":[` + entries + `]}}`
	opened, err := Decode("x", strings.NewReader(text))
	if err != nil || len(opened.Policies.Claims) != volumes || len(opened.Policies.Volumes) != volumes {
		t.Errorf("it does not open whole: %v", err)
	}
}

func TestWhatWouldNotOpenIsNotWritten(t *testing.T) {
	long := strings.Repeat("x", int(small().recordBytes))
	quota := snapshot.Quota{Used: corev1.ResourceList{"cpu": resource.MustParse("1e999999")}}
	for name, c := range map[string]struct {
		snap snapshot.Snapshot
		want string
	}{
		"a long record":      {snapshot.Snapshot{Pods: []*snapshot.Pod{{Name: long}, {Name: "b"}}}, "larger than 64Ki"},
		"a long last record": {snapshot.Snapshot{Pods: []*snapshot.Pod{{Name: long}}}, "larger than 64Ki"},
		"many nodes":         {snapshot.Snapshot{Nodes: slices.Repeat([]*snapshot.Node{{Name: "n"}}, 51)}, "50 nodes"},
		"no name":            {snapshot.Snapshot{Pods: []*snapshot.Pod{{}}}, "a pod has no name"},
		"a huge quantity":    {snapshot.Snapshot{Policies: &snapshot.Policies{Quotas: []snapshot.Quota{quota}}}, "exponent"},
	} {
		c.snap.TakenAt = someday
		if err := write(io.Discard, &c.snap, small()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestWhatWouldNotOpenIsNotSaved(t *testing.T) {
	folder := t.TempDir()
	nodes := slices.Repeat([]*snapshot.Node{{Name: "n"}}, snapshot.MaxNodes+1)
	err := Save(t.Context(), filepath.Join(folder, "s.json"), &snapshot.Snapshot{TakenAt: someday, Nodes: nodes})
	if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), "50000 nodes") || len(left) > 0 {
		t.Errorf("got %v and %d files", err, len(left))
	}
}

func TestWritingAndReadingAgreeAtTheLimit(t *testing.T) {
	const around = len(`,{"namespace":"","name":""}`)
	for over, fits := range map[int]bool{0: true, 1: false} {
		name := strings.Repeat("x", int(small().recordBytes)-around+over)
		var text bytes.Buffer
		pods := []*snapshot.Pod{{Name: "a"}, {Name: name}, {Name: "z"}}
		written := write(&text, &snapshot.Snapshot{TakenAt: someday, Pods: pods}, small())
		_, read := decode(&text, small())
		if (written == nil) != fits || (read == nil) != fits {
			t.Errorf("%d over: writing gave %v, and reading %v", over, written, read)
		}
	}
}

func TestEndlessSmallRecordsAreStopped(t *testing.T) {
	for text, want := range map[string]string{"{},": "100000 values", "   ": "larger than 4Mi"} {
		m := meter{limits: small()}
		var err error
		for record := bytes.Repeat([]byte(text), 1<<10); err == nil; m.recordStart = m.size {
			err = m.add(record)
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnInterruptedSaveLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	files := func() int {
		entries, _ := os.ReadDir(folder)
		return len(entries)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		for files() == 0 && ctx.Err() == nil {
			runtime.Gosched()
		}
		interrupt()
	}()
	pod := &snapshot.Pod{Name: strings.Repeat("x", 1500)}
	large := &snapshot.Snapshot{TakenAt: someday, Pods: slices.Repeat([]*snapshot.Pod{pod}, snapshot.MaxPods)}
	if err := Save(ctx, filepath.Join(folder, "s.json.gz"), large); err == nil || ctx.Err() == nil || files() > 0 {
		t.Errorf("got %v and %d files", err, files())
	}
}
