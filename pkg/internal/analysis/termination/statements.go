package termination

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// statements returns what was said of the whole pod by whatever ended it, the most telling first.
func (h *history) statements(record *podRecord) []*clue {
	clues := slices.Concat(statusClues(record.pod), conditionClues(record))
	takenBack := sets.New[string]()
	for _, event := range slices.Backward(record.events) {
		switch {
		case event.Reason == "ScaleDownFailed": // The autoscaler speaks before it evicts.
			takenBack.Insert("ScaleDown")
		case event.CancelsDeletion():
			takenBack.Insert(event.Reason)
		case !takenBack.Has(event.Reason):
			clues = append(clues, eventClues(event)...)
		}
	}
	clues = append(clues, storedEnds(record)...)
	return slices.DeleteFunc(clues, func(c *clue) bool { return c.cause == report.CauseProbeFailed || h.isIdleTalk(c, record) })
}

// isIdleTalk recognises the words of a tool that we do not know, where the pod was not stopped soon after them.
func (h *history) isIdleTalk(c *clue, record *podRecord) bool {
	if c.actor == "" || toolNamed(c.actor) != nil {
		return false
	}
	stop, deleted := h.deletion(record)
	if deleted {
		return !near(stop.time, c.when.time, 2*time.Minute, time.Minute) || h.wasDeletedByController(record, stop.time)
	}
	stopping := record.pod == nil || record.pod.Terminating()
	return !stopping || c.confidence != report.Certain
}

func statusClues(pod *snapshot.Pod) []*clue {
	if pod == nil || pod.Reason == "" && pod.Message == "" {
		return nil
	}
	clues := readStatement(pod.Reason, pod.Message)
	if len(clues) == 0 && pod.Reason == "Evicted" {
		return []*clue{evictedFor("").citing("the pod's status, which names no resource", pod.Message)}
	}
	for _, c := range clues {
		c.citing("the pod's status", pod.Message)
	}
	return clues
}

func conditionClues(record *podRecord) []*clue {
	var clues []*clue
	for _, kind := range []corev1.PodConditionType{corev1.DisruptionTarget, snapshot.TerminationTarget} {
		condition := record.condition(kind)
		if condition.Status != corev1.ConditionTrue {
			continue
		}
		found := readText(condition.Message, wordings)
		if len(found) == 0 && kind == snapshot.TerminationTarget {
			found = []*clue{requestedBy(kueue, condition.Reason, report.Certain)}
		}
		for _, c := range found {
			c.when.time = condition.Since
			clues = append(clues, c.citing("the pod's "+string(kind)+" condition", condition.Message))
		}
	}
	return clues
}

// eventClues reads an event about a pod.
func eventClues(event *snapshot.Event) []*clue {
	if isRoutine(event) {
		return nil
	}
	clues := readStatement(event.Reason, event.Message)
	if c := toolClue(event, clues); c != nil {
		clues = []*clue{c}
	}
	if len(clues) == 0 && event.Reason == "Evicted" {
		clues = []*clue{unworded(event)}
	}
	for _, c := range clues {
		c.fromEvent = true
		c.when = momentOf(event)
		c.citing(cmp.Or(c.evidence, sourceOf(event, c)), event.Message)
		if c.cause == report.CausePreempted {
			c.preemptor = cmp.Or(event.Related, c.preemptor)
		}
		if event.Pasted != nil {
			c.rank = event.Pasted.Rank
			c.signal = cmp.Or(event.Pasted.Signal, c.signal)
		}
	}
	return clues
}

// isRoutine recognises the events that tell of no death, whatever words are in them.
func isRoutine(event *snapshot.Event) bool {
	switch event.Reason {
	case "Scheduled", "Unhealthy", "NodeNotReady":
		return true
	case "Killing":
		return event.Source == "" || event.FromKubelet()
	}
	return isSetback(event)
}

// unworded is the clue in an Evicted event whose message is none that we know.
func unworded(event *snapshot.Event) *clue {
	switch {
	case event.Is(snapshot.KubeletLog):
		return evictedFor(event.Pasted.Resource)
	case event.FromKubelet():
		return evictedFor("").citing("the kubelet's Evicted event, in words that this release does not know", "")
	}
	return unexplained("an event says that it was evicted, but not by whom")
}

// evictedFor is the clue that the kubelet evicted a pod for a resource, which may be unknown.
func evictedFor(resource string) *clue {
	c := &clue{cause: report.CauseDiskPressure, confidence: report.Certain, resource: resource, unworded: true}
	switch resource {
	case "":
		c.cause = report.CauseKubeletEviction
	case "memory":
		c.cause = report.CauseMemoryPressure
	case "pids":
		c.cause = report.CausePIDPressure
		c.signal = "pid.available"
	}
	return c
}

func unexplained(evidence string) *clue {
	return &clue{cause: report.CauseUnknown, confidence: report.Unsure, evidence: evidence}
}

// sourceOf names an event as evidence.
func sourceOf(event *snapshot.Event, c *clue) string {
	switch {
	case event.Is(snapshot.KubeletLog) && c.cause == report.CauseKubeletEviction:
		return "the kubelet's log; the resource is not in these lines"
	case event.Is(snapshot.KubeletLog):
		return "the kubelet's log"
	case c.actor != "":
		return "the " + event.Reason + " event of " + c.actor
	}
	return "the pod's " + event.Reason + " event"
}
