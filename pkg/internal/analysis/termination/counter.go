package termination

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// countLag is how far from a death its kubelet's count may rise: it does once the pod has stopped, and is then scraped.
const countLag = 3 * time.Minute

// withCounts gives each eviction the signal under which its kubelet counted it, and adds those that only the count shows.
func (h *history) withCounts(verdicts []verdict) []verdict {
	recall := h.snap.TerminationHistory
	if recall == nil {
		return verdicts
	}
	waiting := map[string][]verdict{}
	for _, v := range verdicts {
		if v.clue.isByKubelet() && (!v.clue.when.time.IsZero() || v.clue.fromStore) {
			waiting[v.record.node()] = append(waiting[v.record.node()], v)
		}
	}
	for _, counted := range recall.Evictions {
		candidates := waiting[counted.Node]
		place := matchOf(counted, candidates, countLag+recall.Resolution)
		if place >= 0 {
			candidates[place].clue.count(counted)
			waiting[counted.Node] = slices.Delete(candidates, place, place+1)
		} else {
			verdicts = append(verdicts, unlisted(counted, verdicts))
		}
	}
	for _, uncounted := range waiting {
		for _, v := range uncounted {
			v.clue.learnPressure(v.record.node(), recall)
		}
	}
	return verdicts
}

// matchOf returns the place of the death that a count is of, or -1. A refusal is never counted, but a store
// takes a pod for refused that lived between two scrapes.
func matchOf(counted snapshot.Eviction, candidates []verdict, slack time.Duration) int {
	best, least := -1, time.Duration(0)
	for i, v := range candidates {
		distance := distanceFrom(counted, v.clue.when, slack)
		refused := v.clue.cause == report.CauseRefusedUnderPressure
		if distance > slack || refused && (!v.clue.fromStore || len(counted.Vanished) > 0) {
			continue
		}
		if !refused && !v.clue.sharesCause(countedFor(counted.Signal)) {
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

// distanceFrom is how far a death is from the time in which a count rose. One that fell in a gap is as far as may still match.
func distanceFrom(counted snapshot.Eviction, death moment, slack time.Duration) time.Duration {
	if death.time.IsZero() {
		return max(death.notBefore.Sub(counted.Time), slack)
	}
	earliest := cmp.Or(counted.NotBefore, counted.Time)
	return max(earliest.Sub(death.time), death.time.Sub(counted.Time), 0)
}

// countedFor is the clue in a count under a signal.
func countedFor(signal snapshot.Signal) *clue {
	resource := string(eviction.ResourceOf(signal))
	if resource == string(eviction.Disk) {
		resource = string(corev1.ResourceEphemeralStorage)
	}
	c := evictedFor(resource)
	if strings.HasSuffix(string(signal), ".limit") { // As in emptydirfs.limit.
		c.cause = report.CauseStorageLimit
	}
	c.signal = string(signal)
	return c
}

func (c *clue) count(counted snapshot.Eviction) {
	told := countedFor(counted.Signal)
	if c.fromStore || told.narrows(c) {
		c.cause = told.cause
		c.resource = told.resource
		c.confidence = report.Certain
		c.evidence += ", and its kubelet counted an eviction for " + told.signal
	}
	c.signal = told.signal
}

// learnPressure names the resource by the node's condition, where no count does.
func (c *clue) learnPressure(node string, recall *snapshot.TerminationHistory) {
	var on []corev1.NodeConditionType
	for _, pressure := range recall.Pressures {
		if pressure.Node == node && pressure.Near(c.when.time, time.Minute+recall.Resolution) {
			on = append(on, pressure.Condition)
		}
	}
	if len(on) != 1 || c.cause != report.CauseKubeletEviction {
		return
	}
	for _, resource := range []eviction.Resource{eviction.Memory, eviction.Disk, eviction.PIDs} {
		if resource.Condition() == on[0] {
			told := countedFor(resource.MainSignal())
			c.cause = told.cause
			c.resource = told.resource
			c.confidence = report.Likely
			c.evidence += ", while its node had " + string(on[0])
		}
	}
}

// unlisted makes a death of a count that no known death explains. It names the pod if only one was deleted then.
func unlisted(counted snapshot.Eviction, known []verdict) verdict {
	vanished := slices.DeleteFunc(slices.Clone(counted.Vanished), func(pod *snapshot.Pod) bool {
		return slices.ContainsFunc(known, func(v verdict) bool {
			sameName := v.record.ref == report.Ref(pod.Ref()) && v.clue.container == ""
			return sameName && v.clue.cause != report.CauseUnknown && near(v.clue.when.time, counted.Time, countLag, countLag)
		})
	})
	c := countedFor(counted.Signal)
	c.fromStore = true
	c.when = moment{time: counted.Time}
	if !counted.NotBefore.IsZero() {
		c.when = moment{notBefore: counted.NotBefore}
	}
	c.evidence = "the kubelet counted an eviction for " + c.signal
	record := &podRecord{seenOn: counted.Node}
	var names []string
	for _, pod := range vanished {
		names = append(names, pod.Key())
	}
	switch len(vanished) {
	case 0:
		c.evidence += ", and nothing shows of which pod"
	case 1:
		record.ref = report.Ref(vanished[0].Ref())
		record.remembered = vanished[0]
		c.confidence = report.Likely
		c.evidence += ", and this is the one pod that left the node then"
	default:
		c.evidence += ", of one of the pods that left the node then: " + units.Names(names)
	}
	return verdict{record: record, clue: c}
}
