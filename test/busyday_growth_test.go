package test

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/stores"
)

// The expected values in this file are from the workloads that were staged: only session-api and ledger leak, and exporter fills a disk.

const (
	busyNodeA = "ip-10-0-41-117.eu-west-1.compute.internal"
	busyNodeB = "ip-10-0-87-203.eu-west-1.compute.internal"
)

var busySeries = sync.OnceValues(func() ([]stores.Sample, error) { return stores.Load("recordings/busy-day/series.txt.gz") })

// withSeries returns the flag for a snapshot of the busy day, with the recorded series up to its time as its samples.
func withSeries(t *testing.T, name string) string {
	t.Helper()
	saved, err := os.Open("recordings/busy-day/" + name + ".json.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer saved.Close()
	text, err := gzip.NewReader(saved)
	if err != nil {
		t.Fatal(err)
	}
	var snap map[string]json.RawMessage
	var takenAt time.Time
	if err := cmp.Or(json.NewDecoder(text).Decode(&snap), json.Unmarshal(snap["takenAt"], &takenAt)); err != nil {
		t.Fatal(err)
	}
	series, err := busySeries()
	if err != nil {
		t.Fatal(err)
	}

	usage := map[[4]string]map[int64]int64{}
	for _, s := range series {
		key := [4]string{s.Labels["node"], s.Labels["namespace"], s.Labels["pod"], s.Labels["container"]}
		isSandbox := key[3] == "" && s.Labels["image"] != ""
		if s.Name != "container_memory_working_set_bytes" || key[2] == "" || isSandbox || int64(s.Time) > takenAt.Unix() {
			continue
		}
		if usage[key] == nil {
			usage[key] = map[int64]int64{}
		}
		bytes, _ := strconv.ParseFloat(s.Value, 64)
		usage[key][int64(s.Time)] = int64(bytes)
	}
	var curves []map[string]any
	for _, key := range slices.SortedFunc(maps.Keys(usage), func(a, b [4]string) int { return slices.Compare(a[:], b[:]) }) {
		var spans []map[string]int64
		for _, at := range slices.Sorted(maps.Keys(usage[key])) {
			spans = append(spans, map[string]int64{"from": at, "to": at, "low": usage[key][at], "high": usage[key][at]})
		}
		curves = append(curves, map[string]any{
			"node": key[0], "namespace": key[1], "pod": key[2], "container": key[3], "resource": "memory", "series": "cgroup", "spans": spans,
		})
	}
	snap["observation"], _ = json.Marshal(map[string]any{"from": "2027-01-01T05:33:00Z", "curves": curves})
	whole, _ := json.Marshal(snap)
	path := filepath.Join(t.TempDir(), name+".json")
	writeFile(t, path, string(whole))
	return "--from=" + path
}

func observed(name string) string { return "--from=recordings/observed/" + name + ".json.gz" }

func busyWorkload(name string) string {
	workloads := []string{"session-api", "ledger", "checkout", "catalog-index", "postgres", "orders-jvm", "thumbnailer", "sales-report", "exporter"}
	if i := slices.IndexFunc(workloads, func(workload string) bool { return strings.HasPrefix(name, workload) }); i >= 0 {
		return workloads[i]
	}
	return name
}

func isBusyLeak(name string) bool {
	return busyWorkload(name) == "session-api" || busyWorkload(name) == "ledger"
}

func TestCheckNamesTheLeaksOfABusyDay(t *testing.T) {
	leaks := []string{"ledger", "session-api"}
	for from, want := range map[string][]string{
		withSeries(t, "1-healthy"): nil, withSeries(t, "2-leaking"): leaks, withSeries(t, "3-evicted"): leaks,
		observed("1-healthy"): nil, observed("2-leaking"): leaks, observed("3-evicted"): leaks,
	} {
		var got []string
		for _, finding := range answer[report.FindingList](t, "check", from).Items {
			if finding.ID == "memory-leak" {
				got = append(got, busyWorkload(finding.Metadata.Name))
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: the leaks are %v, want %v", from, got, want)
		}
	}
}

func TestEveryQuestionGetsTheSameCauseOnABusyDay(t *testing.T) {
	for _, from := range []string{withSeries(t, "3-evicted"), observed("3-evicted")} {
		for target, want := range map[string]string{
			"node/" + busyNodeA: "session-api", "deploy/catalog-index -n search": "session-api",
			"node/" + busyNodeB: "ledger", "deploy/ledger -n payments": "ledger",
		} {
			causes := answer[report.DeathList](t, append(strings.Fields("why "+target), from)...).Items[0].Culprits
			if len(causes) == 0 || busyWorkload(causes[0].Name) != want || causes[0].Pattern != report.Growing {
				t.Errorf("why %s %s: the causes are %+v, want %s first", target, from, causes, want)
			}
			if slices.ContainsFunc(causes, func(cause report.Culprit) bool { return !isBusyLeak(cause.Name) }) {
				t.Errorf("why %s %s names a healthy workload: %+v", target, from, causes)
			}
		}
	}
	for _, item := range answer[report.DeathList](t, "why", "node/"+busyNodeB, withSeries(t, "6-second-leak-evicted")).Items {
		if item.Cause == report.CauseMemoryPressure && (len(item.Culprits) == 0 || !isBusyLeak(item.Culprits[0].Name)) {
			t.Errorf("the causes of the second eviction are %+v", item.Culprits)
		}
	}
}

func TestOnlyTheLeaksOfABusyDayGetALowerLimit(t *testing.T) {
	// ledger has a limit already. In two snapshots its kubelet timed out, so nothing shows that the limit is too high.
	for from, want := range map[string][]string{
		withSeries(t, "1-healthy"): nil, withSeries(t, "2-leaking"): {"session-api"}, withSeries(t, "3-evicted"): {"session-api"},
		observed("1-healthy"): nil, observed("2-leaking"): {"ledger", "session-api"}, observed("3-evicted"): {"ledger", "session-api"},
	} {
		var limited []string
		for _, change := range answer[report.Plan](t, "plan", "-A", from).Items {
			name := change.Metadata.Name
			if change.Change == report.ChangeLimit && (change.FromBytes == nil || *change.ToBytes < *change.FromBytes) {
				limited = append(limited, name)
			}
			if change.Change == report.ChangeRequest && isBusyLeak(name) {
				t.Errorf("%s: the leak %s gets a larger request", from, name)
			}
		}
		if slices.Sort(limited); !slices.Equal(limited, want) {
			t.Errorf("%s: %v get a lower limit, want %v", from, limited, want)
		}
	}
}

// An earlier plan had limited the CronJob to 48Mi and checkout to 400Mi.
func TestALimitUnderAFormerHealthyPeakIsRaised(t *testing.T) {
	changes := answer[report.Plan](t, "plan", "-A", withSeries(t, "4-after-the-plan")).Items
	for name, peakMiB := range map[string]int64{"sales-report": 282, "checkout": 403} {
		if !slices.ContainsFunc(changes, func(change report.Change) bool {
			return change.Metadata.Name == name && change.Change == report.ChangeLimit && *change.ToBytes > peakMiB*mebi
		}) {
			t.Errorf("the limit of %s is not raised above %dMi: %+v", name, peakMiB, changes)
		}
	}
}

func TestThePodThatFilledADiskIsNamed(t *testing.T) {
	for _, from := range []string{fromBusyDay("6-second-leak-evicted"), observed("5-disk-evicted")} {
		item := answer[report.DeathList](t, "why", "deploy/exporter", "-n", "batch", from).Items[0]
		if len(item.Culprits) == 0 || busyWorkload(item.Culprits[0].Name) != "exporter" {
			t.Errorf("%s: the causes are %+v", from, item.Culprits)
		}
	}
	// The node still has its DiskPressure taint. The kubelet evicted the pod at about 3Gi.
	changes := answer[report.Plan](t, "plan", "-n", "batch", observed("5-disk-evicted")).Items
	if len(changes) != 1 || changes[0].Change != report.ChangeSizeLimit || changes[0].Volume != "scratch" || *changes[0].ToBytes > 3000*mebi {
		t.Errorf("got %+v", changes)
	}
	advice := answer[report.Pod](t, "pod", "batch/exporter-7696445c44-7kt4r", "--resource", "disk", fromBusyDay("5-disk-filling"))
	if advice.Fixes != nil || advice.Advice == nil || advice.Advice.Changes != nil {
		t.Errorf("from one measurement, got the fixes %+v and the advice %+v", advice.Fixes, advice.Advice)
	}
}
