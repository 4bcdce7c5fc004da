package nodeview

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// exposureOf is about memory, whatever resource is in question. It is empty when the pod's usage is unknown,
// or when a volume that was not measured may put the pod over its request.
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

// Slack returns how much the pods in the queue can grow between them before one more is over its request.
func (q EvictionOrder) Slack() (slack int64) {
	for _, candidate := range q.Candidates {
		slack += max(-candidate.Overage(), 0)
	}
	return slack
}

// Reaches reports whether growth of the node's pods can get as far as a candidate. Past their slack, whoever grows is
// over its request, and goes ahead of any pod that is not.
func (v *View) Reaches(candidate eviction.Candidate, growth int64) bool {
	return v.Resource != eviction.Memory || candidate.Group() != eviction.WithinRequest || growth <= v.Order.Slack() ||
		v.Pod(candidate.Pod).ChargeIsPartial
}

// Victims returns the pods that go if the node's pods grow at once, and whether whoever grew then goes too.
func (v *View) Victims(growth int64) (victims []eviction.Candidate, growerGoes bool) {
	victims = v.Order.Victims(growth)
	overtaken := slices.IndexFunc(victims, func(c eviction.Candidate) bool { return !v.Reaches(c, growth) })
	if overtaken < 0 {
		return victims, false
	}
	return victims[:overtaken], true
}

// SystemUsage returns what is used outside the pods, or nil.
func (v *View) SystemUsage() *int64 {
	usage := v.Usage
	if usage.WorkingSet == nil || usage.PodsWorkingSet == nil || usage.Partial {
		return nil
	}
	return new(max(*usage.WorkingSet-*usage.PodsWorkingSet, 0))
}

// Threats returns what can reach a shielded pod on the node. What is unknown is not ruled out.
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
	add(report.ThreatExemptPods, !v.PodsKnown || slices.ContainsFunc(v.Pods, v.mayOutgrowUnevicted))
	add(report.ThreatSoftThreshold, unread || slices.ContainsFunc(signals, func(s Signal) bool { return !s.Hard() }))
	add(report.ThreatMinimumReclaim, unread || slices.ContainsFunc(signals, func(s Signal) bool { return s.MinReclaim > 0 }))
	add(report.ThreatNoStats, true)
	add(report.ThreatOOMKiller, !v.Node.Windows())
	return threats
}

func (v *View) mayOutgrowUnevicted(pod Pod) bool {
	limit := eviction.PodLimit(pod.Pod)
	return pod.Exposure == report.Exempt && (limit == 0 || limit > pod.Pod.Reserves(corev1.ResourceMemory))
}
