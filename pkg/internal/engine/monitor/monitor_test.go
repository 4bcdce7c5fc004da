package monitor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/snapfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

type fixedFeed struct{ snap *snapshot.Snapshot }

func (f fixedFeed) Next(context.Context) (*snapshot.Snapshot, error) { return f.snap, nil }

func TestPrometheusHistoryGivesAForecastInTheFirstRound(t *testing.T) {
	file, err := os.Open("../../../../test/testdata/snapshots/leak-tight.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	snap, err := snapfile.Decode("the snapshot", file)
	if err != nil {
		t.Fatal(err)
	}
	m, first, err := Start(t.Context(), fixedFeed{snap}, nodeview.Options{}, time.Hour)
	if err != nil {
		t.Fatal(err)
	}

	// A pod on the first node has grown by 1Mi a second, and Prometheus also has a sample that is newer than the kubelet's.
	node := snap.Node("ip-10-0-123-45.eu-central-1.compute.internal")
	span := &snapshot.NodeHistory{Steps: map[string][]snapshot.Step{}}
	for ago := int64(300); ago >= -30; ago -= 30 {
		at := node.Summary.PodsCgroup.Time.Add(-time.Duration(ago) * time.Second)
		step := snapshot.Step{End: at, Listed: true, Capacity: node.Capacity, Allocatable: node.Allocatable}
		step.Usage.Sample = snapshot.Sample{Time: at, Bytes: *node.Summary.Node.WorkingSet - ago<<20}
		step.Pods.Sample = snapshot.Sample{Time: at, Bytes: *node.Summary.PodsCgroup.WorkingSet - ago<<20}
		span.Steps[node.Name] = append(span.Steps[node.Name], step)
	}
	pod := first.Views.Node(node.Name).Pod(first.Views.Node(node.Name).EvictedFirst())
	curve := snapshot.Curve{Consumer: podConsumer(pod.Pod, snapshot.MemoryResource)}
	for ago := int64(300); ago >= -30; ago -= 30 {
		curve.Spans = append(curve.Spans, snapshot.Measurement(pod.Usage.Sample.Time.Add(-time.Duration(ago)*time.Second), *pod.Charge-ago<<20))
	}
	trends := m.WithHistory(first, span, []snapshot.Curve{curve}).Trends

	room := *first.Views.Node(node.Name).Focus().Room()
	got := trends[node.Name]
	if got.SecondsLeft == nil || *got.SecondsLeft > room>>20 || *got.SecondsLeft < room>>20-30 || got.Headroom[len(got.Headroom)-1] != room {
		t.Errorf("%dMi at 1Mi a second gave %+v", room>>20, got)
	}
	if first.Trends[node.Name].SecondsLeft != nil || trends["gke-prod-pool-abc12345-xyz9"].PerMinute != nil {
		t.Error("there is a trend with no history")
	}
}

func TestRepeatedTerminationsOfAWorkloadAreMerged(t *testing.T) {
	var r terminationList
	for _, d := range []struct {
		pod, node string
		cause     report.Cause
		minute    int64
	}{
		{"api-2", "a", report.CauseMemoryPressure, 5},
		{"api-1", "a", report.CauseMemoryPressure, 1},
		{"api-3", "b", report.CauseMemoryPressure, 3},
		{"api-4", "a", report.CauseOOMKilled, 2},
		{"api-4", "a", report.CauseOOMKilled, 6},
	} {
		owner := &report.Workload{Kind: "Deployment", Name: "api"}
		r.add(termination.Termination{Metadata: report.Metadata{Name: d.pod}, Workload: owner, Node: d.node, Cause: d.cause, Time: time.Unix(60*d.minute, 0)})
	}
	var got []string
	for _, d := range r {
		got = append(got, fmt.Sprint(d.Metadata.Name, " x", d.Times))
	}
	if want := []string{"api-4 x2", "api-2 x2", "api-3 x1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, not %q", got, want)
	}
}
