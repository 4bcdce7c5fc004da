package nodelifecycle

import (
	"fmt"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestEtcdNeedsAMajority(t *testing.T) {
	for _, c := range []struct {
		members, down, lost int
		want                string
	}{
		{1, 0, 1, "[the only etcd]"},
		{2, 0, 1, "[etcd's quorum]"},
		{3, 0, 1, "[]"},
		{3, 1, 1, "[etcd's quorum]"},
		{3, 0, 2, "[etcd's quorum]"},
		{5, 0, 2, "[]"},
		{3, 0, 0, "[]"},
	} {
		snap := &snapshot.Snapshot{}
		for i := range c.members {
			node := &snapshot.Node{Name: fmt.Sprint("n", i)}
			if i >= c.members-c.down {
				node.Conditions = []snapshot.Condition{{Type: "Ready", Status: "Unknown"}}
			}
			snap.Nodes = append(snap.Nodes, node)
			snap.Pods = append(snap.Pods, &snapshot.Pod{
				Namespace: "kube-system", Node: node.Name, Static: true, Labels: map[string]string{"component": "etcd"},
			})
		}
		if got := fmt.Sprint(NewControlPlane(snap).Loses(snap.Nodes[:c.lost])); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
