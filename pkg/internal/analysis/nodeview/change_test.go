package nodeview

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/snapfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

const mi = units.Mi

// sharedDemo is the demo with its replicas sharing memory, as they do on a live read.
func sharedDemo(t rapid.TB) *snapshot.Snapshot {
	file, err := os.ReadFile("../../source/snapfile/testdata/version-1.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	snap, err := snapfile.Decode("the released demo", bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(snap.Pods); i++ {
		snap.Pods[i].ShareWith(snap.Pods[i-1])
	}
	return snap
}

func encoded(t rapid.TB, snap *snapshot.Snapshot) string {
	var text strings.Builder
	if err := snapfile.Write(&text, snap); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestAChangedCopyIsAnalysedAgain(t *testing.T) {
	snap := sharedDemo(t)
	before := Of(snap, Options{}).Node("app-1")
	first := before.Order.Candidates[0]
	viewOf := func(changed *snapshot.Snapshot) *View { return Of(changed, Options{}).Node("app-1") }
	gain := func(after *View) int64 { return *after.Focus().Headroom - *before.Focus().Headroom }

	evicted := viewOf(snap.Without(first.Pod.Ref()))
	if gain(evicted) != first.Usage || evicted.EvictedFirst() != before.Order.Candidates[1].Pod {
		t.Errorf("removing %d bytes gained %d, and left %s first", first.Usage, gain(evicted), evicted.EvictedFirst().Key())
	}

	hog := &snapshot.Pod{Namespace: "default", Name: "hog", UID: "hog", Node: "app-1", Priority: -100}
	crowded := viewOf(snap.With(hog, 300*mi))
	if gain(crowded) != -300*mi || crowded.State != report.Evicting || crowded.EvictedFirst().Name != "hog" {
		t.Errorf("adding 300Mi gained %d: %s, with %s first", gain(crowded), crowded.State, crowded.EvictedFirst().Key())
	}

	if overfull := viewOf(snap.With(hog, 40_000*mi)); overfull.State != report.Evicting {
		t.Errorf("a pod larger than the node leaves it %s", overfull.State)
	}

	ample := snapshot.Resources{CPU: 100, Memory: 2 * first.Usage}
	resized := snap
	for _, c := range first.Pod.Containers {
		resized = resized.Resized(first.Pod.Ref(), c.Name, snapshot.Requirements{Limits: ample})
	}
	after := viewOf(resized)
	i := slices.IndexFunc(after.Order.Candidates, func(c eviction.Candidate) bool { return c.Pod.Ref() == first.Pod.Ref() })
	if moved := after.Order.Candidates[i]; gain(after) != 0 || moved.Group() != eviction.WithinRequest || moved.Pod.QOS != corev1.PodQOSGuaranteed {
		t.Errorf("after the resize it is %+v, of class %s", moved, moved.Pod.QOS)
	}
}

func TestChangesTouchNeitherTheOriginalNorAReplica(t *testing.T) {
	original := sharedDemo(t)
	whole := encoded(t, original)
	seeded.Check(t, func(t *rapid.T) {
		snap := original
		for step := range rapid.IntRange(1, 4).Draw(t, "steps") {
			pod := snap.Pods[rapid.IntRange(0, len(snap.Pods)-1).Draw(t, "pod")]
			size := rapid.Int64Range(1, 500*mi).Draw(t, "size")
			previous, asItWas := snap, encoded(t, snap)
			switch rapid.SampledFrom([]string{"add", "remove", "resize"}).Draw(t, "change") {
			case "add":
				twin := *pod
				twin.Name, twin.UID, twin.StaticUID = fmt.Sprint("twin-", step), types.UID(fmt.Sprint(step)), ""
				snap = snap.With(&twin, size)
				if encoded(t, snap.Without(twin.Ref())) != asItWas {
					t.Fatal("removing the pod again does not undo adding it")
				}
			case "remove":
				snap = snap.Without(pod.Ref())
			case "resize":
				snap = snap.Resized(pod.Ref(), pod.Containers[0].Name, snapshot.Requirements{Requests: snapshot.Resources{Memory: size}})
			}
			if encoded(t, previous) != asItWas || encoded(t, original) != whole || encoded(t, snap) == asItWas {
				t.Fatal("the change went into the wrong snapshot")
			}
			if !slices.IsSortedFunc(snap.Pods, snapshot.ComparePods) {
				t.Fatal("the pods are out of order")
			}
		}
	})
}

// The API server set the demo's classes.
func TestComputedQOSIsTheAPIServers(t *testing.T) {
	for _, pod := range sharedDemo(t).Pods {
		if got := pod.ComputeQOS(); got != pod.QOS {
			t.Errorf("%s: %s, and the API server said %s", pod.Key(), got, pod.QOS)
		}
	}
}
