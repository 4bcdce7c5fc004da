package postmortem

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// history is a snapshot's pods and events, indexed.
type history struct {
	snap       *snapshot.Snapshot
	records    []*podRecord
	byUID      map[types.UID]*podRecord
	byName     map[report.Ref][]*podRecord
	nodeEvents map[string][]*snapshot.Event
	// These two come from controllers' events, which outlast their pods.
	createdBy           map[report.Ref]snapshot.Owner
	deletedByController map[report.Ref]time.Time
}

func newHistory(snap *snapshot.Snapshot) *history {
	h := &history{
		snap:                snap,
		byUID:               map[types.UID]*podRecord{},
		byName:              map[report.Ref][]*podRecord{},
		nodeEvents:          map[string][]*snapshot.Event{},
		createdBy:           map[report.Ref]snapshot.Owner{},
		deletedByController: map[report.Ref]time.Time{},
	}
	for _, pod := range snap.Pods {
		record := h.addRecord(report.Ref{Namespace: pod.Namespace, Name: pod.Name}, pod.UID)
		record.pod = pod
		h.byUID[pod.KubeletUID()] = record
	}
	if snap.History != nil {
		for i := range snap.History.Events {
			h.addEvent(&snap.History.Events[i])
		}
	}
	return h
}

func (h *history) addRecord(ref report.Ref, uid types.UID) *podRecord {
	record := &podRecord{ref: ref}
	h.records = append(h.records, record)
	h.byName[ref] = append(h.byName[ref], record)
	h.byUID[uid] = record
	return record
}

func (h *history) addEvent(event *snapshot.Event) {
	switch event.Kind {
	case "Node":
		h.nodeEvents[event.Name] = append(h.nodeEvents[event.Name], event)
	case "Pod":
		record := h.recordFor(event)
		record.events = append(record.events, event)
	default:
		h.addControllerEvent(event)
	}
}

// createdOrDeleted finds the pod's name in most controllers' wording, or in a StatefulSet's.
var createdOrDeleted = regexp.MustCompile(`(?i)^(?:created|deleted) pod: (\S+)|^(?:create|delete) pod (\S+) in StatefulSet`)

func (h *history) addControllerEvent(event *snapshot.Event) {
	match := createdOrDeleted.FindStringSubmatch(event.Message)
	if match == nil {
		return
	}
	pod := report.Ref{Namespace: event.Namespace, Name: cmp.Or(match[1], match[2])}
	if event.Reason == "SuccessfulDelete" {
		h.deletedByController[pod] = event.Time
	} else {
		h.createdBy[pod] = snapshot.Owner{Kind: event.Kind, Name: event.Name}
	}
}

// recordFor finds whom an event is about, and opens a record if the pod is new to us.
func (h *history) recordFor(event *snapshot.Event) *podRecord {
	ref := report.Ref{Namespace: event.Namespace, Name: event.Name}
	record := h.recordWithUID(event.UID)
	if event.UID == "" { // As in the taint controller's events.
		record = h.recordAt(ref, event.Time)
	}
	if record == nil {
		record = h.addRecord(ref, event.UID)
	}
	return record
}

func (h *history) recordWithUID(uid types.UID) *podRecord {
	if uid == "" {
		return nil
	}
	return h.byUID[uid]
}

// recordAt returns the pod of that name that existed at the time, or else the latest that is gone, or nil.
func (h *history) recordAt(ref report.Ref, at time.Time) *podRecord {
	var latestGone *podRecord
	for _, record := range h.byName[ref] {
		if record.pod == nil {
			latestGone = record
		} else if record.pod.Created.Before(at) {
			return record
		}
	}
	return latestGone
}

// cordonedAt reports whether the node was cordoned at that time. The kubelet reports a cordon up to 10s late.
func (h *history) cordonedAt(name string, at time.Time) bool {
	const lag = 15 * time.Second
	var cordoned, eventsTell bool
	for _, event := range h.nodeEvents[name] {
		switch {
		case event.Reason == "NodeNotSchedulable":
			eventsTell = true
			if !event.Time.After(at.Add(lag)) {
				cordoned = true
			}
		case event.Reason == "NodeSchedulable" && event.Time.Before(at):
			eventsTell = true
			cordoned = false
		}
	}
	if eventsTell {
		return cordoned
	}
	node := h.snap.Node(name)
	return node != nil && node.Unschedulable
}

func (h *history) systemOOMNear(node string, at time.Time) bool {
	return slices.ContainsFunc(h.nodeEvents[node], func(event *snapshot.Event) bool {
		return event.Reason == "SystemOOM" && event.Time.Sub(at).Abs() <= 30*time.Second
	})
}

// within reports whether two times are less than gap apart.
func within(gap time.Duration, a, b time.Time) bool { return a.Sub(b).Abs() < gap }
