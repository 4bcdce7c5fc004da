package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// History is what the cluster's events still remember.
type History struct {
	// Since is the time of the oldest event of any reason. It is zero when there were none.
	Since  time.Time `json:"since,omitzero"`
	Events []Event   `json:"events,omitempty"`
}

// Event is an event that can bear on a pod's death.
type Event struct {
	Time   time.Time `json:"time"`
	Reason string    `json:"reason,omitempty"`
	// Kind, Namespace, Name and UID are those of the object that the event is about.
	Kind      string    `json:"kind,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name,omitempty"`
	UID       types.UID `json:"uid,omitempty"`
	// Node is the kubelet that reported it.
	Node    string `json:"node,omitempty"`
	Message string `json:"message,omitempty"`
	// Related is the namespace/name of a preemptor.
	Related string `json:"related,omitempty"`
}

// NewEvent trims an event. Of one that has no bearing it keeps only the time; a probe's output, for one, can hold anything.
func NewEvent(from *corev1.Event) Event {
	last := cmp.Or(from.LastTimestamp.Time, from.EventTime.Time, from.CreationTimestamp.Time)
	if from.Series != nil {
		last = cmp.Or(from.Series.LastObservedTime.Time, last)
	}
	event := Event{Time: last.UTC().Truncate(time.Second)}
	if !strings.HasPrefix(from.Reason, "OutOf") && !slices.Contains([]string{
		"Evicted", "Preempted", "Preempting", "TaintManagerEviction", "NodeShutdown", "Killing", "Scheduled", "SuccessfulCreate",
		"SystemOOM", "NodeNotReady", "NodeNotSchedulable", "NodeSchedulable", "SuccessfulDelete",
	}, from.Reason) {
		return event
	}
	about := &from.InvolvedObject
	event.Reason, event.Message, event.Node = from.Reason, from.Message, from.Source.Host
	event.Kind, event.Namespace, event.Name, event.UID = about.Kind, about.Namespace, about.Name, about.UID
	if from.Related != nil && from.Related.Name != "" {
		event.Related = from.Related.Namespace + "/" + from.Related.Name
	}
	return event
}

// NewHistory keeps the events that have a bearing, oldest first.
func NewHistory(events []Event) *History {
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	history := &History{}
	for _, event := range events {
		history.Since = cmp.Or(history.Since, event.Time)
		if event.Reason != "" {
			history.Events = append(history.Events, event)
		}
	}
	return history
}
