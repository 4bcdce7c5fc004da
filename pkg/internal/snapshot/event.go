package snapshot

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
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
	// Time is that of the last repeat, and Count their number.
	Time   time.Time `json:"time"`
	Count  int32     `json:"count,omitzero"`
	Reason string    `json:"reason,omitempty"`
	// Kind, Namespace, Name and UID are those of the object that the event is about.
	Kind      string    `json:"kind,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name,omitempty"`
	UID       types.UID `json:"uid,omitempty"`
	Container string    `json:"container,omitempty"`
	// Source is the component that reported it, and Node the one that it ran on.
	Source  string `json:"source,omitempty"`
	Node    string `json:"node,omitempty"`
	Message string `json:"message,omitempty"`
	// Related is the namespace/name of a preemptor.
	Related string `json:"related,omitempty"`
	// Pasted is set only on what was read from a text, which is never saved.
	Pasted *Pasted `json:"-"`
}

// Pasted is what a line of pasted text has that an Event object has not.
type Pasted struct {
	Form Form
	// Stamp is the time as the text gives it: an age, or a time with no year or zone.
	Stamp string
	// Age is that age, and Clock that time read as UTC, in the year 0 if it gives none. Each is zero if unknown.
	Age   time.Duration
	Clock time.Time
	// Resource, Signal and Rank are what the kubelet logged in the round that ended in an eviction.
	Resource string
	Signal   string
	Rank     int
}

// Form says what kind of line a pasted event was.
type Form int

// The forms of a pasted event.
const (
	EventRow Form = iota
	KubeletLog
	KernelLog
	// LooseText is whatever had no known form. It may hold any number of messages.
	LooseText
)

// Is reports whether the event was pasted in that form.
func (e *Event) Is(form Form) bool { return e.Pasted != nil && e.Pasted.Form == form }

var containerPath = regexp.MustCompile(`^spec\.\w+\{(.+)\}$`)

// NewEvent trims an event. Of one that has no bearing it keeps only the time.
func NewEvent(from *corev1.Event) Event {
	event := Event{Time: lastSeen(from)}
	message, bears := bearing(from)
	if !bears {
		return event
	}
	about := &from.InvolvedObject
	event.Reason = from.Reason
	event.Message = message
	event.Count = from.Count
	event.Kind = about.Kind
	event.Namespace = about.Namespace
	event.Name = about.Name
	event.UID = about.UID
	event.Source = cmp.Or(from.Source.Component, from.ReportingController)
	event.Node = from.Source.Host
	if from.Series != nil {
		event.Count = from.Series.Count
	}
	if match := containerPath.FindStringSubmatch(about.FieldPath); match != nil {
		event.Container = match[1]
	}
	if from.Related != nil && from.Related.Name != "" {
		event.Related = from.Related.Namespace + "/" + from.Related.Name
	}
	return event
}

func lastSeen(event *corev1.Event) time.Time {
	last := cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
	if event.Series != nil {
		last = cmp.Or(event.Series.LastObservedTime.Time, last)
	}
	return last.UTC().Truncate(time.Second)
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

// FromKubelet reports whether a kubelet wrote the event. Older snapshots hold no source, and name only a kubelet's node.
func (e *Event) FromKubelet() bool {
	return strings.HasPrefix(e.Source, "kubelet") || e.Source == "" && e.Node != ""
}

// StopsContainer reports whether it is the event with which a kubelet stops the containers of a pod that is to end.
func (e *Event) StopsContainer() bool {
	return e.Reason == "Killing" && strings.HasPrefix(e.Message, "Stopping container")
}

// CancelsDeletion reports whether a taint controller spares a pod, which it does under the same reason as it dooms one.
func (e *Event) CancelsDeletion() bool { return strings.HasPrefix(e.Message, "Cancelling deletion") }

// standInPrefix starts no real UID.
const standInPrefix = "pasted-"

// StandInUID tells apart the pods of a text that gives no UIDs.
func StandInUID(number int) types.UID { return types.UID(standInPrefix + strconv.Itoa(number)) }

// IsStandIn reports whether a UID was made by StandInUID.
func IsStandIn(uid types.UID) bool { return strings.HasPrefix(string(uid), standInPrefix) }
