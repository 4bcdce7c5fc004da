package summary

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	statsapi "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
)

func TestCgroupOverItsLimitIsNegative(t *testing.T) {
	body, _ := json.Marshal(statsapi.Summary{Node: statsapi.NodeStats{SystemContainers: []statsapi.ContainerStats{
		{Name: statsapi.SystemContainerPods, Memory: &statsapi.MemoryStats{AvailableBytes: new(uint64(math.MaxUint64 - 4095))}},
	}}})
	summary, err := Decode(body, "n")
	if err != nil || *summary.PodsCgroup.Available != -4096 || summary.PodsCgroup.WorkingSet != nil {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestHostileSummariesAreRefused(t *testing.T) {
	for name, body := range map[string]string{
		"deep":  `{"node":{},"x":` + strings.Repeat("[", 1<<20),
		"dense": `{"node":{},"pods":[` + strings.Repeat("{},", 1<<20) + `{}]}`,
	} {
		if _, err := Decode([]byte(body), "n"); err == nil {
			t.Errorf("%s: it was accepted", name)
		}
	}
}

func recordedSummary(t testing.TB) []byte {
	t.Helper()
	body, err := os.ReadFile("../../../../test/recordings/memory/before/kubelets/reserved/summary.json")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.TrimSpace(body)
}

func TestATruncatedSummaryIsRefused(t *testing.T) {
	body := recordedSummary(t)
	for end := range body {
		if _, err := Decode(body[:end], "reserved"); err == nil {
			t.Fatalf("it was accepted when cut at byte %d", end)
		}
	}
}

func TestANumberOutOfRangeIsRefused(t *testing.T) {
	for _, number := range []string{"-1", "18446744073709551616", "99999999999999999999", "1.5", `"1"`} {
		if summary, err := Decode([]byte(`{"node":{"memory":{"workingSetBytes":`+number+`}}}`), "n"); err == nil {
			t.Errorf("%s was read as %d", number, *summary.Node.WorkingSet)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(recordedSummary(f))
	f.Add([]byte(`{"node":{"nodeName":"\u00e9\n","memory":{"time":"2027-01-01T00:00:00Z","rssBytes":1}},"pods":[{"podRef":{"uid":"a"},"x":[1.5,null]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		summary, err := Decode(body, "n")
		if err != nil {
			return
		}
		before, _ := json.Marshal(summary)
		clear(body) // The caller reuses its buffer.
		if after, _ := json.Marshal(summary); !bytes.Equal(before, after) {
			t.Errorf("%s became %s", before, after)
		}
	})
}
