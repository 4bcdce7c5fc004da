package analysis

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// signals returns each threshold on a resource, with the distance to it where that is known.
func (v *view) signals(resource eviction.Resource) []report.Signal {
	if v.policy == nil {
		return v.boundedSignals(resource)
	}
	var signals []report.Signal
	for _, t := range v.policy.Thresholds {
		if eviction.ResourceOf(t.Signal) != resource {
			continue
		}
		signal := report.Signal{
			Name: string(t.Signal), Resource: string(resource), Kind: report.Hard, Setting: string(t.Setting),
			GraceSeconds: int64(t.Grace.Seconds()), Implicit: t.Implicit, Origin: v.origin,
		}
		if resource != eviction.Memory && v.origin != originConfigz {
			signal.Origin = originFlag
		}
		if !t.Hard() {
			signal.Kind = report.Soft
		}
		if seen, observed := v.seen[t.Signal]; observed {
			margin := t.Margin(seen)
			signal.Available, signal.Threshold = &seen.Available, new(t.Value.Of(seen.Capacity))
			signal.Headroom, signal.MinimumReclaim = &margin.Headroom, margin.MinReclaim
			v.widenIfPartial(&signal)
		} else if t.Value.Fraction == 0 {
			signal.Threshold = &t.Value.Quantity
		}
		signals = append(signals, signal)
	}
	if signals == nil && resource != eviction.Memory && v.origin != originConfigz {
		return v.boundedSignals(resource)
	}
	return signals
}

// boundedSignals is for a node whose threshold is unknown. It lies between zero and the node's
// gap, which bounds the node's signal; from the pods' signal it cancels out.
func (v *view) boundedSignals(resource eviction.Resource) []report.Signal {
	seen, observed := v.seen[mainSignal(resource)]
	gap, bounded := eviction.Gap(v.node), resource == eviction.Memory && v.sized()
	if resource == eviction.Disk {
		gap, bounded = v.node.Capacity.Storage-v.node.Allocatable.Storage, v.node.Allocatable.Storage > 0
	}
	if !observed || !bounded {
		return nil
	}
	signals := []report.Signal{{
		Name: string(mainSignal(resource)), Resource: string(resource), Kind: report.Hard, Origin: originAllocatable,
		Available: &seen.Available, Headroom: &seen.Available, HeadroomLow: new(seen.Available - gap),
	}}
	if resource == eviction.Memory && v.podsUsage != nil && !v.node.Windows() {
		pods := report.Signal{
			Name: string(eviction.AllocatableMemoryAvailable), Resource: string(resource), Kind: report.Hard, Origin: originAllocatable, Implicit: true,
			Headroom: new(v.node.Allocatable.Memory + v.node.Capacity.Hugepages() - *v.podsUsage),
		}
		v.widenIfPartial(&pods)
		signals = append(signals, pods)
	}
	return signals
}

// widenIfPartial makes a range of the pods' signal when the usage of some pods is unknown.
// Together they use no more than the whole node does.
func (v *view) widenIfPartial(signal *report.Signal) {
	if v.partial && signal.Name == string(eviction.AllocatableMemoryAvailable) {
		signal.Available = nil
		signal.HeadroomLow = new(*signal.Headroom - max(*v.usage-*v.podsUsage, 0))
	}
}

// nearest returns the signal with the least headroom, or nil, and the least that any could have.
func nearest(signals []report.Signal) (limiting *report.Signal, low int64) {
	for i := range signals {
		signal := &signals[i]
		if signal.Headroom == nil {
			continue
		}
		if limiting == nil || lowEnd(signal) < low {
			low = lowEnd(signal)
		}
		if limiting == nil || *signal.Headroom < *limiting.Headroom {
			limiting = signal
		}
	}
	return limiting, low
}

func lowEnd(signal *report.Signal) int64 {
	if signal.HeadroomLow != nil {
		return *signal.HeadroomLow
	}
	return *signal.Headroom
}

// oomHeadroom is the distance to the nearer of the machine's end and the limit of the pods' cgroup.
func (v *view) oomHeadroom() *int64 {
	seen, observed := v.seen[eviction.MemoryAvailable]
	if !observed {
		return nil
	}
	room := seen.Available
	if !v.rules.HugepagesUnavailable {
		room -= v.node.Capacity.Hugepages()
	}
	if pods, observed := v.seen[eviction.AllocatableMemoryAvailable]; observed {
		room = min(room, pods.Available)
	}
	return new(max(room, 0))
}
