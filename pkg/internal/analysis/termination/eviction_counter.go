package termination

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// countLag is how long after an eviction the kubelet's eviction counter may rise in Prometheus.
// The kubelet counts an eviction when the pod has stopped or the wait for that has timed out. Prometheus sees the counter at the next scrape.
const countLag = 3 * time.Minute

// withEvictionCounts uses the kubelets' eviction counters in Prometheus.
// It adds the signal to each known eviction, and adds the evictions that only a counter shows.
func (ix *index) withEvictionCounts(conclusions []conclusion) []conclusion {
	past := ix.snap.TerminationHistory
	if past == nil {
		return conclusions
	}
	waiting := map[string][]conclusion{}
	for _, c := range conclusions {
		if c.observation.isByKubelet() && (!c.observation.when.time.IsZero() || c.observation.fromPrometheus) {
			waiting[c.record.node()] = append(waiting[c.record.node()], c)
		}
	}
	// Slow evictions are matched last, so that they cannot take the count of an eviction that is close to it in time.
	unmatched := applyCounts(past.Evictions, waiting, func(counted snapshot.Eviction, candidates []conclusion) int {
		return indexOfCounted(counted, candidates, countLag+past.Resolution)
	})
	unmatched = applyCounts(unmatched, waiting, func(counted snapshot.Eviction, candidates []conclusion) int {
		return indexOfSlowEviction(counted, candidates, past)
	})
	for _, counted := range unmatched {
		conclusions = append(conclusions, conclusionFromCount(counted, conclusions))
	}
	for _, uncounted := range waiting {
		for _, c := range uncounted {
			c.observation.inferResourceFromCondition(c.record.node(), past)
		}
	}
	return conclusions
}

// applyCounts gives each count to the candidate on its node that pick chooses, and removes that candidate from waiting.
// It returns the counts for which pick returned -1.
func applyCounts(counts []snapshot.Eviction, waiting map[string][]conclusion, pick func(snapshot.Eviction, []conclusion) int) (unmatched []snapshot.Eviction) {
	for _, counted := range counts {
		candidates := waiting[counted.Node]
		i := pick(counted, candidates)
		if i < 0 {
			unmatched = append(unmatched, counted)
			continue
		}
		candidates[i].observation.applyCount(counted)
		waiting[counted.Node] = slices.Delete(candidates, i, i+1)
	}
	return unmatched
}

// indexOfSlowEviction returns the index of a candidate that may have been stopping when the counter rose, or -1.
// A long grace period puts the count minutes after the decision, and a starved kubelet puts the end minutes after the count.
func indexOfSlowEviction(counted snapshot.Eviction, candidates []conclusion, past *snapshot.TerminationHistory) int {
	return slices.IndexFunc(candidates, func(c conclusion) bool {
		obs := c.observation
		if !obs.isEviction() || obs.when.time.IsZero() || !obs.mayShareCause(observeSignal(counted.Signal)) {
			return false
		}
		if pod := c.record.pod; pod != nil && pod.Created.After(counted.Time) {
			return false
		}
		if !obs.decided.IsZero() {
			return near(counted.Time, obs.decided, slowestEviction, 0) && near(counted.Time, obs.ended, countLag+past.Resolution, slowestEviction)
		}
		// The count of a pod that has just ended may not have been scraped yet, so a deleted pod explains this count better.
		if len(counted.DeletedPods) > 0 && past.To.Sub(obs.when.time) < countLag {
			return false
		}
		return near(counted.Time, obs.when.time, 0, slowestEviction)
	})
}

// indexOfCounted returns the index of the candidate that an increase of the counter belongs to, or -1. The kubelet never counts a rejected pod.
// But in Prometheus, a pod that ran only between two scrapes looks rejected, so such a pod can match.
func indexOfCounted(counted snapshot.Eviction, candidates []conclusion, slack time.Duration) int {
	best, least := -1, time.Duration(0)
	for i, c := range candidates {
		distance := distanceFrom(counted, c.observation.when, slack)
		refused := c.observation.cause == report.CauseRefusedUnderPressure
		if distance > slack || refused && (!c.observation.fromPrometheus || len(counted.DeletedPods) > 0) {
			continue
		}
		if !refused && !c.observation.mayShareCause(observeSignal(counted.Signal)) {
			continue
		}
		if refused {
			distance += slack
		}
		if best < 0 || distance < least {
			best, least = i, distance
		}
	}
	return best
}

// distanceFrom returns the time between a termination and the interval in which the counter rose.
// A termination during a gap in the samples has no exact time. It gets a distance of at least slack, so that any exact match is preferred.
func distanceFrom(counted snapshot.Eviction, at moment, slack time.Duration) time.Duration {
	if at.time.IsZero() {
		return max(at.notBefore.Sub(counted.Time), slack)
	}
	earliest := cmp.Or(counted.NotBefore, counted.Time)
	return max(earliest.Sub(at.time), at.time.Sub(counted.Time), 0)
}

// observeSignal returns the observation that the kubelet evicted a pod for this signal.
func observeSignal(signal snapshot.Signal) *observation {
	resource := string(eviction.ResourceOf(signal))
	if resource == string(eviction.Disk) {
		resource = string(corev1.ResourceEphemeralStorage)
	}
	obs := evictedFor(resource)
	if strings.HasSuffix(string(signal), ".limit") { // As in emptydirfs.limit.
		obs.cause = report.CauseStorageLimit
	}
	obs.signal = string(signal)
	return obs
}

func (obs *observation) applyCount(counted snapshot.Eviction) {
	fromCounter := observeSignal(counted.Signal)
	if obs.fromPrometheus || fromCounter.isMoreSpecificThan(obs) {
		obs.cause = fromCounter.cause
		obs.resource = fromCounter.resource
		obs.confidence = report.Certain
		obs.addEvidence(message.EvidenceEvictionCounter(fromCounter.signal))
	}
	obs.signal = fromCounter.signal
	if counted.NotBefore.IsZero() {
		obs.counted = counted.Time
	}
}

// inferResourceFromCondition takes the resource from the node's pressure condition, for an eviction that no counter shows.
// It does nothing unless exactly one condition was true at the time.
func (obs *observation) inferResourceFromCondition(node string, past *snapshot.TerminationHistory) {
	var on []corev1.NodeConditionType
	for _, pressure := range past.Pressures {
		if pressure.Node == node && pressure.Near(obs.when.time, time.Minute+past.Resolution) {
			on = append(on, pressure.Condition)
		}
	}
	if len(on) != 1 || obs.cause != report.CauseKubeletEviction {
		return
	}
	for _, resource := range []eviction.Resource{eviction.Memory, eviction.Disk, eviction.PIDs} {
		if resource.Condition() == on[0] {
			fromCounter := observeSignal(resource.MainSignal())
			obs.cause = fromCounter.cause
			obs.resource = fromCounter.resource
			obs.confidence = report.Likely
			obs.addEvidence(message.EvidenceNodeCondition(string(on[0])))
		}
	}
}

// conclusionFromCount returns an eviction for an increase of the counter that no known termination explains.
// It names the pod only if exactly one pod was deleted from the node at that time.
func conclusionFromCount(counted snapshot.Eviction, known []conclusion) conclusion {
	vanished := slices.DeleteFunc(slices.Clone(counted.DeletedPods), func(pod *snapshot.Pod) bool {
		return slices.ContainsFunc(known, func(c conclusion) bool {
			isSamePod := c.record.ref == report.Ref(pod.Ref()) && c.observation.container == ""
			return isSamePod && c.observation.cause != report.CauseUnknown && near(c.observation.when.time, counted.Time, countLag, countLag)
		})
	})
	obs := observeSignal(counted.Signal)
	obs.fromPrometheus = true
	obs.when = moment{time: counted.Time}
	if !counted.NotBefore.IsZero() {
		obs.when = moment{notBefore: counted.NotBefore}
	}
	obs.evidence = message.EvidenceEvictionCounter(obs.signal)
	record := &podRecord{seenOn: counted.Node}
	var podNames []string
	for _, pod := range vanished {
		podNames = append(podNames, pod.Key())
	}
	switch len(vanished) {
	case 0:
		obs.addEvidence(message.EvidenceNoPodLeft())
	case 1:
		record.ref = report.Ref(vanished[0].Ref())
		record.prometheusPod = vanished[0]
		obs.confidence = report.Likely
		obs.addEvidence(message.EvidenceOnePodLeft())
	default:
		obs.addEvidence(message.EvidenceSeveralPodsLeft(podNames))
	}
	return conclusion{record: record, observation: obs}
}
