package nodeview

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The default values of --warn, in percent of capacity. The value for disks and PIDs is lower, because image garbage collection lets a
// disk fill to 85% by design.
const (
	defaultMemoryWarn = 10
	defaultOtherWarn  = 5
)

// Gauge is a node's headroom on one resource. If State is unknown, the headroom and capacity fields are not set.
type Gauge struct {
	Resource eviction.Resource
	Signals  []Signal
	State    report.State
	// Basis says whether Room is measured or estimated. Without a threshold, Room is measured only if Left is, which is never so for
	// memory.
	Basis report.Basis
	// Pressure is the node's pressure condition for the resource. It is set only if no recent measurement shows how much is left.
	Pressure *snapshot.Condition

	// Headroom is the distance to the nearest threshold, and nil when there is none.
	Headroom *int64
	// HeadroomLow is the low end if only a range is known. Headroom is then the high end.
	HeadroomLow *int64
	// Left is how much more can be used before the resource runs out. When memory runs out, the OOM killer acts.
	Left     *int64
	Capacity int64
	// Warn is the headroom under which the resource is tight.
	Warn int64
}

// Known reports whether the gauge has values.
func (g *Gauge) Known() bool { return g.State != report.Unknown }

// TightOrEvicting reports whether the resource is tight or evicting.
func (g *Gauge) TightOrEvicting() bool { return g.State == report.Tight || g.State == report.Evicting }

// NoThreshold reports whether the kubelet is known never to evict for this resource.
func (g *Gauge) NoThreshold() bool { return g.Known() && g.Headroom == nil }

// Room returns the least that may be left before a pod is evicted or killed, or nil if that is unknown.
// For memory, the kernel's OOM killer can act before the kubelet does.
func (g *Gauge) Room() *int64 {
	room := cmp.Or(g.LeastHeadroom(), g.Left)
	if g.Resource == eviction.Memory && g.Left != nil && *g.Left < *room {
		return g.Left
	}
	return room
}

// LeastHeadroom returns the least that may be left before the kubelet evicts, or nil.
func (g *Gauge) LeastHeadroom() *int64 { return cmp.Or(g.HeadroomLow, g.Headroom) }

// Nearest returns the signal with the least headroom, or nil.
func (g *Gauge) Nearest() *Signal {
	return g.nearestOf(func(*Signal) bool { return true })
}

// Acting returns the threshold that causes an eviction first, or nil. A crossed hard threshold is preferred even if a soft threshold is
// crossed by more, because only the hard threshold acts immediately.
func (g *Gauge) Acting() *Signal {
	if !g.Known() {
		return nil
	}
	crossed := g.nearestOf(func(s *Signal) bool { return s.Hard() && *s.Headroom < 0 })
	return cmp.Or(crossed, g.Nearest())
}

// Shadowed reports whether another threshold on the same signal and of the same kind (hard or soft) always acts before this threshold.
func (g *Gauge) Shadowed(signal *Signal) bool {
	sameKind := func(other *Signal) bool { return other.Name == signal.Name && other.Hard() == signal.Hard() }
	if signal.Headroom != nil {
		return g.nearestOf(sameKind) != signal
	}
	first := slices.IndexFunc(g.Signals, func(other Signal) bool { return sameKind(&other) })
	return &g.Signals[first] != signal
}

func (g *Gauge) nearestOf(counts func(*Signal) bool) (nearest *Signal) {
	for i := range g.Signals {
		signal := &g.Signals[i]
		if signal.Headroom == nil || !counts(signal) {
			continue
		}
		if nearest == nil || *signal.Headroom < *nearest.Headroom {
			nearest = signal
		}
	}
	return nearest
}

// margins returns the distances to all thresholds that come nearer when pods use more of what the limiting signal measures.
// For a range it takes the low end, so that a forecast warns too early rather than too late.
func (g *Gauge) margins(layout eviction.Layout, limiting eviction.Signal) []eviction.Margin {
	var all []eviction.Margin
	for i := range g.Signals {
		signal := &g.Signals[i]
		if signal.Headroom != nil && layout.SameFilesystem(signal.Name, limiting) {
			all = append(all, eviction.Margin{Headroom: signal.Least(), MinReclaim: signal.MinReclaim})
		}
	}
	return all
}

func newGauge(f facts, usage Usage, thresholds Thresholds, resource eviction.Resource) Gauge {
	g := Gauge{Resource: resource, Signals: signalsOf(f, usage, thresholds, resource), State: report.Unknown}
	g.Pressure = unmeasuredPressure(f.node, usage, thresholds, resource)
	nearest := g.Nearest()
	main, observed := usage.Signals[resource.MainSignal()]
	allSeen := thresholds.Read() || resource == eviction.Memory && thresholds.Policy != nil
	hasNone := allSeen && len(g.Signals) == 0
	if !observed || nearest == nil && !hasNone {
		return g
	}

	g.Left = new(main.Available)
	g.Capacity = main.Capacity
	if nearest != nil {
		g.Headroom = nearest.Headroom
		g.HeadroomLow = lowEnd(g.Signals, *nearest.Headroom)
		g.Capacity = usage.Signals[nearest.Name].Capacity
	}
	if resource == eviction.Memory {
		g.Left = new(oomHeadroom(f, usage))
		g.Capacity = cmp.Or(f.node.Capacity.Memory, g.Capacity)
	}
	g.Warn = warnLevel(f.options, resource).Of(g.Capacity)
	g.State = g.state()
	g.Basis = basisOf(usage, thresholds, &g)
	if resource == eviction.Memory && g.NoThreshold() {
		g.Basis = report.Estimated
	}
	return g
}

// lowEnd returns the lowest headroom that any of the signals could have, or nil if that is not below high.
func lowEnd(signals []Signal, high int64) *int64 {
	low := high
	for i := range signals {
		if signals[i].Headroom != nil {
			low = min(low, signals[i].Least())
		}
	}
	if low == high {
		return nil
	}
	return &low
}

// oomHeadroom returns how much memory pods can allocate before the node runs out, or before the pods cgroup reaches its limit.
func oomHeadroom(f facts, usage Usage) int64 {
	room := nodeMemoryLeft(f.node, f.rules, usage)
	if pods, observed := usage.Signals[eviction.AllocatableMemoryAvailable]; observed {
		room = min(room, pods.Available-usage.MostUnseen())
	}
	return max(room, 0)
}

// nodeMemoryLeft is memory.available without the hugepages, which older kubelets count as free.
func nodeMemoryLeft(node *snapshot.Node, rules eviction.Rules, usage Usage) int64 {
	left := usage.Signals[eviction.MemoryAvailable].Available
	if rules.HugepagesUnavailable {
		return left
	}
	return left - node.Capacity.Hugepages()
}

func warnLevel(options Options, resource eviction.Resource) units.Level {
	switch {
	case options.Warn != nil && resource == options.Resource:
		return *options.Warn
	case resource == eviction.Memory:
		return units.Level{Percent: defaultMemoryWarn}
	}
	return units.Level{Percent: defaultOtherWarn}
}

func (g *Gauge) state() report.State {
	switch {
	case g.Headroom != nil && *g.Headroom < 0:
		return report.Evicting
	case *g.Room() < g.Warn, *g.Left < g.Warn:
		return report.Tight
	case g.Headroom == nil:
		return report.NoEviction
	}
	return report.OK
}
