package monitor

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// lagAllowed is the most that the freshest of a kubelet's samples trails by with every clock right.
	lagAllowed = 45 * time.Second
	// minReadings is how many new samples show a clock that runs behind, and not a kubelet that is stuck.
	minReadings = 3
)

// clocks learns how far each node's clock is off, from the times on its samples.
type clocks map[string]clock

type clock struct {
	latest time.Time
	// leads holds, for each recent sample, how far ahead of the API server's time it was when it first came.
	leads []time.Duration
}

// read takes in a snapshot, and returns the nodes whose clock has been set, which breaks their series.
func (c *clocks) read(snap *snapshot.Snapshot) (reset []string) {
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
			known.leads = append(known.leads[max(len(known.leads)+1-growth.Kept, 0):], lead)
		}
		next[node.Name] = known
	}
	*c = next
	return reset
}

// wasSet reports whether a sample's time has jumped, either way, by more than samples differ.
func (c clock) wasSet(sampled time.Time, lead time.Duration) bool {
	return len(c.leads) > 0 && (c.latest.Sub(sampled) > lagAllowed || lead-slices.Max(c.leads) > lagAllowed)
}

// leads returns the offsets of the clocks that are off. The freshest sample is taken to have had no age.
func (c clocks) leads(snap *snapshot.Snapshot) map[string]time.Duration {
	off := map[string]time.Duration{}
	for name, known := range c {
		if len(known.leads) == 0 {
			continue
		}
		lead := slices.Max(known.leads)
		if lead > nodeview.LeadAllowed(snap) || lead < -lagAllowed && len(known.leads) >= minReadings {
			off[name] = lead
		}
	}
	return off
}
