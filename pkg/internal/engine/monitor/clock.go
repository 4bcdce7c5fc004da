package monitor

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// maxSampleLag is how old a kubelet's newest sample can be when all clocks are correct.
	maxSampleLag = 45 * time.Second
	// minReadings is the number of new samples needed to distinguish a clock that is behind from a kubelet that is stuck.
	minReadings = 3
)

// clocks estimates the offset of each node's clock from the timestamps of its samples.
type clocks map[string]clock

type clock struct {
	latest time.Time
	// leads holds, for each recent sample, how far ahead of the API server's time it was when it first came.
	leads []time.Duration
}

// update records the sample times of a snapshot. It returns the nodes whose clock has jumped, because their earlier samples can no longer
// be used.
func (c *clocks) update(snap *snapshot.Snapshot) (reset []string) {
	next := make(clocks, len(snap.Nodes))
	for _, node := range snap.Nodes {
		known := (*c)[node.Name]
		sampled := nodeview.NodeTime(node)
		lead := sampled.Sub(snap.TakenAt)
		if node.Summary != nil && !sampled.IsZero() && known.wasSet(sampled, lead) {
			known = clock{}
			reset = append(reset, node.Name)
		}
		if node.Summary != nil && sampled.After(known.latest) {
			known.latest = sampled
			known.leads = append(known.leads[max(len(known.leads)+1-samplesKept, 0):], lead)
		}
		next[node.Name] = known
	}
	*c = next
	return reset
}

// wasSet reports whether the node's clock has jumped forwards or backwards by more than maxSampleLag.
func (c clock) wasSet(sampled time.Time, lead time.Duration) bool {
	return len(c.leads) > 0 && (c.latest.Sub(sampled) > maxSampleLag || lead-slices.Max(c.leads) > maxSampleLag)
}

// leads returns the offset of each clock that is wrong. It assumes that the freshest sample was read at the moment it was taken.
func (c clocks) leads(snap *snapshot.Snapshot) map[string]time.Duration {
	off := map[string]time.Duration{}
	for name, known := range c {
		if len(known.leads) == 0 {
			continue
		}
		lead := slices.Max(known.leads)
		if lead > nodeview.MaxSampleLead(snap) || lead < -maxSampleLag && len(known.leads) >= minReadings {
			off[name] = lead
		}
	}
	return off
}
