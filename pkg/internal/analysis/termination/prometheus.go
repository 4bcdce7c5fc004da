package termination

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// prometheusLag is the largest difference between the time of an event and the first sample in Prometheus that shows the same termination.
const prometheusLag = 15 * time.Minute

// addPrometheusEnds adds each termination from Prometheus to the record of its pod.
// It adds a record for a pod that is gone and has no events left.
func (ix *index) addPrometheusEnds(ends []snapshot.PodTermination) {
	for i := range ends {
		end := &ends[i]
		record := ix.recordOfEnd(end)
		if record == nil {
			record = ix.addRecord(report.Ref(end.Pod.Ref()), end.Pod.UID)
		}
		record.prometheusPod = end.Pod
		record.prometheusEnds = append(record.prometheusEnds, end)
	}
}

// recordOfEnd returns the record of the terminated pod, or nil. It matches by name and time if Prometheus or the record has no UID.
func (ix *index) recordOfEnd(end *snapshot.PodTermination) *podRecord {
	if record := ix.recordWithUID(end.Pod.UID); record != nil {
		return record
	}
	at := cmp.Or(end.Time, end.NotBefore)
	isNear := func(event *snapshot.Event) bool { return near(event.Time, at, prometheusLag, prometheusLag) }
	for _, record := range ix.byName[report.Ref(end.Pod.Ref())] {
		switch {
		case end.Pod.UID != "" && record.uid != "":
		case record.pod != nil && record.pod.Created.Before(at) && (end.Container != "" || record.pod.Finished()),
			record.pod == nil && slices.ContainsFunc(record.events, isNear):
			return record
		}
	}
	return nil
}

// prometheusTerminations returns the terminations that Prometheus shows for a deleted pod.
// For a pod that still exists, the status is the better source.
func prometheusTerminations(record *podRecord) []*observation {
	var observations []*observation
	for _, end := range record.prometheusEnds {
		if end.Container == "" && record.pod == nil {
			observations = append(observations, observePodEnd(end))
		}
	}
	return observations
}

func observePodEnd(end *snapshot.PodTermination) *observation {
	obs := &observation{confidence: report.Certain}
	switch end.Reason {
	case "Evicted":
		obs = evictedFor("")
		if !end.Ran {
			obs = &observation{cause: report.CauseRefusedUnderPressure, confidence: report.Likely, messageMissing: true}
		}
	case "TerminationByKubelet": // A node shutdown and a preemption by the kubelet have this reason too.
		obs = evictedFor("")
		obs.confidence = report.Likely
	case "NodeLost", "DeletionByTaintManager", "DeletionByPodGC":
		obs.cause = report.CauseNodeLost
		obs.confidence = report.Likely
	case "Shutdown":
		obs.cause = report.CauseNodeShutdown
	case "PreemptionByScheduler":
		obs.cause = report.CausePreempted
	case "EvictionByEvictionAPI":
		obs.cause = report.CauseEvictionAPI
	default:
		obs.cause = report.CauseRefused
		obs.reason = end.Reason
	}
	obs.fromPrometheus = true
	obs.when = moment{time: end.Time, notBefore: end.NotBefore}
	return obs.withEvidence(message.EvidenceStateMetrics(end.Reason), "")
}

// prometheusOOMKills returns the pod's OOM kills that Prometheus shows.
func (ix *index) prometheusOOMKills(record *podRecord) []*observation {
	var observations []*observation
	for _, end := range record.prometheusEnds {
		if end.Container == "" {
			continue
		}
		container := &snapshot.Container{StatusOnly: end.Limit == nil}
		container.Limits.Memory = ptr.Deref(end.Limit, 0)
		obs := ix.inferFromLimit(containerExit{record: &podRecord{pod: end.Pod}, container: container})
		if obs.cause == report.CauseNodeOOM {
			obs.confidence = report.Likely // The pod may have had a pod-level limit, which no metric shows.
		}
		if end.Limit == nil {
			obs.evidence = message.EvidenceOOMLimitUnknown()
		}
		obs.addEvidence(message.EvidenceFromStateMetrics())
		obs.resource = "memory"
		obs.container = end.Container
		obs.times = end.Kills
		obs.fromPrometheus = true
		obs.when = moment{time: end.Time, notBefore: end.NotBefore}
		observations = append(observations, obs)
	}
	return observations
}

// Evictions returns the number of evictions on a node, from Prometheus.
// That is the kubelet's own count, or the number of pods that ran and then showed Evicted, whichever is larger.
// It returns nil if Prometheus lacks the metrics that would show an eviction.
func Evictions(past *snapshot.TerminationHistory, node string) *int {
	counted, shown := 0, 0
	for _, eviction := range past.Evictions {
		if eviction.Node == node {
			counted++
		}
	}
	for _, end := range past.Terminations {
		if end.Pod.Node == node && end.Reason == "Evicted" && end.Ran {
			shown++
		}
	}
	// Both metrics appear only after the first eviction, so their absence can also mean zero.
	// A kubelet that evicts also reports pressure, so the count is zero if Prometheus has node conditions and they show no pressure.
	hadPressure := slices.ContainsFunc(past.Pressures, func(p snapshot.Pressure) bool { return p.Node == node })
	if counted+shown == 0 && !past.HasCounter && !past.HasReasons && (hadPressure || !past.HasConditions) {
		return nil
	}
	return new(max(counted, shown))
}
