package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Pod prints the answer of `pod NAME`.
func (p *Printer) Pod(pod *report.Pod) error {
	return p.print(answer{single: true, document: pod, notes: pod.Notes, at: pod.ObservedAt, items: []item{podItem(pod)}, fields: podFields(), human: func(out *page) {
		if pod.Death != nil {
			out.death(pod.Death, pod.ObservedAt)
			return
		}
		out.say(bold, podHeadline(pod))
		if pod.Host == nil {
			out.field("Reason", pod.Reason)
			out.field("Detail", pod.Message)
			return
		}
		out.field("Trend", describeTrend(pod.Host))
		out.field("Grow", describePodGrowth(pod))
		out.field("Why", why(pod))
		out.field("Request", requestOrigin(pod))
		out.field("When", when(pod))
		if isMemory(pod.Resource) {
			out.field("Limit", ownLimit(pod))
		}
		out.field("Storage", storageLimits(pod))
		label := "Fix"
		for _, fix := range pod.Fixes {
			out.field(label, describeFix(pod, fix))
			label = "or"
		}
		if !pod.Exempt && pod.Unranked != report.NotApplicable {
			out.field("Then", aftermath(pod))
		}
		if pod.Unranked != report.OtherPodsUnknown {
			out.queue(pod.Host, pod.Metadata.Ref())
		}
	}})
}

func podHeadline(pod *report.Pod) string {
	name := pod.Metadata.Ref().String()
	switch pod.Unranked {
	case report.Finished:
		return fmt.Sprintf("%s has finished (%s), so it is in no queue.", name, pod.Phase)
	case report.Unscheduled:
		return name + " is on no node yet, so it is in no queue."
	case report.StaticPod:
		return name + " is exempt: the kubelet on " + pod.Node + " never evicts a static pod."
	case report.CriticalPriority:
		return name + " is exempt: the kubelet on " + pod.Node + " never evicts a pod of critical priority."
	case report.NotApplicable:
		return name + " runs on " + pod.Host.NotApplicable + ", where the kubelet's eviction rules do not apply."
	case report.OtherPodsUnknown:
		return name + " has an unknown rank on " + pod.Node + ": the other pods there could not be read."
	case report.NoUsage:
		return name + " has an unknown rank on " + pod.Node + ": there is no figure for its usage."
	}
	place := fmt.Sprintf("%s of %d", units.Ordinal(pod.Rank), pod.QueueLength)
	if pod.Basis == report.Estimated {
		place = "estimated to be " + place
	}
	if noThreshold(pod.Host) {
		return name + " is " + place + " in the queue of " + pod.Node + ", which has no " + pod.Resource + " threshold."
	}
	if !isMemory(pod.Resource) {
		return name + " is " + place + " to be evicted from " + pod.Node + " for " + pod.Resource + "."
	}
	return name + " is " + place + " to be evicted from " + pod.Node + "."
}

func noThreshold(n *report.Node) bool { return n.State != report.Unknown && n.Focus().Headroom == nil }

func why(pod *report.Pod) string {
	usage := podFigure(pod, pod.UsageBytes, "")
	var text string
	switch {
	case pod.Rule == report.NoStats:
		text = "the kubelet has no statistics for it"
		if pod.Reason != "" {
			text = "no container runs (" + pod.Reason + ")"
		}
		text += ", and pods without statistics go first, whatever their priority"
	case counted(pod.Resource):
		text = "uses " + count(pod.UsageCount) + " " + pod.Resource
	case pod.UsageBytes == nil:
		text = "requests " + size(pod.RequestBytes) + "; usage unknown"
	case *pod.RequestBytes == 0:
		text = "uses " + usage + " and has no request, so all of it is overage"
	case *pod.OverageBytes > 0:
		text = fmt.Sprintf("uses %s, %s over its %s request", usage, size(pod.OverageBytes), size(pod.RequestBytes))
	default:
		text = fmt.Sprintf("uses %s, within its %s request", usage, size(pod.RequestBytes))
	}
	return fmt.Sprintf("%s; priority %d; %s%s", text, pod.Priority, cmp.Or(pod.QOSClass, "QoS unknown"), neighbour(pod))
}

// neighbour names the key that separates the pod from the one ahead, or from those behind.
func neighbour(pod *report.Pod) string {
	var text string
	switch {
	case pod.Rank == 0 || pod.QueueLength == 1 || pod.Rank == 1 && pod.Rule == report.NoStats:
	case counted(pod.Resource):
		text = ". The lowest priority goes first, then the largest user"
	case pod.Rank == 1 && pod.Rule == report.OverRequest:
		text = ". Of the pods over their request, the lowest priority goes first, then the largest overage"
	case pod.Rank == 1:
		text = ". No pod is over its request, so the lowest priority goes first, then the closest to its request"
	case pod.DecidedBy == report.ByRule && pod.Host.Queue[pod.Rank-2].Rule == report.NoStats:
		text = fmt.Sprintf(". It follows %s, which has no statistics", pod.Behind)
	case pod.DecidedBy == report.ByOverage && pod.Rule == report.WithinRequest:
		text = fmt.Sprintf(". It follows %s, which is closer to its request", pod.Behind)
	default:
		text = fmt.Sprintf(". It follows %s, %s", pod.Behind, map[string]string{
			report.ByRule:     "which is over its request",
			report.ByPriority: "whose priority is lower",
			report.ByOverage:  "whose overage is larger",
			report.ByChance:   "with which it ties",
		}[pod.DecidedBy])
	}
	if pod.NearTie {
		text += "; a near tie, so the order may swap"
	}
	return text
}

func requestOrigin(pod *report.Pod) string {
	r := pod.Request
	if r == nil {
		return ""
	}
	containers := "containers' " + units.Bytes(r.ContainersBytes)
	var text string
	switch {
	case r.PodLevel:
		text = "set by the pod-level resources, which replace the containers' requests"
	case r.InitContainer != "":
		text = "set by init container " + r.InitContainer + ", which needs more than the " + containers
	case r.SidecarsBytes > 0 && !r.SidecarsIgnored:
		text = "the " + containers + " plus the sidecars' " + units.Bytes(r.SidecarsBytes)
	default:
		text = "the " + containers
	}
	if r.OverheadBytes > 0 {
		text += ", plus " + units.Bytes(r.OverheadBytes) + " of runtime overhead"
	}
	if r.SidecarsIgnored {
		text += "; this kubelet does not add the sidecars' " + units.Bytes(r.SidecarsBytes) + " (from 1.34 it would)"
	}
	if r.PodLevelIgnored {
		text += "; this kubelet does not rank by pod-level resources"
	}
	if r.Resizing {
		text += "; a resize is pending, and the request granted so far counts"
	}
	return size(pod.RequestBytes) + ": " + text
}

func when(pod *report.Pod) string {
	host := pod.Host
	switch {
	case pod.Rank == 0:
		return ""
	case noThreshold(host) && !isMemory(pod.Resource):
		return "never by the kubelet"
	case noThreshold(host):
		return "never by the kubelet; the kernel's OOM killer acts after about " + size(host.OOMHeadroomBytes) + " of growth"
	case pod.Turn == nil || host.State == report.Unknown:
		return "unknown, as the node's headroom is: " + host.Reason
	case *pod.Turn < 0 && limitingSignal(host).Kind == report.Soft:
		return "now: a soft threshold is crossed, and evicts once it has been for " + seconds(limitingSignal(host).GraceSeconds)
	case *pod.Turn < 0:
		return "now: a threshold is crossed, and the pods ahead of it do not free enough"
	}
	room, figure := *host.Focus().Room(), func(n int64) string { return units.Amount(pod.Resource, n) }
	growth := "about " + figure(*pod.Turn)
	if host.Focus().HeadroomLow != nil {
		growth = "at least " + figure(*pod.Turn)
	}
	if pod.FreedAhead == 0 {
		return "after pods on this node grow by " + growth + ", the node's headroom"
	}
	sum := approx(figure(room), host.Basis) + " headroom + " + figure(pod.FreedAhead) + " freed ahead of it"
	if reclaim := room + pod.FreedAhead - *pod.Turn; reclaim > 0 {
		sum += " - " + figure(reclaim) + " minimum reclaim"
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
	case *limit.ComesFirst:
		return text + "; if it alone grows, that comes first and it is OOM-killed"
	}
	return text + "; if it alone grows, the node runs short before that"
}

func storageLimits(pod *report.Pod) string {
	var all []string
	for _, limit := range pod.StorageLimits {
		all = append(all, fmt.Sprintf("%s left of %s on %s", size(limit.RoomBytes), units.Bytes(limit.LimitBytes), strings.TrimSpace(limit.Kind+" "+limit.Name)))
	}
	if all == nil {
		return ""
	}
	return strings.Join(all, "; ") + ". Past that it is evicted at once"
}

func describeFix(pod *report.Pod, fix report.Fix) string {
	effect := fmt.Sprintf(" moves it behind %s, to %s", units.Count(fix.Rank-pod.Rank, "more pod"), units.Ordinal(fix.Rank))
	if fix.Priority != nil {
		return fmt.Sprintf("a priority above %d%s", *fix.Priority-1, effect)
	}
	if fix.RaiseLimit {
		effect += "; raise its limit to match"
	}
	request := "a memory request of "
	if !isMemory(pod.Resource) {
		request = "an ephemeral-storage request of "
	}
	return request + units.Exact(*fix.RequestBytes) + " (its usage and a margin)" + effect
}

func aftermath(pod *report.Pod) string {
	switch {
	case pod.Terminating:
		return "it is already being deleted"
	case !pod.Recreated:
		return "it has no controller, so nothing recreates it"
	}
	switch owner := pod.Workload.String(); pod.Workload.Kind {
	case "DaemonSet":
		return owner + " recreates it on the same node"
	case "Job":
		return owner + " starts it again from scratch, and counts a failure against its backoffLimit"
	case "Deployment", "ReplicaSet", "StatefulSet", "ReplicationController":
		return owner + " recreates it"
	default:
		return "it is up to " + owner + " to recreate it"
	}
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
	text := "if it grows by " + exactly(pod.Resource, growth.By) + " at once, it "
	if growth.Rank > 0 && growth.Outcome != report.OOMKilled && growth.Outcome != report.OverStorageLimit {
		text += "ranks " + units.Ordinal(growth.Rank) + " and "
	}
	text += map[report.Outcome]string{
		"":                      "meets a fate that cannot be told from what could be read",
		report.Survives:         "survives",
		report.Evicted:          "is evicted",
		report.OOMKilled:        "is OOM-killed at its own limit, after " + units.Bytes(growth.Reached),
		report.OverStorageLimit: "is evicted at its own storage limit, after " + units.Bytes(growth.Reached),
		report.NodeExhausted:    "runs the node out of " + pod.Resource,
		report.NodeOutOfMemory:  "runs the node out of memory, so the kernel's OOM killer acts",
	}[growth.Outcome]
	if len(others) > 0 {
		text += "; the kubelet evicts " + strings.Join(others, ", ")
	}
	if growth.KernelMayWin {
		text += ". That is more than the node has left, so the OOM killer may act before the kubelet"
	}
	return text
}
