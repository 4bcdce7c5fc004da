package cluster

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	statsapi "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
)

func TestCgroupOverItsLimitIsNegative(t *testing.T) {
	body, _ := json.Marshal(statsapi.Summary{Node: statsapi.NodeStats{SystemContainers: []statsapi.ContainerStats{
		{Name: statsapi.SystemContainerPods, Memory: &statsapi.MemoryStats{AvailableBytes: new(uint64(math.MaxUint64 - 4095))}},
	}}})
	summary, err := decodeSummary(body, "n")
	if err != nil || *summary.PodsCgroup.Available != -4096 || summary.PodsCgroup.WorkingSet != nil {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestHostileSummariesAreRefused(t *testing.T) {
	for name, body := range map[string]string{
		"deep":  `{"node":{},"x":` + strings.Repeat("[", 1<<20),
		"dense": `{"node":{},"pods":[` + strings.Repeat("{},", 1<<20) + `{}]}`,
	} {
		if _, err := decodeSummary([]byte(body), "n"); err == nil {
			t.Errorf("%s: it was accepted", name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"node":{"memory":{"availableBytes":1},"systemContainers":[{"name":"pods"}]},"pods":[{"containers":[{}]}]}`))
	f.Add([]byte(`{"kubeletconfig":{"evictionHard":{"memory.available":"1"}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		summary, summaryErr := decodeSummary(body, "n")
		config, configErr := decodeConfigz(body)
		if (summary == nil) == (summaryErr == nil) || (config == nil) == (configErr == nil) {
			t.Errorf("got %v, %v, %v and %v", summary, summaryErr, config, configErr)
		}
	})
}
