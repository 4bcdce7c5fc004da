package nodeview

import (
	"cmp"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Signal is one eviction threshold with the distance to it. A pointer is nil if the value is unknown.
type Signal struct {
	Name      eviction.Signal
	Setting   snapshot.Setting
	Origin    Origin
	Implicit  bool
	Available *int64
	Threshold *int64
	// Grace is zero for a hard threshold.
	Grace      time.Duration
	MinReclaim int64

	Headroom *int64
	// HeadroomLow is set when only a range is known. Headroom is then its high end.
	HeadroomLow *int64
}

// Hard reports whether the kubelet acts as soon as the threshold is crossed.
func (s *Signal) Hard() bool { return s.Grace == 0 }

// Least returns the low end of the headroom, which must be known.
func (s *Signal) Least() int64 { return *cmp.Or(s.HeadroomLow, s.Headroom) }

// signalsOf returns each threshold on a resource.
func signalsOf(f facts, usage Usage, thresholds Thresholds, resource eviction.Resource) []Signal {
	if thresholds.Policy == nil {
		return boundedSignals(f, usage, resource)
	}
	// Only the memory threshold can be inferred. Without the kubelet's configuration, other thresholds come from --eviction-hard.
	onlyByFlag := resource != eviction.Memory && !thresholds.Read()
	origin := thresholds.Origin
	if onlyByFlag {
		origin = FromFlag
	}
	var signals []Signal
	for _, threshold := range thresholds.Policy.ThresholdsOn(usage.Signals) {
		if eviction.ResourceOf(threshold.Signal) == resource {
			signals = append(signals, newSignal(threshold, origin, usage))
		}
	}
	if signals == nil && onlyByFlag {
		return boundedSignals(f, usage, resource)
	}
	return signals
}

func newSignal(t eviction.Threshold, origin Origin, usage Usage) Signal {
	signal := Signal{Name: t.Signal, Setting: t.Setting, Origin: origin, Implicit: t.Implicit, Grace: t.Grace}
	seen, observed := usage.Signals[t.Signal]
	if !observed {
		if t.Value.Fraction == 0 {
			signal.Threshold = new(t.Value.Quantity)
		}
		return signal
	}
	margin := t.Margin(seen)
	signal.Available = new(seen.Available)
	signal.Threshold = new(t.Value.Of(seen.Capacity))
	signal.Headroom = new(margin.Headroom)
	signal.MinReclaim = margin.MinReclaim
	return widenIfPartial(signal, usage)
}

// boundedSignals gives a range of headroom for a node whose threshold is unknown. The threshold is between zero and capacity minus
// allocatable, which gives the range for the node's signal. The headroom of the pods cgroup does not depend on the threshold, because
// its limit is allocatable plus the threshold.
func boundedSignals(f facts, usage Usage, resource eviction.Resource) []Signal {
	node := f.node
	seen, observed := usage.Signals[resource.MainSignal()]
	gap, bounded := unallocatable(node, resource)
	if !observed || !bounded {
		return nil
	}
	signals := []Signal{{
		Name:        resource.MainSignal(),
		Origin:      FromAllocatable,
		Available:   new(seen.Available),
		Headroom:    new(seen.Available),
		HeadroomLow: new(seen.Available - gap),
	}}
	if resource != eviction.Memory || usage.PodsWorkingSet == nil || node.Windows() {
		return signals
	}
	// Without a limit on the pods cgroup, its signal is absent or is never nearer than the node's signal.
	if eviction.PodsUnconfined(usage.Signals, node) {
		return signals
	}
	pods := Signal{
		Name:     eviction.AllocatableMemoryAvailable,
		Origin:   FromAllocatable,
		Implicit: true,
		Headroom: new(node.Allocatable.Memory + node.Capacity.Hugepages() - *usage.PodsWorkingSet),
	}
	return append(signals, widenIfPartial(pods, usage))
}

// unallocatable returns capacity minus allocatable. A Node's status has those values only for memory and ephemeral storage.
func unallocatable(node *snapshot.Node, resource eviction.Resource) (gap int64, known bool) {
	switch resource {
	case eviction.Memory:
		return eviction.Gap(node), hasValidSize(node)
	case eviction.Disk:
		return node.Capacity.Storage - node.Allocatable.Storage, node.Allocatable.Storage > 0
	}
	return 0, false
}

// widenIfPartial turns the headroom of the pods cgroup into a range if some of the pods' usage may not have been measured.
func widenIfPartial(signal Signal, usage Usage) Signal {
	if (usage.Partial || usage.ContainersOnly) && signal.Name == eviction.AllocatableMemoryAvailable {
		signal.Available = nil
		signal.HeadroomLow = new(*signal.Headroom - usage.MostUnseen())
	}
	return signal
}
