package eviction

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// CriticalPriority is scheduling.SystemCriticalPriority.
const CriticalPriority = 2_000_000_000

// Critical mirrors types.IsCriticalPod. The kubelet ranks such pods but never evicts them.
func Critical(pod *snapshot.Pod) bool { return pod.Static || pod.Priority >= CriticalPriority }

// Candidate is a pod with the values that decide its eviction rank.
type Candidate struct {
	Pod      *snapshot.Pod
	Priority int32
	// NoStats is true when the kubelet has no entry for the pod, as when no container runs.
	NoStats        bool
	Usage, Request int64
	// Discount is subtracted from the overage, but is not part of Request.
	// It is used for inodes, from which the kubelet subtracts the pod's ephemeral-storage request, although that request is in bytes.
	Discount int64
}

// Group is the first sort key of the eviction order.
type Group int

// The groups, in the order in which they are evicted.
const (
	NoStats Group = iota
	OverRequest
	WithinRequest
)

// Group mirrors exceedMemoryRequests and exceedDiskRequests.
func (c Candidate) Group() Group {
	switch {
	case c.NoStats:
		return NoStats
	case c.Usage > c.Request:
		return OverRequest
	}
	return WithinRequest
}

// Overage is the usage over the request, in signed bytes and not as a ratio.
func (c Candidate) Overage() int64 {
	if c.NoStats {
		return 0
	}
	return c.Usage - c.Request - c.Discount
}

// Order compares two candidates as the kubelet does: negative when a is evicted first, zero for a tie.
type Order func(a, b Candidate) int

// ByRequest mirrors rankMemoryPressure and rankDiskPressureFunc. QoS class is not a key.
func ByRequest(a, b Candidate) int {
	return cmp.Or(cmp.Compare(a.Group(), b.Group()), cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.Overage(), a.Overage()))
}

// ByProcesses mirrors rankPIDPressure.
func ByProcesses(a, b Candidate) int {
	noStatsFirst := cmp.Compare(min(a.Group(), OverRequest), min(b.Group(), OverRequest))
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), noStatsFirst, cmp.Compare(b.Usage, a.Usage))
}

// OrderFor returns the order in which a shortage of the resource evicts.
func OrderFor(resource Resource) Order {
	if resource == PIDs {
		return ByProcesses
	}
	return ByRequest
}

// Sort puts the candidates in eviction order. Ties are sorted by name, while the kubelet's order for them is arbitrary.
func (o Order) Sort(candidates []Candidate) {
	slices.SortFunc(candidates, func(a, b Candidate) int {
		if order := o(a, b); order != 0 {
			return order
		}
		return snapshot.ComparePods(a.Pod, b.Pod)
	})
}

// Drift returns how much an idle pod's usage can differ between the kubelet's sample and ours.
func Drift(resource Resource) int64 {
	switch resource {
	case Memory:
		return 5 * units.Mi
	case Disk:
		return units.Mi
	}
	return 1
}

// NearTie reports whether two candidates are so close that the kubelet may evict either one first.
func NearTie(a, b Candidate, margin int64) bool {
	difference := a.Overage() - b.Overage()
	return a.Group() == b.Group() && a.Priority == b.Priority && max(difference, -difference) < margin
}
