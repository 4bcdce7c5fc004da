package render

import (
	"cmp"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func headroom(n *report.Node) string {
	g := n.Focus()
	switch {
	case limitedByKernel(g):
		return approx(size(g.Left), report.Estimated)
	case g.Headroom != nil:
		return approx(amountRange(g.Name, g.HeadroomLow, g.Headroom), n.Basis)
	}
	return missingValue(n)
}

// limitedByKernel reports whether the node would run out of memory before it reaches an eviction threshold.
func limitedByKernel(g report.Gauge) bool {
	if !isMemory(g.Name) || g.Left == nil {
		return false
	}
	return g.NoThreshold || *g.Left < *cmp.Or(g.HeadroomLow, g.Headroom)
}

// amountRange writes a range for a table, as in "90Mi..200Mi".
func amountRange(resource string, low, high *int64) string {
	return joinRange(resource, low, "..", high)
}

// joinRange writes only the high end if there is no low end, or if both ends round to the same text.
func joinRange(resource string, low *int64, separator string, high *int64) string {
	if low == nil || amount(resource, low) == amount(resource, high) {
		return amount(resource, high)
	}
	return amount(resource, low) + separator + amount(resource, high)
}

func limitedBy(n *report.Node) string {
	signal := n.Limiting()
	switch {
	case limitedByKernel(n.Focus()):
		return "oom-killer"
	case signal == nil:
		return missingValue(n)
	case n.Focus().HeadroomLow != nil && isMemory(n.Resource):
		return unknown
	}
	name, _, _ := strings.Cut(signal.Name, ".")
	switch {
	case name == "allocatableMemory":
		name = "pods"
	case name == "memory" && n.Memory.CommitMemory:
		name = "commit"
	case name == "memory":
		name = "node"
	}
	if signal.Kind == report.Soft {
		return name + "-soft"
	}
	return name
}

func available(n *report.Node) string {
	value := n.Memory.AvailableBytes
	if !isMemory(n.Resource) {
		value = n.Focus().Available
	}
	if value == nil {
		return missingValue(n)
	}
	return approx(amount(n.Resource, value), n.UsageBasis)
}

func evictionHard(n *report.Node) string {
	hard := n.Memory.EvictionHardBytes
	if !isMemory(n.Resource) {
		hard = n.Focus().HardThreshold
	}
	switch {
	case n.NotApplicable != "":
		return none
	case hard != nil && *hard == 0:
		return "none"
	}
	return approx(amount(n.Resource, hard), n.ThresholdBasis)
}

// otherShortages returns the resources that are tight or evicting, except the one that was chosen with --resource.
func otherShortages(n *report.Node) []report.Gauge {
	var short []report.Gauge
	for _, g := range n.Resources {
		if g.Name != n.Resource && g.Short() {
			short = append(short, g)
		}
	}
	return short
}
