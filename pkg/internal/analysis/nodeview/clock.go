package nodeview

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// NodeTime returns the time of the node's latest sample, by the node's own clock. The kubelet sets that time for every source.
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

// MaxSampleLead returns how much later than the snapshot a sample can be even if all clocks are correct.
// The snapshot's time comes from the API server, and the kubelets are read afterwards, which takes longer with more nodes.
func MaxSampleLead(snap *snapshot.Snapshot) time.Duration {
	return 30*time.Second + time.Duration(len(snap.Nodes))*10*time.Millisecond
}

// clockLead returns how far the node's clock is ahead of the API server's. A single sample can only reveal a clock that is ahead.
// A clock that is behind looks like an old sample, until a watch sees that the samples' times advance.
func clockLead(snap *snapshot.Snapshot, node *snapshot.Node, options Options) time.Duration {
	if lead, watched := options.ClockLeads[node.Name]; watched {
		return lead
	}
	if lead := NodeTime(node).Sub(snap.TakenAt); lead > MaxSampleLead(snap) {
		return lead
	}
	return 0
}

// age returns the age of a sample whose time is by the node's clock.
func (f facts) age(taken time.Time) time.Duration {
	return f.snap.TakenAt.Add(f.clockLead).Sub(taken)
}

func clockNotes(f facts) []message.Message {
	if f.clockLead == 0 {
		return nil
	}
	if f.clockLead < 0 {
		return f.onNode(message.NodeClockBehind(-f.clockLead))
	}
	return f.onNode(message.NodeClockAhead(f.clockLead))
}
