package inspect

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// byRequests is the only sort key of nodes that needs their pods.
const byRequests = "requests"

// NodeOrders returns the orders of --sort-by. Each puts the nodes of most concern first.
func NodeOrders() map[string]func(a, b *report.Node) int {
	return map[string]func(a, b *report.Node) int{
		"state":    worstFirst,
		"name":     func(a, b *report.Node) int { return cmp.Compare(a.Metadata.Name, b.Metadata.Name) },
		"headroom": leastHeadroomFirst,
		"available": func(a, b *report.Node) int {
			return units.CompareKnown(a.Memory.AvailableBytes, b.Memory.AvailableBytes)
		},
		"usage":    func(a, b *report.Node) int { return units.CompareKnown(b.Memory.UsageBytes, a.Memory.UsageBytes) },
		byRequests: func(a, b *report.Node) int { return units.CompareKnown(b.Memory.RequestsBytes, a.Memory.RequestsBytes) },
	}
}

// worstFirst orders nodes by urgency, then by least headroom, then by name.
func worstFirst(a, b *report.Node) int {
	return cmp.Or(cmp.Compare(urgency(a), urgency(b)), leastHeadroomFirst(a, b), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
}

func soonestFirst(a, b *report.Node) int {
	return cmp.Compare(secondsToEviction(a), secondsToEviction(b))
}

// secondsToEviction returns the forecast time until a node evicts. All nodes without an imminent eviction get the same, largest value.
func secondsToEviction(node *report.Node) int64 {
	switch {
	case node.State == report.Evicting:
		return -1
	case node.Trend != nil && node.Trend.Imminent:
		return *node.Trend.SecondsLeft
	}
	return math.MaxInt64
}

// urgency returns a lower number for a more urgent node. A kubelet that cannot be read is the most urgent.
func urgency(node *report.Node) int {
	switch {
	case node.KubeletError != "" && node.State == report.Unknown:
		return -2
	case node.KubeletError != "":
		return -1
	case node.NotApplicable != "":
		return len(report.States())
	}
	return slices.Index(report.States(), node.State)
}

func leastHeadroomFirst(a, b *report.Node) int {
	return units.CompareKnown(headroomOfNode(a), headroomOfNode(b))
}

// headroomOfNode returns the distance to the eviction threshold or to the OOM killer, whichever is nearer.
func headroomOfNode(node *report.Node) *int64 { return node.Focus().Room() }

// PodOrders returns the orders of --sort-by. Each puts the pods of most concern first.
func PodOrders() map[string]func(a, b report.Pod) int {
	return map[string]func(a, b report.Pod) int{
		"rank":     byRank,
		"name":     byName,
		"priority": func(a, b report.Pod) int { return cmp.Compare(a.Priority, b.Priority) },
		"usage":    byUsage,
		"request":  func(a, b report.Pod) int { return units.CompareKnown(b.RequestBytes, a.RequestBytes) },
		"overage":  byOverage,
		"peak":     func(a, b report.Pod) int { return units.CompareKnown(b.PeakBytes, a.PeakBytes) },
	}
}

// byRank puts the pods without a rank last.
func byRank(a, b report.Pod) int {
	return cmp.Compare(cmp.Or(a.Rank, math.MaxInt), cmp.Or(b.Rank, math.MaxInt))
}

func byName(a, b report.Pod) int {
	return cmp.Or(cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
}

func byUsage(a, b report.Pod) int {
	return units.CompareKnown(cmp.Or(b.UsageBytes, b.UsageCount), cmp.Or(a.UsageBytes, a.UsageCount))
}

func byOverage(a, b report.Pod) int { return units.CompareKnown(b.OverageBytes, a.OverageBytes) }

func byQOS(a, b report.Pod) int {
	classes := []corev1.PodQOSClass{corev1.PodQOSBestEffort, corev1.PodQOSBurstable, corev1.PodQOSGuaranteed}
	class := func(p *report.Pod) int { return slices.Index(classes, corev1.PodQOSClass(p.QOSClass)) }
	return cmp.Or(cmp.Compare(class(&a), class(&b)), byOverage(a, b))
}
