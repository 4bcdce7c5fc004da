package cluster

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/summary"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"node":{"memory":{"availableBytes":1},"systemContainers":[{"name":"pods"}]},"pods":[{"containers":[{}]}]}`))
	f.Add([]byte(`{"kubeletconfig":{"evictionHard":{"memory.available":"1"}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		stats, summaryErr := summary.Decode(body, "n")
		config, configErr := decodeConfigz(body)
		if (stats == nil) == (summaryErr == nil) || (config == nil) == (configErr == nil) {
			t.Errorf("got %v, %v, %v and %v", stats, summaryErr, config, configErr)
		}
	})
}
