package summary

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
