package advice

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/snapfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/stores"
)

const busyDay = "../../../../test/recordings/busy-day/"

func openSnapshot(t *testing.T, path string) *snapshot.Snapshot {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	snap, err := snapfile.Decode(path, file)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

// curvesUntil returns the recorded curves of a workload's containers, as Prometheus had them at a time.
func curvesUntil(series []stores.Sample, workload snapshot.Subject, end time.Time) (curves []snapshot.ContainerCurve) {
	for _, sample := range series {
		ref := snapshot.Ref{Namespace: sample.Labels["namespace"], Name: sample.Labels["pod"]}
		at := time.UnixMilli(int64(sample.Time * 1000))
		if sample.Name != "container_memory_working_set_bytes" || sample.Labels["container"] == "" ||
			!strings.HasPrefix(ref.Name, workload.Name) || at.After(end) {
			continue
		}
		i := slices.IndexFunc(curves, func(c snapshot.ContainerCurve) bool { return c.Ref == ref })
		if i < 0 {
			i = len(curves)
			curves = append(curves, snapshot.ContainerCurve{Ref: ref, Container: sample.Labels["container"]})
		}
		bytes, _ := strconv.ParseFloat(sample.Value, 64)
		curves[i].Samples = append(curves[i].Samples, snapshot.Sample{Time: at, Bytes: int64(bytes)})
	}
	for _, curve := range curves {
		slices.SortFunc(curve.Samples, func(a, b snapshot.Sample) int { return a.Time.Compare(b.Time) })
	}
	return curves
}

// The search for a cause can be wrong, so each running pod is named as the cause in turn. Only session-api and ledger leak.
func TestOnlyTheLeaksOfABusyDayGetALimit(t *testing.T) {
	series, err := stores.Load(busyDay + "series.txt.gz")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(busyDay + "*.json.gz")
	limited := map[string]bool{}
	for _, file := range files {
		snap := openSnapshot(t, file)
		for _, pod := range snap.Pods {
			if !pod.Active() {
				continue
			}
			views := nodeview.Of(snap, nodeview.Options{})
			blamed := termination.ProbableCause{Kind: report.PodCulprit, Namespace: pod.Namespace, Name: pod.Name}
			history := History{Window: time.Hour, Growers: map[string][]termination.ProbableCause{pod.Node: {blamed}}}
			history.Curves = map[snapshot.Subject][]snapshot.ContainerCurve{}
			for _, workload := range New(views, history).WorkloadsNeedingCurves() {
				history.Curves[workload] = curvesUntil(series, workload, snap.TakenAt)
			}
			plan, err := New(views, history).Plan(Scope{})
			if err != nil {
				t.Fatal(err)
			}
			isLeak := func(name string) bool {
				return strings.Contains(name, "session-api") || strings.Contains(name, "ledger")
			}
			if first := plan.First; first != nil && strings.Contains(first.Command, "delete") && !isLeak(first.Command) {
				t.Errorf("%s: %s", file, first.Command)
			}
			for _, item := range plan.Items {
				if strings.HasSuffix(file, "3-evicted.json.gz") && isLeak(item.Metadata.Name) && item.Change == report.ChangeRequest {
					t.Errorf("with %s blamed, %s gets a larger request", pod.Name, item.Metadata.Name)
				}
				for _, change := range append(item.IfALeak, item) {
					if change.Change != report.ChangeLimit || change.FromBytes != nil && *change.ToBytes > *change.FromBytes {
						continue
					}
					limited[filepath.Base(file)+" "+change.Metadata.Name] = true
					if !isLeak(change.Metadata.Name) {
						t.Errorf("%s: %s gets a limit of %dMi", file, change.Metadata.Name, *change.ToBytes/mi)
					}
				}
			}
		}
	}
	for _, want := range []string{"2-leaking.json.gz session-api", "6-second-leak-evicted.json.gz ledger"} {
		if !limited[want] {
			t.Errorf("%s gets no limit; only %v do", want, limited)
		}
	}
}
