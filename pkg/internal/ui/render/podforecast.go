package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// freedIsLowerBound reports whether an eviction may free more than the pod's reported usage.
// This is so for PIDs: the kubelet reports a pod's processes, but each thread uses a PID too.
func freedIsLowerBound(resource string) bool { return resource == "pids" }

const worstCaseRemark = "That is the worst case, because an eviction frees threads too."

func describeEvictionTime(pod *report.Pod) string {
	node, gauge := pod.Host, pod.Host.Focus()
	switch {
	case pod.Rank == 0, gauge.NoThreshold:
		return ""
	case pod.Turn == nil && pod.SlackBytes != nil && gauge.Headroom != nil:
		if pod.Limit != nil && pod.Limit.LimitBytes == *pod.RequestBytes || pod.QOSClass == "Guaranteed" {
			return "Not expected. Pods over their request are evicted first, and this pod's limit keeps it within its request."
		}
		return "The node runs low while this pod is over its request. The pod is within its request now."
	case pod.Turn == nil && pod.UsageIsPartial && gauge.Headroom != nil:
		return "Unknown. The pod may be evicted first, because its volume was not measured."
	case pod.Turn == nil || node.State == report.Unknown:
		return sentences("Unknown.", node.Reason)
	case *pod.Turn < 0 && gauge.HeadroomLow != nil && *gauge.Headroom >= 0:
		return "Possibly now. The low end of the node's headroom is past a threshold."
	case *pod.Turn < 0 && pod.Rank > 1 && freedIsLowerBound(pod.Resource):
		return "Possibly now. Evicting the pods before this pod may not free enough."
	case *pod.Turn < 0 && node.Acting().Kind == report.Soft:
		return "The node has been past its soft threshold for " + seconds(node.Acting().GraceSeconds) + "."
	case *pod.Turn < 0:
		return sentences(cmp.Or(onlyIf(node.Basis == report.Estimated, "Probably now."), "Now."),
			onlyIf(pod.Rank > 1, "Evicting the pods before this pod does not free enough."))
	}
	least, atLeast := cmp.Or(gauge.HeadroomLow, gauge.Headroom), gauge.HeadroomLow != nil || pod.Rank > 1 && freedIsLowerBound(pod.Resource)
	growth := sum(pod.Resource, pod.Turn, least, new(*pod.Turn-*least))
	text := "Pods on this node use " + cmp.Or(onlyIf(atLeast, "at least "), "about ") + growth + " more"
	if pod.FreedAhead == 0 {
		return text + "."
	}
	evictions := units.Count(pod.Rank-1, "pod")
	reclaim := onlyIf(pod.MinimumReclaim > 0, " - "+units.Amount(pod.Resource, pod.MinimumReclaim)+" minimum reclaim")
	return text + " (" + amount(pod.Resource, least) + " headroom + " + amount(pod.Resource, &pod.FreedAhead) + " from evicting " + evictions + reclaim + ")."
}

func describePodLimit(pod *report.Pod) string {
	limit := pod.Limit
	if limit == nil {
		return "none"
	}
	text := units.Bytes(limit.LimitBytes) + " for the whole pod"
	if limit.Container != "" {
		text = units.Bytes(limit.LimitBytes) + " for container " + strconv.Quote(limit.Container)
	}
	return text + onlyIf(limit.RoomBytes != nil, ", with "+approx(size(limit.RoomBytes), pod.Basis)+" left") + "."
}

func describeWhatComesFirst(limit *report.OwnLimit) string {
	switch {
	case limit == nil || limit.ComesFirst == nil:
		return ""
	case *limit.ComesFirst && limit.AllocationsFail:
		return "If the pod grows, its allocations fail before it is evicted."
	case *limit.ComesFirst:
		return "If the pod grows, it reaches the limit before it is evicted."
	}
	return "If the pod grows, the node runs out of headroom first."
}

func storageLimits(pod *report.Pod) string {
	var all []string
	for _, limit := range pod.StorageLimits {
		where := strings.TrimSpace(limit.Kind + " " + limit.Name)
		all = append(all, fmt.Sprintf("The %s has %s left of its %s limit.", where, size(limit.RoomBytes), units.Bytes(limit.LimitBytes)))
	}
	return onlyIf(all != nil, sentences(append(all, "Past a storage limit, the pod is evicted at once.")...))
}

func describeAfterEviction(pod *report.Pod) string {
	switch pod.Aftermath {
	case report.AlreadyDeleted:
		return "The pod is already being deleted."
	case report.NotRecreated:
		return "The pod has no controller, so nothing creates it again."
	case report.RecreatedInPlace:
		return pod.Workload.String() + " creates a new pod on the same node."
	case report.Retried:
		return pod.Workload.String() + " starts a new pod, and counts a failure against its backoffLimit."
	case report.Recreated:
		return pod.Workload.String() + " creates a new pod."
	}
	return pod.Workload.String() + " decides whether to create a new pod."
}

func describePodGrowth(pod *report.Pod) string {
	growth := pod.Growth
	if growth == nil {
		return ""
	}
	others := refNames(slices.DeleteFunc(slices.Clone(growth.Evicted), func(evicted report.Ref) bool { return evicted == pod.Metadata.Ref() }))
	atOwnLimit := slices.Contains([]report.Outcome{report.OOMKilled, report.AllocationsFail, report.OverStorageLimit}, growth.Outcome)
	outcome := "With " + exactly(pod.Resource, growth.By) + " more at once, " + describeGrowthOutcome(pod) + "."
	return sentences(outcome,
		onlyIf(growth.Rank > 0 && growth.Rank != pod.Rank && !atOwnLimit, "Its rank becomes "+strconv.Itoa(growth.Rank)+"."),
		onlyIf(len(others) > 0, "The kubelet evicts "+inWords(others)+"."),
		onlyIf(len(others) > 0 && freedIsLowerBound(pod.Resource), worstCaseRemark),
		onlyIf(growth.KernelMayWin, "The node does not have that much left, so the OOM killer may act before the kubelet."),
		onlyIf(cmp.Or(pod.Host.Basis, pod.Basis) == report.Estimated, "This is an estimate."))
}

func describeGrowthOutcome(pod *report.Pod) string {
	if pod.Growth.ReclaimMaySave {
		return describeUncertainOutcome(pod)
	}
	switch pod.Growth.Outcome {
	case report.Survives:
		return "the pod keeps running"
	case report.Evicted:
		return "the pod is evicted"
	case report.OOMKilled:
		return "the pod is OOMKilled at its own limit, after " + growthUntilOOMKill(pod)
	case report.AllocationsFail:
		return "the pod reaches its own limit within " + units.Bytes(pod.Growth.Reached) + ", and its allocations fail"
	case report.OverStorageLimit:
		return "the pod is evicted at its own storage limit, after " + units.Bytes(pod.Growth.Reached)
	case report.NodeExhausted:
		return "the node runs out of " + pod.Resource
	case report.NodeOutOfMemory:
		return "the node runs out of memory, and the kernel's OOM killer acts"
	}
	return "the outcome is unknown"
}

// describeUncertainOutcome is for growth that fits only if the kernel drops page cache or swaps memory out.
func describeUncertainOutcome(pod *report.Pod) string {
	switch pod.Growth.Outcome {
	case report.NodeOutOfMemory:
		return "the node runs out of memory, unless the kernel can free page cache or use swap"
	case report.OOMKilled:
		return "the pod may be OOMKilled at its own limit, after " + growthUntilOOMKill(pod)
	}
	needed := units.Bytes(pod.Growth.By - *pod.Limit.OOMRoomBytes)
	switch {
	case pod.Limit.SwapFreeBytes == 0:
		return "the pod is OOMKilled, unless " + needed + " of its usage is page cache"
	case *pod.Limit.CacheBytes == 0:
		return "the pod is OOMKilled, unless the kernel swaps out " + needed + " in time"
	}
	return "the pod is OOMKilled, unless the kernel can free or swap out " + needed
}
