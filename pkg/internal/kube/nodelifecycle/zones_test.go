package nodelifecycle

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// nodesIn makes a Ready node for each zone given.
func nodesIn(zones ...string) []*snapshot.Node {
	var nodes []*snapshot.Node
	for i, zone := range zones {
		nodes = append(nodes, &snapshot.Node{
			Name:       fmt.Sprint("n", i),
			Labels:     labels.Set{corev1.LabelTopologyZone: zone},
			Conditions: []snapshot.Condition{{Type: "Ready", Status: "True"}},
		})
	}
	return nodes
}

func TestTaintTimes(t *testing.T) {
	timings := DefaultTimings()
	timings.Grace = GraceFor("v1.34.3")
	for name, c := range map[string]struct {
		zones []string
		lost  int
		want  string
	}{
		"2 of 3":            {[]string{"x", "x", "x"}, 2, "map[n0:50s n1:1m0s]"},
		"3 of 5 stalls":     {[]string{"x", "x", "x", "x", "x"}, 3, "map[]"},
		"a whole zone":      {[]string{"x", "x", "x", "y"}, 3, "map[n0:50s n1:1m0s n2:1m10s]"},
		"each zone at once": {[]string{"x", "y", "z"}, 2, "map[n0:50s n1:50s]"},
		"every node":        {[]string{"x", "y"}, 2, "map[]"},
	} {
		nodes := nodesIn(c.zones...)
		got := fmt.Sprint(NewZones(nodes).TaintTimes(nodes[:c.lost], timings))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
