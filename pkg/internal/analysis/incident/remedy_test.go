package incident

import (
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// On the lab, the disk was still shown as full 11 seconds after an eviction, and 1 second after the kubelet had deleted the emptyDir.
func TestAFreshDiskEvictionSaysToAskAgain(t *testing.T) {
	now := time.Date(2027, 1, 2, 6, 31, 52, 0, time.UTC)
	cases := map[string]struct {
		ago        time.Duration
		free       int64
		isSaved    bool
		wantsRetry bool
		wantsCause bool
	}{
		"the disk is not measured yet": {ago: 11 * time.Second, free: 365 * units.Mi, wantsRetry: true},
		"the space has become free":    {ago: 11 * time.Second, free: 3 * units.Gi, wantsCause: true},
		"the disk has stayed full":     {ago: time.Minute, free: 365 * units.Mi},
		"the snapshot cannot change":   {ago: 11 * time.Second, free: 365 * units.Mi, isSaved: true},
	}
	for name, c := range cases {
		node := &snapshot.Node{
			Name:   "a",
			Config: &snapshot.KubeletConfig{EvictionHard: map[snapshot.Signal]snapshot.Setting{"nodefs.available": "10%"}},
			Summary: &snapshot.Summary{
				Node:   &snapshot.Memory{Time: now, WorkingSet: new(units.Gi), Available: new(units.Gi)},
				NodeFS: &snapshot.Filesystem{Capacity: new(4 * units.Gi), Available: &c.free},
			},
		}
		snap := &snapshot.Snapshot{TakenAt: now, Nodes: []*snapshot.Node{node}, Access: snapshot.Access{Replay: c.isSaved}}
		eviction := termination.Termination{
			Metadata: report.Metadata{Namespace: "batch", Name: "exporter"}, Cause: report.CauseDiskPressure, Resource: "ephemeral-storage",
			Node: node.Name, Time: now.Add(-c.ago), AvailableBytes: new(365 * units.Mi), UsageBytes: new(int64(24576)),
		}
		got, _ := Describe(eviction, advice.New(nodeview.Of(snap, nodeview.Options{}), advice.History{}))
		if (got.RemedyID == "await-disk-sample") != c.wantsRetry || (len(got.Culprits) > 0) != c.wantsCause {
			t.Errorf("%s: the remedy is %q, and the causes are %v", name, got.RemedyID, got.Culprits)
		}
	}
}
