package termination

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// What a store remembers of the pods that the API has forgotten.

const byStateMetrics = "kube-state-metrics"

// sameDeath is how far apart an event and a store's first sight of one death can be.
const sameDeath = 15 * time.Minute

// addEnds gives each end to its pod's record, and opens one where no pod and no event remains.
func (h *history) addEnds(ends []snapshot.PodEnd) {
	for i := range ends {
		end := &ends[i]
		record := h.recordOfEnd(end)
		if record == nil {
			record = h.addRecord(report.Ref(end.Pod.Ref()), end.Pod.UID)
		}
		record.remembered = end.Pod
		record.ends = append(record.ends, end)
	}
}

// recordOfEnd goes by the name and the time in a store that drops UIDs.
func (h *history) recordOfEnd(end *snapshot.PodEnd) *podRecord {
	if record := h.recordWithUID(end.Pod.UID); record != nil {
		return record
	}
	at := cmp.Or(end.Time, end.NotBefore)
	isNear := func(event *snapshot.Event) bool { return near(event.Time, at, sameDeath, sameDeath) }
	for _, record := range h.byName[report.Ref(end.Pod.Ref())] {
		switch {
		case end.Pod.UID != "" && record.uid != "":
		case record.pod != nil && record.pod.Created.Before(at) && (end.Container != "" || record.pod.Finished()),
			record.pod == nil && slices.ContainsFunc(record.events, isNear):
			return record
		}
	}
	return nil
}

// storedEnds returns what a store says ended a pod that is gone. The status of one that exists says it better.
func storedEnds(record *podRecord) []*clue {
	var clues []*clue
	for _, end := range record.ends {
		if end.Container == "" && record.pod == nil {
			clues = append(clues, storedEnd(end))
		}
	}
	return clues
}

func storedEnd(end *snapshot.PodEnd) *clue {
	c := &clue{confidence: report.Certain}
	switch end.Reason {
	case "Evicted":
		c = evictedFor("")
		if !end.Ran {
			c = &clue{cause: report.CauseRefusedUnderPressure, confidence: report.Likely, unworded: true}
		}
	case "TerminationByKubelet": // Or a shutdown, or the kubelet's preemption.
		c = evictedFor("")
		c.confidence = report.Likely
	case "NodeLost", "DeletionByTaintManager", "DeletionByPodGC":
		c.cause = report.CauseNodeLost
		c.confidence = report.Likely
	case "Shutdown":
		c.cause = report.CauseNodeShutdown
	case "PreemptionByScheduler":
		c.cause = report.CausePreempted
	case "EvictionByEvictionAPI":
		c.cause = report.CauseEvictionAPI
	default:
		c.cause = report.CauseRefused
		c.reason = end.Reason
	}
	c.fromStore = true
	c.when = moment{time: end.Time, notBefore: end.NotBefore}
	return c.citing(byStateMetrics+" showed it as "+end.Reason, "")
}

// storedKills returns the OOM kills that a store remembers.
func (h *history) storedKills(record *podRecord) []*clue {
	var clues []*clue
	for _, end := range record.ends {
		if end.Container == "" {
			continue
		}
		container := &snapshot.Container{StatusOnly: end.Limit == nil}
		container.Limits.Memory = ptr.Deref(end.Limit, 0)
		c := h.judgeByLimit(ending{record: &podRecord{pod: end.Pod}, container: container})
		if c.cause == report.CauseNodeOOM {
			c.confidence = report.Likely // No series has a pod-level limit.
		}
		if end.Limit == nil {
			c.evidence = "it was OOM-killed, and its limit is unknown"
		}
		c.evidence = "by " + byStateMetrics + ", " + c.evidence
		c.resource = "memory"
		c.container = end.Container
		c.times = end.Kills
		c.fromStore = true
		c.when = moment{time: end.Time, notBefore: end.NotBefore}
		clues = append(clues, c)
	}
	return clues
}

// Evictions counts those of a node: what its kubelet counted or, if that is more, the pods that ran and then read Evicted.
// It returns nil if the store could not have shown one.
func Evictions(recall *snapshot.TerminationHistory, node string) *int {
	counted, shown := 0, 0
	for _, eviction := range recall.Evictions {
		if eviction.Node == node {
			counted++
		}
	}
	for _, end := range recall.Ends {
		if end.Pod.Node == node && end.Reason == "Evicted" && end.Ran {
			shown++
		}
	}
	// A store may lack both series only because nothing has died. A kubelet that evicts reports pressure too.
	pressed := slices.ContainsFunc(recall.Pressures, func(p snapshot.Pressure) bool { return p.Node == node })
	if counted+shown == 0 && !recall.HasCounter && !recall.HasReasons && (pressed || !recall.HasConditions) {
		return nil
	}
	return new(max(counted, shown))
}
