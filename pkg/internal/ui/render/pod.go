package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Pod prints the answer of `pod NAME`.
func (p *Printer) Pod(pod *report.Pod) error {
	return p.print(answer{
		document:     pod,
		notes:        pod.Notes,
		at:           pod.ObservedAt,
		isDetailView: true,
		items:        []item{podItem(pod)},
		fields:       podFields(),
		lastFields:   []string{"stale"},
		human:        func(out *page) { out.pod(pod) },
	})
}

func (p *page) pod(pod *report.Pod) {
	if pod.Death != nil {
		if pod.Advice != nil {
			p.firstStep(pod.Advice.First)
			p.blank()
		}
		p.termination(pod.Death, pod.ObservedAt)
		return
	}
	p.say(bold, podHeadline(pod))
	if pod.Host == nil {
		p.field("Reason", pod.Reason)
		p.field("Detail", pod.Message)
		return
	}
	p.field("Killed", lastKill(pod.LastKill, pod.ObservedAt))
	p.field("Trend", describeTrend(pod.Host))
	p.field("Grow", describePodGrowth(pod))
	p.field("Why", describeRank(pod))
	p.field("Pattern", describePattern(pod))
	p.field("Peak", describePeak(pod))
	p.field("Request", requestOrigin(pod))
	p.field("Resize", describeResize(pod))
	p.field("When", describeEvictionTime(pod))
	p.field("Still", describeRemainingRisks(pod))
	if isMemory(pod.Resource) {
		p.field("Cache", describePodCache(pod))
		p.field("Limit", describePodLimit(pod))
		p.field("OOM", describePodOOM(pod))
		p.field("Stall", describePodStall(pod))
		p.field("Tmpfs", memoryVolumes(pod))
	}
	p.field("Storage", storageLimits(pod))
	p.podAdvice(pod)
	if !pod.Exempt && pod.Unranked != report.NotApplicable {
		p.field("Then", describeAfterEviction(pod))
	}
	p.usageChart(pod)
	if pod.Unranked != report.OtherPodsUnknown {
		p.evictionOrder(pod.Host, pod.Metadata.Ref())
	}
}

func podHeadline(pod *report.Pod) string {
	name := pod.Metadata.Ref().String()
	if isMemory(pod.Resource) && (pod.Exposure == report.Exposed || pod.Exposure == report.Shielded) {
		name += " is " + likely(exposureWords(pod), pod.UsageBasis) + ", and"
	}
	if mayBeOverRequest(pod) && !pod.Exempt {
		name += " may be over its request, and"
	}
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
	case report.PriorityUnknown:
		return name + " has an unknown rank on " + pod.Node + ": its PriorityClass " + pod.PriorityClass + " is gone."
	case report.NoUsage:
		return name + " has an unknown rank on " + pod.Node + ": there is no figure for its usage."
	}
	place := fmt.Sprintf("%s of %d", units.Ordinal(pod.Rank), pod.QueueLength)
	if pod.Basis == report.Estimated {
		place = "estimated to be " + place
	}
	if pod.Host.Focus().NoThreshold {
		return name + " is " + place + " in the queue of " + pod.Node + ", which has no " + pod.Resource + " threshold."
	}
	if !isMemory(pod.Resource) {
		return name + " is " + place + " to be evicted from " + pod.Node + " for " + pod.Resource + "."
	}
	return name + " is " + place + " to be evicted from " + pod.Node + "."
}

// mayBeOverRequest reports whether the pod's measured usage is within its request, but a memory-backed volume was not measured.
func mayBeOverRequest(pod *report.Pod) bool { return pod.UsageIsPartial && pod.OverageBytes == nil }

func exposureWords(pod *report.Pod) string {
	switch {
	case pod.Exposure == report.Shielded:
		return "shielded (within its request)"
	case pod.UsageBytes == nil || pod.Rule == report.NoStats:
		return "exposed (it has no statistics)"
	}
	return "exposed (over its request)"
}

func describeRank(pod *report.Pod) string {
	usage := podUsageValue(pod, pod.UsageBytes, "")
	var text string
	switch {
	case pod.Rule == report.NoStats:
		text = "the kubelet has no statistics for it"
		if pod.Reason != "" {
			text = "no container runs (" + pod.Reason + ")"
		}
		text += ", and pods without statistics go first, whatever their priority"
	case isCountedResource(pod.Resource):
		text = "uses " + count(pod.UsageCount) + " " + pod.Resource
	case pod.UsageBytes == nil:
		text = "requests " + size(pod.RequestBytes) + "; usage unknown"
	case mayBeOverRequest(pod):
		text = "uses at least " + usage + " and requests " + size(pod.RequestBytes) + "; its memory-backed volume was not measured"
	case *pod.RequestBytes == 0:
		text = "uses " + usage + " and has no request, so all of it is overage"
	case *pod.OverageBytes > 0:
		text = fmt.Sprintf("uses %s, %s over its %s request", usage, podUsageValue(pod, pod.OverageBytes, ""), size(pod.RequestBytes))
	default:
		text = fmt.Sprintf("uses %s, within its %s request", usage, size(pod.RequestBytes))
	}
	return fmt.Sprintf("%s; priority %d; %s%s", text, pod.Priority, cmp.Or(pod.QOSClass, "QoS unknown"), describeOrderRule(pod))
}

// describeOrderRule explains why the pod comes after the previous pod in the eviction order, or why it is first.
func describeOrderRule(pod *report.Pod) string {
	var text string
	switch {
	case pod.Rank == 0 || pod.QueueLength == 1 || pod.Rank == 1 && pod.Rule == report.NoStats:
	case mayBeOverRequest(pod):
	case isCountedResource(pod.Resource):
		text = ". The lowest priority goes first, then the largest user"
	case pod.Rank == 1 && pod.Rule == report.OverRequest:
		text = ". Of the pods over their request, the lowest priority goes first, then the largest overage"
	case pod.Rank == 1 && slices.ContainsFunc(pod.Host.Queue, func(other report.Pod) bool { return mayBeOverRequest(&other) }):
		text = ". Another pod may be over its request, and would then be evicted first"
	case pod.Rank == 1:
		text = ". No pod is over its request, so the lowest priority goes first, then the closest to its request"
	default:
		text = fmt.Sprintf(". It follows %s, %s", pod.Behind, describeDecidingKey(pod))
	}
	if pod.NearTie {
		text += "; a near tie, so the order may swap"
	}
	return text
}

func describeDecidingKey(pod *report.Pod) string {
	switch {
	case pod.DecidedBy == report.ByRule && pod.BehindRule == report.NoStats:
		return "which has no statistics"
	case pod.DecidedBy == report.ByRule:
		return "which is over its request"
	case pod.DecidedBy == report.ByPriority:
		return "whose priority is lower"
	case pod.DecidedBy == report.ByOverage && pod.Rule == report.WithinRequest:
		return "which is closer to its request"
	case pod.DecidedBy == report.ByOverage:
		return "whose overage is larger"
	}
	return "with which it ties"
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

func describeResize(pod *report.Pod) string {
	r := pod.Resize
	if r == nil {
		return ""
	}
	text := r.State
	if !r.Since.IsZero() {
		text += " for " + units.Age(pod.ObservedAt.Sub(r.Since))
	}
	text += ": it asks for " + units.Requests(r.RequestBytes, r.RequestMillicores) +
		", and has " + units.Requests(r.GrantedBytes, r.GrantedMillicores)
	if r.LimitBytes > 0 && r.GrantedLimitBytes > 0 {
		text += "; its limit is still " + units.Bytes(r.GrantedLimitBytes) + ", not " + units.Bytes(r.LimitBytes)
	}
	switch r.State {
	case "Error":
		text += ". The kubelet cannot apply it: " + strings.TrimSuffix(r.Message, ".")
	case "Deferred":
		text += ". The kubelet waits for room on the node"
	case "Infeasible":
		text += ". The kubelet will never grant that"
	}
	if r.HoldsRoom {
		text += ". The scheduler already keeps other pods out of the difference"
	}
	return text
}
