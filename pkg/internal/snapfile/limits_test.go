package snapfile

import (
	"bytes"
	"context"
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
)

var someday = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// Each list is longer than a record may be, and all compress far better than a real cluster does.
func TestLongListsOpen(t *testing.T) {
	const entries = 150
	name := strings.Repeat("x", 64<<10)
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
	path := filepath.Join(t.TempDir(), "s.json.gz")
	if err := Save(t.Context(), path, saved); err != nil {
		t.Fatal(err)
	}
	if opened, err := Load(path); err != nil || !reflect.DeepEqual(opened, saved) {
		t.Errorf("it does not open whole: %v", err)
	}
}

func TestWhatWouldNotOpenIsNotSaved(t *testing.T) {
	long := strings.Repeat("x", int(maxRecordBytes))
	quota := snapshot.Quota{Used: corev1.ResourceList{"cpu": resource.MustParse("1e999999")}}
	for name, c := range map[string]struct {
		snap snapshot.Snapshot
		want string
	}{
		"a long record":      {snapshot.Snapshot{Pods: []*snapshot.Pod{{Name: long}, {Name: "b"}}}, "larger than 8Mi"},
		"a long last record": {snapshot.Snapshot{Pods: []*snapshot.Pod{{Name: long}}}, "larger than 8Mi"},
		"many nodes":         {snapshot.Snapshot{Nodes: slices.Repeat([]*snapshot.Node{{Name: "n"}}, 50_001)}, "50000 nodes"},
		"no name":            {snapshot.Snapshot{Pods: []*snapshot.Pod{{}}}, "a pod has no name"},
		"a huge quantity":    {snapshot.Snapshot{Policies: &snapshot.Policies{Quotas: []snapshot.Quota{quota}}}, "exponent"},
	} {
		folder := t.TempDir()
		c.snap.TakenAt = someday
		err := Save(t.Context(), filepath.Join(folder, "s.json"), &c.snap)
		if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), c.want) || len(left) > 0 {
			t.Errorf("%s: got %v and %d files, want %q", name, err, len(left), c.want)
		}
	}
}

func TestWritingAndReadingAgreeAtTheLimit(t *testing.T) {
	const around = len(`,{"namespace":"","name":""}`)
	for over, fits := range map[int]bool{0: true, 1: false} {
		name := strings.Repeat("x", int(maxRecordBytes)-around+over)
		var text bytes.Buffer
		written := Write(&text, &snapshot.Snapshot{TakenAt: someday, Pods: []*snapshot.Pod{{Name: "a"}, {Name: name}, {Name: "z"}}})
		_, read := Decode("x", &text)
		if (written == nil) != fits || (read == nil) != fits {
			t.Errorf("%d over: writing gave %v, and reading %v", over, written, read)
		}
	}
}

func TestEndlessSmallRecordsAreStopped(t *testing.T) {
	for text, want := range map[string]string{"{},": "60000000 values", "   ": "larger than 1Gi"} {
		var m meter
		var err error
		for record := bytes.Repeat([]byte(text), 1<<20); err == nil; m.recordStart = m.size {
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
