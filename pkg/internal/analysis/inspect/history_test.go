package inspect

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func TestPressureWithUncountedEvictionsIsAGap(t *testing.T) {
	history := History{Terminations: &snapshot.TerminationHistory{Pressures: []snapshot.Pressure{{Node: "pressed"}}}}
	for _, c := range []struct {
		node      string
		evictions *int
		want      bool
	}{
		{"pressed", nil, true},
		{"pressed", new(0), false},
		{"calm", nil, false},
	} {
		node := &report.Node{Evictions: c.evictions}
		node.Metadata.Name = c.node
		if got := history.mayHideEvictions(node); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
