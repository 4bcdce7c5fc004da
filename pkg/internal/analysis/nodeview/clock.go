package nodeview

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// NodeTime returns the node's own time at its latest sample, which the kubelet stamps for every source.
func NodeTime(node *snapshot.Node) time.Time {
	var latest time.Time
	if node.Summary == nil {
		return ptr.Deref(node.Metrics, snapshot.Metrics{}).Time
	}
	for _, cgroup := range []*snapshot.Memory{node.Summary.Node, node.Summary.PodsCgroup} {
		if cgroup != nil && cgroup.Time.After(latest) {
			latest = cgroup.Time
		}
	}
	return latest
}

// LeadAllowed is how far a sample can be ahead of its snapshot with every clock right: the
// kubelets are read after the API server has told the time, and many of them take a while.
func LeadAllowed(snap *snapshot.Snapshot) time.Duration {
	return 30*time.Second + time.Duration(len(snap.Nodes))*10*time.Millisecond
}

// clockLead returns how far the node's clock is ahead of the API server's. One sample can show only
// a clock that is ahead: one that is behind looks like an old sample until a watch sees it move.
func clockLead(snap *snapshot.Snapshot, node *snapshot.Node, options Options) time.Duration {
	if lead, watched := options.ClockLeads[node.Name]; watched {
		return lead
	}
	if lead := NodeTime(node).Sub(snap.TakenAt); lead > LeadAllowed(snap) {
		return lead
	}
	return 0
}

// age returns how old a sample is that the node has stamped.
func (f facts) age(taken time.Time) time.Duration {
	return f.snap.TakenAt.Add(f.clockLead).Sub(taken)
}

func clockGaps(f facts) []message.Message {
	if f.clockLead == 0 {
		return nil
	}
	offset := units.Age(f.clockLead) + " ahead of"
	if f.clockLead < 0 {
		offset = units.Age(-f.clockLead) + " behind"
	}
	return f.caveat("clock-skew", "the node's clock seems about "+offset+" the API server's, so ages are corrected; check its time sync")
}
