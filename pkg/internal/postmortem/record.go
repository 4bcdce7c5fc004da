package postmortem

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podRecord is all that is known of one pod. A StatefulSet reuses names, so one name can have several records.
type podRecord struct {
	ref report.Ref
	// pod is nil when only events remain.
	pod    *snapshot.Pod
	events []*snapshot.Event
}

// lastEvent returns the latest event that matches, or nil.
func (r *podRecord) lastEvent(matches func(*snapshot.Event) bool) *snapshot.Event {
	for _, event := range slices.Backward(r.events) {
		// The taint controller gives the same reason when it spares a pod.
		spared := strings.HasPrefix(event.Message, "Cancelling deletion")
		if matches(event) && !spared {
			return event
		}
	}
	return nil
}

func withReason(reason string) func(*snapshot.Event) bool {
	return func(event *snapshot.Event) bool { return event.Reason == reason }
}

// deletionEvent returns the event with which the kubelet stopped a deleted pod, or nil.
func (r *podRecord) deletionEvent() *snapshot.Event {
	if r.pod != nil && !r.pod.Terminating() {
		return nil
	}
	event := r.lastEvent(withReason("Killing"))
	if event == nil || !strings.HasPrefix(event.Message, "Stopping container") {
		return nil
	}
	return event
}

// disruptionTarget returns the pod's condition of that type if it holds, or else an empty one.
func (r *podRecord) disruptionTarget() snapshot.Condition {
	if r.pod == nil {
		return snapshot.Condition{}
	}
	condition := r.pod.Condition(corev1.DisruptionTarget)
	if condition.Status != corev1.ConditionTrue {
		return snapshot.Condition{}
	}
	return condition
}

// node returns where the pod ran, or "".
func (r *podRecord) node() string {
	if r.pod != nil {
		return r.pod.Node
	}
	node := ""
	for _, event := range r.events {
		_, assigned, namesNode := strings.Cut(event.Message, " to ")
		if event.Reason == "Scheduled" && namesNode {
			node = assigned
		}
		node = cmp.Or(event.Node, node)
	}
	return node
}
