package analysis

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The default --warn, as a share of capacity. Disks get less, as image collection lets them fill to 85% by design.
const defaultMemoryWarn, defaultOtherWarn = 10, 5

// mainSignal is the signal whose absence means that nothing is known of a resource.
func mainSignal(resource eviction.Resource) eviction.Signal {
	return eviction.Signals()[slices.IndexFunc(eviction.Signals(), func(s eviction.Signal) bool { return eviction.ResourceOf(s) == resource })]
}

// gauge judges one resource from its signals.
func (v *view) gauge(resource eviction.Resource, signals []report.Signal) report.Gauge {
	g := report.Gauge{Name: string(resource), State: report.Unknown}
	limiting, low := nearest(signals)
	seen, observed := v.seen[mainSignal(resource)]
	noThreshold := len(signals) == 0 && (v.origin == originConfigz || resource == eviction.Memory && v.policy != nil)
	if !observed || limiting == nil && !noThreshold {
		return g
	}

	// Past the thresholds lies the end of the resource itself; for memory that is the OOM killer.
	left := seen.Available
	if limiting != nil {
		g.Headroom, g.LimitedBy = limiting.Headroom, limiting.Name
		if seen = v.seen[eviction.Signal(limiting.Name)]; low < *limiting.Headroom {
			g.HeadroomLow = &low
		}
	}
	g.Capacity = seen.Capacity
	warn := units.Level{Percent: defaultOtherWarn}
	if resource == eviction.Memory {
		left, warn, g.Capacity = *v.oomHeadroom(), units.Level{Percent: defaultMemoryWarn}, cmp.Or(v.node.Capacity.Memory, seen.Capacity)
	}
	if v.Warn != nil && resource == v.Resource {
		warn = *v.Warn
	}
	g.Left, g.Warn = &left, warn.Of(g.Capacity)

	switch {
	case limiting != nil && *limiting.Headroom < 0:
		g.State = report.Evicting
	case limiting != nil && low < g.Warn, left < g.Warn:
		g.State = report.Tight
	case limiting == nil:
		g.State = report.NoEviction
	default:
		g.State = report.OK
	}
	return g
}

// judge sets the headroom and the state. Asked about memory, it still lets no other shortage read as ok.
func (v *view) judge(node *report.Node) {
	node.Signals = []report.Signal{}
	for _, resource := range eviction.Resources() {
		signals := v.signals(resource)
		node.Signals, node.Resources = append(node.Signals, signals...), append(node.Resources, v.gauge(resource, signals))
	}
	memory, focus := node.Resources[0], node.Focus()
	node.HeadroomBytes, node.HeadroomLowBytes, node.OOMHeadroomBytes = memory.Headroom, memory.HeadroomLow, memory.Left
	if node.State, node.LimitedBy = focus.State, focus.LimitedBy; focus.State == report.Unknown {
		node.Reason = v.whyUnknown()
		return
	}
	node.Basis = v.basis()
	if focus.Headroom == nil {
		node.FirstToGo = nil
	}
	if v.Resource != eviction.Memory {
		return
	}
	if memory.Headroom == nil {
		if all := v.oomOrder(); len(all) > 0 && all[0].OOMRank == 1 {
			node.OOMVictim = new(all[0].Metadata.Ref())
		}
	}
	for _, other := range node.Resources[1:] {
		// Without figures, a pressure condition is all there is to go by.
		if other.State == report.Unknown && other.Name != string(eviction.Inodes) && v.node.Condition(pressureOf(other.Name)).Status == corev1.ConditionTrue {
			other.State = report.Tight
		}
		if other.Short() && slices.Index(report.States(), other.State) < slices.Index(report.States(), node.State) {
			node.State = other.State
		}
	}
}

func pressureOf(resource string) corev1.NodeConditionType {
	if resource == string(eviction.PIDs) {
		return corev1.NodePIDPressure
	}
	return corev1.NodeDiskPressure
}

// margins returns the margins that shrink as the pods use more of the resource in question.
// A range counts by its low end, so that a forecast errs early.
func (v *view) margins() []eviction.Margin {
	var all []eviction.Margin
	signals := v.signals(v.Resource)
	for i := range signals {
		if s := &signals[i]; s.Headroom != nil && v.layout.SameFilesystem(eviction.Signal(s.Name), v.signal) {
			all = append(all, eviction.Margin{Headroom: lowEnd(s), MinReclaim: s.MinimumReclaim})
		}
	}
	return all
}
