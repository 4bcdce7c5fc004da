package advice

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// spare is the memory that a workload's tightest node has for one container, summed over the replicas on that node.
type spare struct {
	// node is empty when no headroom is known.
	node     string
	bytes    int64
	replicas int64
	// warn is the headroom that the node should keep: enough not to be tight when each cyclic neighbour is at the top of its cycle.
	warn int64
}

func (s spare) each(margin int64) int64 { return (s.bytes - margin) / s.replicas }

// choose returns the limit closest to wanted that is above floor and leaves headroom, or zero if there is none. If possible, the limit keeps
// the node from being tight. Otherwise the container and the node each get half of the memory above floor.
func (s spare) choose(wanted, floor int64) int64 {
	if s.node == "" {
		return wanted
	}
	most := s.each(s.warn)
	if most < floor+floor/10 {
		most = min((floor+s.each(0))/2, s.each(leastMargin))
	}
	if limit := min(wanted, roundDown(most, floor)); limit > floor {
		return limit
	}
	return 0
}

// roundDown rounds down to a multiple of 16Mi or 4Mi if the result stays above floor, and otherwise to a multiple of 1Mi.
func roundDown(bytes, floor int64) int64 {
	for _, step := range []int64{16 * units.Mi, 4 * units.Mi} {
		if round := bytes / step * step; round > floor {
			return round
		}
	}
	return bytes / units.Mi * units.Mi
}

func (s spare) shortfall(c *snapshot.Container, needed int64) *rejection {
	reason := message.AdviceNodeOvercommitted(s.node, needed, c.Name)
	return &rejection{reason: reason, free: max(s.bytes, 0), needed: minimalRequest(needed)*s.replicas + leastMargin}
}

// spareFor returns the least spare memory among the workload's nodes in a placement, including the node that the workload filled.
func (a *Advisor) spareFor(w *workload, container string, in *placement) (least spare) {
	present := a.presentUse(w, container)
	for _, node := range in.nodesOf(w) {
		headroom := in.headroom(node, w)
		if headroom == nil {
			continue
		}
		here := spare{node: node, bytes: *headroom, warn: memoryOf(a.view(node)).Warn}
		for _, r := range in.podsOn(node) {
			if r.workload == w {
				here.replicas++
				here.bytes += a.shareOf(r, container, present)
			} else if whole := r.workload.usage.Whole(); whole != nil && whole.Pattern == report.Cyclic {
				here.warn += max(whole.HealthyPeak-r.usage, 0)
			}
		}
		here.replicas = max(here.replicas, 1)
		if least.node == "" || here.each(leastMargin) < least.each(leastMargin) {
			least = here
		}
	}
	return least
}

// shareOf returns the part of a placed pod's usage that belongs to one container.
func (a *Advisor) shareOf(r placedPod, container string, present int64) int64 {
	if !r.arrived && !a.sampleOf(r.pod).Usage.NoStats {
		return a.useOf(r.pod, container)
	}
	others := max(a.presentUsage(r.workload.running()).pod-present, 0)
	return max(r.usage-others, 0)
}

// limitFits reports whether the workload's nodes keep some headroom when every replica reaches the limit. It returns true if the headroom is
// unknown.
func (a *Advisor) limitFits(w *workload, container string, limit int64) bool {
	least := a.spareFor(w, container, a.baseline())
	return least.node == "" || limit <= least.each(0)
}
