package nodeview

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// exposureOf says whether a pod is over its memory request, within it, or never evicted. It is about memory even if the view is not.
// It returns "" if the pod's usage is unknown, or if a volume that was not measured may put the pod over its request.
func exposureOf(f facts, pod *snapshot.Pod, usage *PodUsage) report.Exposure {
	switch {
	case f.node.Serverless() != "":
		return ""
	case eviction.Critical(pod):
		return report.Exempt
	case usage.NoStats:
		return report.Exposed
	case !usage.Known || usage.WorkingSet == nil:
		return ""
	case *usage.WorkingSet > eviction.PodRequest(pod, corev1.ResourceMemory, f.rules).Total:
		return report.Exposed
	case usage.missesVolume(pod):
		return ""
	}
	return report.Shielded
}

// UnusedRequests returns the total unused requests of the evictable pods. If they grow by more than this, another pod must go over its request.
func (q EvictionOrder) UnusedRequests() (slack int64) {
	for _, candidate := range q.Candidates {
		slack += max(-candidate.Overage(), 0)
	}
	return slack
}

// CanEvict reports whether the candidate can be evicted when the node's pods grow by the given amount.
// If the growth is more than the Slack, the growing pod is over its request, so it is evicted before any pod that is within its request.
func (v *View) CanEvict(candidate eviction.Candidate, growth int64) bool {
	return v.Resource != eviction.Memory || candidate.Group() != eviction.WithinRequest || growth <= v.Order.UnusedRequests() ||
		v.Pod(candidate.Pod).ChargeIsPartial
}

// Victims returns the pods that are evicted if the node's pods suddenly grow by the given amount.
// It also reports whether the pod that grew is evicted after them.
func (v *View) Victims(growth int64) (victims []eviction.Candidate, growingPodEvicted bool) {
	victims = v.Order.Victims(growth)
	firstSpared := slices.IndexFunc(victims, func(c eviction.Candidate) bool { return !v.CanEvict(c, growth) })
	if firstSpared < 0 {
		return victims, false
	}
	return victims[:firstSpared], true
}

// SystemUsage returns the memory that is used outside pods, or nil if that is unknown.
func (v *View) SystemUsage() *int64 {
	usage := v.Usage
	if usage.WorkingSet == nil || usage.PodsWorkingSet == nil || usage.Partial {
		return nil
	}
	return new(max(*usage.WorkingSet-*usage.PodsWorkingSet, 0))
}

// Threats lists the ways in which a pod that is within its request can still be evicted or killed on this node.
// A threat is included if the data to rule it out is missing.
func (v *View) Threats() []report.Threat {
	var threats []report.Threat
	add := func(threat report.Threat, applies bool) {
		if applies {
			threats = append(threats, threat)
		}
	}
	daemons := v.SystemUsage()
	policy := v.Thresholds.Policy
	signals := v.Gauge(eviction.Memory).Signals
	unread := !v.Thresholds.Read()
	add(report.ThreatDaemons, daemons == nil || policy == nil || *daemons > policy.Reserved())
	add(report.ThreatExemptPods, !v.PodsKnown || slices.ContainsFunc(v.Pods, v.isCriticalAndCanExceedRequest))
	add(report.ThreatSoftThreshold, unread || slices.ContainsFunc(signals, func(s Signal) bool { return !s.Hard() }))
	add(report.ThreatMinimumReclaim, unread || slices.ContainsFunc(signals, func(s Signal) bool { return s.MinReclaim > 0 }))
	add(report.ThreatNoStats, true)
	add(report.ThreatOOMKiller, !v.Node.Windows())
	return threats
}

func (v *View) isCriticalAndCanExceedRequest(pod Pod) bool {
	limit := eviction.PodLimit(pod.Pod)
	return pod.Exposure == report.Exempt && (limit == 0 || limit > pod.Pod.Reserves(corev1.ResourceMemory))
}
