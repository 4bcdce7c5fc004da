package render

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func headroom(n *report.Node) string {
	switch g := n.Focus(); {
	case g.Headroom != nil:
		return approx(amountRange(g.Name, g.HeadroomLow, g.Headroom), n.Basis)
	case g.Left != nil && isMemory(g.Name):
		return approx(size(g.Left), report.Estimated)
	}
	return absent(n)
}

func amountRange(resource string, low, high *int64) string {
	if low == nil || amount(resource, low) == amount(resource, high) {
		return amount(resource, high)
	}
	return amount(resource, low) + ".." + amount(resource, high)
}

// limitingSignal returns the threshold that evicts first, or nil. A soft one may be further
// behind us than a hard one that is crossed too, but only the hard one acts at once.
func limitingSignal(n *report.Node) *report.Signal {
	var crossed, nearest *report.Signal
	for i := range n.Signals {
		signal := &n.Signals[i]
		if signal.Resource != n.Resource || signal.Headroom == nil || n.Focus().Headroom == nil {
			continue
		}
		if nearest == nil || *signal.Headroom < *nearest.Headroom {
			nearest = signal
		}
		if signal.Kind == report.Hard && *signal.Headroom < 0 && (crossed == nil || *signal.Headroom < *crossed.Headroom) {
			crossed = signal
		}
	}
	if crossed != nil {
		return crossed
	}
	return nearest
}

func limitedBy(n *report.Node) string {
	signal := limitingSignal(n)
	switch {
	case signal == nil && n.Focus().Left != nil && isMemory(n.Resource):
		return "oom-killer"
	case signal == nil:
		return absent(n)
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
	figure := n.Memory.AvailableBytes
	if !isMemory(n.Resource) {
		if figure = n.Focus().Left; limitingSignal(n) != nil {
			figure = limitingSignal(n).Available
		}
	}
	if figure == nil {
		return absent(n)
	}
	return approx(amount(n.Resource, figure), sourceBasis(n.Sample))
}

func evictionHard(n *report.Node) string {
	hard := n.Memory.EvictionHardBytes
	if !isMemory(n.Resource) {
		hard = hardThreshold(n)
	}
	switch {
	case n.NotApplicable != "":
		return none
	case hard != nil && *hard == 0:
		return "none"
	case n.Memory.KubeReservedBytes == nil:
		return approx(amount(n.Resource, hard), report.Estimated)
	}
	return amount(n.Resource, hard)
}

// hardThreshold returns the hard threshold on the limiting signal: zero for none, nil for unknown.
func hardThreshold(n *report.Node) *int64 {
	if n.State == report.Unknown {
		return nil
	}
	for _, signal := range n.Signals {
		if signal.Name == n.LimitedBy && signal.Kind == report.Hard {
			return signal.Threshold
		}
	}
	return new(int64)
}

// otherShortages returns the resources, besides the one asked about, that are tight or evicting.
func otherShortages(n *report.Node) []report.Gauge {
	var short []report.Gauge
	for _, g := range n.Resources {
		if g.Name != n.Resource && g.Short() {
			short = append(short, g)
		}
	}
	return short
}
