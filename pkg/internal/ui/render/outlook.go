package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// freesAtLeast is true of PIDs: a pod's figure counts processes, and evicting it frees all their threads.
func freesAtLeast(resource string) bool { return resource == "pids" }

const atWorst = ". That is at worst, as an eviction frees threads too"

func when(pod *report.Pod) string {
	host := pod.Host
	switch {
	case pod.Rank == 0:
		return ""
	case host.Focus().NoThreshold && !isMemory(pod.Resource):
		return "never by the kubelet"
	case host.Focus().NoThreshold:
		return "never by the kubelet; the kernel's OOM killer acts after about " + oomDistance(host) + " of growth"
	case pod.Turn == nil && pod.SlackBytes != nil && host.Focus().Headroom != nil:
		least := cmp.Or(host.Focus().HeadroomLow, host.Focus().Headroom)
		return "not for its neighbours' growth: the pods are " + approx(size(pod.SlackBytes), pod.Basis) + " within their requests together, " +
			"so whoever uses up the " + approx(size(least), host.Basis) + " of headroom is over its own, and goes ahead of it"
	case pod.Turn == nil && pod.UsageIsPartial && host.Focus().Headroom != nil:
		return "unknown, because its volume was not measured. It may be evicted first, when the node's headroom of " +
			approx(amountRange(pod.Resource, host.Focus().HeadroomLow, host.Focus().Headroom), host.Basis) + " is used up"
	case pod.Turn == nil || host.State == report.Unknown:
		return "unknown, as the node's headroom is unknown. " + host.Reason
	case *pod.Turn < 0 && host.Focus().HeadroomLow != nil && *host.Focus().Headroom >= 0:
		return "perhaps now: the node's headroom is a range, and its low end is past a threshold"
	case *pod.Turn < 0 && pod.Rank > 1 && freesAtLeast(pod.Resource):
		return "perhaps now: a threshold is crossed, and the pods ahead of it may not free enough"
	case *pod.Turn < 0 && host.Acting().Kind == report.Soft:
		grace := seconds(host.Acting().GraceSeconds)
		return likely("now", host.Basis) + ": a soft threshold is crossed, and evicts once it has been for " + grace
	case *pod.Turn < 0:
		return likely("now", host.Basis) + ": a threshold is crossed, and the pods ahead of it do not free enough"
	}
	figure := func(n int64) string { return units.Amount(pod.Resource, n) }
	growth := "about " + figure(*pod.Turn)
	gauge := host.Focus()
	if gauge.HeadroomLow != nil || pod.Rank > 1 && freesAtLeast(pod.Resource) {
		growth = "an estimated " + figure(*pod.Turn) + " or more"
	} else if host.Basis == report.Estimated {
		growth = "an estimated " + figure(*pod.Turn)
	}
	if pod.FreedAhead == 0 {
		return "after pods on this node grow by " + growth + ", the node's headroom"
	}
	freed := approx(figure(pod.FreedAhead), pod.Basis)
	if freesAtLeast(pod.Resource) {
		freed = "at least " + freed
	}
	least := cmp.Or(gauge.HeadroomLow, gauge.Headroom)
	sum := approx(figure(*least), host.Basis) + " headroom + " + freed + " freed ahead of it"
	if pod.MinimumReclaim > 0 {
		sum += " - " + figure(pod.MinimumReclaim) + " minimum reclaim"
	}
	return "after pods on this node grow by " + growth + " (" + sum + ")"
}

func ownLimit(pod *report.Pod) string {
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
	case *limit.ComesFirst && ownOOM(pod) != "":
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

func aftermath(pod *report.Pod) string {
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
	for _, victim := range growth.Evicted {
		if victim != pod.Metadata.Ref() {
			others = append(others, victim.String())
		}
	}
	text := byEstimate(cmp.Or(pod.Host.Basis, pod.Basis)) + "if it grows by " + exactly(pod.Resource, growth.By) + " at once, it "
	atOwnLimit := []report.Outcome{report.OOMKilled, report.AllocationsFail, report.OverStorageLimit}
	if growth.Rank > 0 && !slices.Contains(atOwnLimit, growth.Outcome) {
		text += "ranks " + units.Ordinal(growth.Rank) + " and "
	}
	text += outcome(pod)
	if len(others) > 0 {
		text += "; the kubelet evicts " + strings.Join(others, ", ")
	}
	if len(others) > 0 && freesAtLeast(pod.Resource) {
		text += atWorst
	}
	if growth.KernelMayWin {
		text += ". That is more than the node has left, so the OOM killer may act before the kubelet"
	}
	return text
}

func outcome(pod *report.Pod) string {
	if pod.Growth.ReclaimMaySave {
		return openOutcome(pod)
	}
	switch pod.Growth.Outcome {
	case report.Survives:
		return "survives"
	case report.Evicted:
		return "is evicted"
	case report.OOMKilled:
		return "is OOM-killed at its own limit, after " + oomRoom(pod)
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

// openOutcome is for growth that only what the kernel can reclaim makes room for.
func openOutcome(pod *report.Pod) string {
	switch pod.Growth.Outcome {
	case report.NodeOutOfMemory:
		return "runs the node out of memory, unless page cache or swap makes room"
	case report.OOMKilled:
		return "may be OOM-killed at its own limit, after " + oomRoom(pod)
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
