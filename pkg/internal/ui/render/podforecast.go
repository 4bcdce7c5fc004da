package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// freedIsLowerBound reports whether an eviction may free more than the pod's reported usage.
// This is so for PIDs: the kubelet reports a pod's processes, but each thread uses a PID too.
func freedIsLowerBound(resource string) bool { return resource == "pids" }

const worstCaseRemark = ". That is at worst, as an eviction frees threads too"

func describeEvictionTime(pod *report.Pod) string {
	node := pod.Host
	switch {
	case pod.Rank == 0:
		return ""
	case node.Focus().NoThreshold && !isMemory(pod.Resource):
		return "never by the kubelet"
	case node.Focus().NoThreshold:
		return "never by the kubelet; the kernel's OOM killer acts after about " + oomDistance(node) + " of growth"
	case pod.Turn == nil && pod.SlackBytes != nil && node.Focus().Headroom != nil:
		least := cmp.Or(node.Focus().HeadroomLow, node.Focus().Headroom)
		return "not for its neighbours' growth: the pods are " + approx(size(pod.SlackBytes), pod.Basis) + " within their requests together, " +
			"so whoever uses up the " + approx(size(least), node.Basis) + " of headroom is over its own, and goes ahead of it"
	case pod.Turn == nil && pod.UsageIsPartial && node.Focus().Headroom != nil:
		return "unknown, because its volume was not measured. It may be evicted first, when the node's headroom of " +
			approx(amountRange(pod.Resource, node.Focus().HeadroomLow, node.Focus().Headroom), node.Basis) + " is used up"
	case pod.Turn == nil || node.State == report.Unknown:
		return "unknown, as the node's headroom is unknown. " + node.Reason
	case *pod.Turn < 0 && node.Focus().HeadroomLow != nil && *node.Focus().Headroom >= 0:
		return "perhaps now: the node's headroom is a range, and its low end is past a threshold"
	case *pod.Turn < 0 && pod.Rank > 1 && freedIsLowerBound(pod.Resource):
		return "perhaps now: a threshold is crossed, and the pods ahead of it may not free enough"
	case *pod.Turn < 0 && node.Acting().Kind == report.Soft:
		grace := seconds(node.Acting().GraceSeconds)
		return likely("now", node.Basis) + ": a soft threshold is crossed, and evicts once it has been for " + grace
	case *pod.Turn < 0:
		return likely("now", node.Basis) + ": a threshold is crossed, and the pods ahead of it do not free enough"
	}
	format := func(n int64) string { return units.Amount(pod.Resource, n) }
	growth := "about " + format(*pod.Turn)
	gauge := node.Focus()
	if gauge.HeadroomLow != nil || pod.Rank > 1 && freedIsLowerBound(pod.Resource) {
		growth = "an estimated " + format(*pod.Turn) + " or more"
	} else if node.Basis == report.Estimated {
		growth = "an estimated " + format(*pod.Turn)
	}
	if pod.FreedAhead == 0 {
		return "after pods on this node grow by " + growth + ", the node's headroom"
	}
	freed := approx(format(pod.FreedAhead), pod.Basis)
	if freedIsLowerBound(pod.Resource) {
		freed = "at least " + freed
	}
	least := cmp.Or(gauge.HeadroomLow, gauge.Headroom)
	sum := approx(format(*least), node.Basis) + " headroom + " + freed + " freed ahead of it"
	if pod.MinimumReclaim > 0 {
		sum += " - " + format(pod.MinimumReclaim) + " minimum reclaim"
	}
	return "after pods on this node grow by " + growth + " (" + sum + ")"
}

func describePodLimit(pod *report.Pod) string {
	limit := pod.Limit
	if limit == nil {
		return "none on its largest container, so nothing stops it short of the node's memory"
	}
	text := units.Bytes(limit.LimitBytes) + " on the whole pod"
	if limit.Container != "" {
		text = units.Bytes(limit.LimitBytes) + " on container " + limit.Container
	}
	if limit.RoomBytes != nil {
		text += ", " + approx(size(limit.RoomBytes), pod.Basis) + " away"
	}
	switch {
	case limit.ComesFirst == nil:
		return text
	case *limit.ComesFirst && limit.AllocationsFail:
		return text + "; if it alone grows, that comes first and its allocations fail"
	case *limit.ComesFirst && describePodOOM(pod) != "":
		return text + "; if it alone grows, that comes before an eviction"
	case *limit.ComesFirst:
		return text + "; if it alone grows, that comes first and it is OOM-killed"
	}
	return text + "; if it alone grows, the node runs short before that"
}

func storageLimits(pod *report.Pod) string {
	var all []string
	for _, limit := range pod.StorageLimits {
		where := strings.TrimSpace(limit.Kind + " " + limit.Name)
		all = append(all, fmt.Sprintf("%s left of %s on %s", size(limit.RoomBytes), units.Bytes(limit.LimitBytes), where))
	}
	if all == nil {
		return ""
	}
	return strings.Join(all, "; ") + ". Past that it is evicted at once"
}

func describeAfterEviction(pod *report.Pod) string {
	switch pod.Aftermath {
	case report.AlreadyDeleted:
		return "it is already being deleted"
	case report.NotRecreated:
		return "it has no controller, so nothing recreates it"
	case report.RecreatedInPlace:
		return pod.Workload.String() + " recreates it on the same node"
	case report.Retried:
		return pod.Workload.String() + " starts it again from scratch, and counts a failure against its backoffLimit"
	case report.Recreated:
		return pod.Workload.String() + " recreates it"
	}
	return "it is up to " + pod.Workload.String() + " to recreate it"
}

func describePodGrowth(pod *report.Pod) string {
	growth := pod.Growth
	if growth == nil {
		return ""
	}
	var others []string
	for _, evicted := range growth.Evicted {
		if evicted != pod.Metadata.Ref() {
			others = append(others, evicted.String())
		}
	}
	text := byEstimate(cmp.Or(pod.Host.Basis, pod.Basis)) + "if it grows by " + exactly(pod.Resource, growth.By) + " at once, it "
	atOwnLimit := []report.Outcome{report.OOMKilled, report.AllocationsFail, report.OverStorageLimit}
	if growth.Rank > 0 && !slices.Contains(atOwnLimit, growth.Outcome) {
		text += "ranks " + units.Ordinal(growth.Rank) + " and "
	}
	text += describeGrowthOutcome(pod)
	if len(others) > 0 {
		text += "; the kubelet evicts " + strings.Join(others, ", ")
	}
	if len(others) > 0 && freedIsLowerBound(pod.Resource) {
		text += worstCaseRemark
	}
	if growth.KernelMayWin {
		text += ". That is more than the node has left, so the OOM killer may act before the kubelet"
	}
	return text
}

func describeGrowthOutcome(pod *report.Pod) string {
	if pod.Growth.ReclaimMaySave {
		return describeUncertainOutcome(pod)
	}
	switch pod.Growth.Outcome {
	case report.Survives:
		return "survives"
	case report.Evicted:
		return "is evicted"
	case report.OOMKilled:
		return "is OOM-killed at its own limit, after " + growthUntilOOMKill(pod)
	case report.AllocationsFail:
		return "meets its own limit within " + units.Bytes(pod.Growth.Reached) + ", and its allocations fail"
	case report.OverStorageLimit:
		return "is evicted at its own storage limit, after " + units.Bytes(pod.Growth.Reached)
	case report.NodeExhausted:
		return "runs the node out of " + pod.Resource
	case report.NodeOutOfMemory:
		return "runs the node out of memory, so the kernel's OOM killer acts"
	}
	return "meets a fate that cannot be told from what could be read"
}

// describeUncertainOutcome is for growth that fits only if the kernel drops page cache or swaps memory out.
func describeUncertainOutcome(pod *report.Pod) string {
	switch pod.Growth.Outcome {
	case report.NodeOutOfMemory:
		return "runs the node out of memory, unless page cache or swap makes room"
	case report.OOMKilled:
		return "may be OOM-killed at its own limit, after " + growthUntilOOMKill(pod)
	}
	needed := units.Bytes(pod.Growth.By - *pod.Limit.OOMRoomBytes)
	switch {
	case pod.Limit.SwapFreeBytes == 0:
		return "survives if " + needed + " of its usage is page cache; if not, it is OOM-killed"
	case *pod.Limit.CacheBytes == 0:
		return "survives if " + needed + " can be swapped out; the OOM kill can come well short of its share"
	}
	return "survives if the kernel can drop or swap out " + needed + "; if not, it is OOM-killed"
}
