package postmortem

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podVerdict finds what ended the whole pod, or returns nil. A condition or an event alone shows
// only an intent, so a pod that still exists counts only once it has finished or been deleted.
func (h *history) podVerdict(record *podRecord, asked bool) *verdict {
	pod := record.pod
	if pod != nil && !pod.Finished() && !pod.Terminating() {
		return nil
	}
	if v := statedVerdict(record); v != nil {
		v.death.Time = disruptionTime(record)
		h.refine(v, record)
		return v
	}
	if stop := record.deletionEvent(); stop != nil {
		return h.deletionVerdict(record, stop, asked)
	}
	if asked && pod != nil && pod.Phase == corev1.PodFailed && pod.Reason != "" {
		return failureVerdict(pod)
	}
	return nil
}

// statedVerdict goes by the words of whatever ended the pod, or returns nil if it left none.
func statedVerdict(record *podRecord) *verdict {
	pod := record.pod
	if pod != nil && pod.Reason != "" {
		if v := parseMessage(pod.Message + " " + pod.Reason); v != nil {
			return v.citing("the pod's status", pod.Message)
		}
	}
	condition := record.disruptionTarget()
	if v := parseMessage(condition.Message); v != nil {
		return v.citing("the pod's DisruptionTarget condition", condition.Message)
	}
	if event := record.lastEvent(isDisruption); event != nil {
		if v := parseMessage(event.Message); v != nil {
			return v.citing("the pod's "+event.Reason+" event", event.Message)
		}
	}
	if pod != nil && pod.Phase == corev1.PodFailed && pod.Reason == "Evicted" {
		return newVerdict().citing("the kubelet evicted it, in words that this release does not know", pod.Message)
	}
	return nil
}

// disruptionTime dates a stated verdict by the best source that there is.
func disruptionTime(record *podRecord) time.Time {
	if event := record.lastEvent(isDisruption); event != nil {
		return event.Time
	}
	condition := record.disruptionTarget()
	if !condition.Since.IsZero() {
		return condition.Since
	}
	return lastExit(record.pod)
}

// isDisruption reports whether an event says that something set out to end the pod.
func isDisruption(event *snapshot.Event) bool {
	switch event.Reason {
	case "Evicted", "Preempted", "Preempting", "TaintManagerEviction", "NodeShutdown":
		return true
	}
	return strings.HasPrefix(event.Reason, "OutOf")
}

// deletionVerdict looks at a pod that was deleted with no word of why. The Eviction API leaves no
// event, so all that remains of a drain is a pod that was stopped on a cordoned node.
func (h *history) deletionVerdict(record *podRecord, stop *snapshot.Event, asked bool) *verdict {
	byController := within(time.Minute, h.deletedByController[record.ref], stop.Time)
	drained := record.pod == nil && !byController && h.cordonedAt(record.node(), stop.Time)
	if !drained && !asked {
		return nil
	}
	v := newVerdict()
	v.death.Time = stop.Time
	switch {
	case drained:
		v.setCause(report.CauseEvictionAPI, report.Likely)
		v.death.Evidence = "it was stopped while its node was cordoned, as in a drain"
	case byController:
		v.death.Evidence = "its own controller deleted it, as in a rollout or a scale-down"
	default:
		v.death.Evidence = "it was deleted, and no event says by whom; only the audit log does"
	}
	return v
}

// failureVerdict passes on a reason that we do not know.
func failureVerdict(pod *snapshot.Pod) *verdict {
	v := newVerdict()
	v.death.Evidence = "its status gives the reason " + pod.Reason
	v.death.Message = pod.Message
	v.death.Time = lastExit(pod)
	return v
}

func lastExit(pod *snapshot.Pod) time.Time {
	last := cmp.Or(pod.Started, pod.Created)
	for i := range pod.Containers {
		for _, exit := range pod.Containers[i].Exits {
			if exit.Time.After(last) {
				last = exit.Time
			}
		}
	}
	return last
}

// refine adds what the rest of the snapshot knows about a stated cause.
func (h *history) refine(v *verdict, record *podRecord) {
	switch v.death.Cause {
	case report.CausePreempted:
		h.namePreemptor(v, record)
	case report.CauseNodeLost:
		h.confirmNodeLoss(v, record)
	case report.CauseMemoryPressure, report.CauseDiskPressure:
		h.usePodRequest(v, record.pod)
	}
}

func (h *history) namePreemptor(v *verdict, record *podRecord) {
	if event := record.lastEvent(withReason("Preempted")); event != nil {
		v.readMessage(event.Message)
		v.death.Preemptor = cmp.Or(event.Related, v.death.Preemptor)
	}
	if preemptor := h.recordWithUID(types.UID(v.death.Preemptor)); preemptor != nil {
		v.death.Preemptor = preemptor.ref.String()
	}
}

// confirmNodeLoss tells a lost node from a NoExecute taint that someone put on a healthy one.
func (h *history) confirmNodeLoss(v *verdict, record *podRecord) {
	node := h.snap.Node(record.node())
	isDown := node != nil && !node.Ready()
	wasDown := record.lastEvent(withReason("NodeNotReady")) != nil
	if isDown || wasDown {
		v.death.Confidence = report.Certain
	}
	if v.death.Confidence != report.Certain {
		v.death.Evidence += "; nothing shows that the node was down, so someone may have tainted it"
	}
}

// usePodRequest replaces the blamed containers' requests with the one that the kubelet ranked by.
func (h *history) usePodRequest(v *verdict, pod *snapshot.Pod) {
	if pod == nil || !v.inBytes() || v.podLevel {
		return
	}
	name := corev1.ResourceName(v.death.Resource)
	node := cmp.Or(h.snap.Node(pod.Node), &snapshot.Node{})
	rules := eviction.RulesFor(node, h.snap.ServerVersion)
	request := eviction.PodRequest(pod, name, rules)
	v.death.RequestBytes = &request.Total

	if v.death.UsageBytes == nil {
		return
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if container.Role != snapshot.Init && !slices.Contains(v.blamed, container.Name) {
			v.death.UsageIsPartial = true
			v.unblamedRequests += container.Requests.Get(name)
		}
	}
}
