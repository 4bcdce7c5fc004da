package termination

import (
	"cmp"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// history is a snapshot's pods and events, indexed.
type history struct {
	snap    *snapshot.Snapshot
	records []*podRecord
	byUID   map[types.UID]*podRecord
	byName  map[report.Ref][]*podRecord

	nodeEvents    map[string][]*snapshot.Event
	allNodeEvents []*snapshot.Event
	kills         []*oomKill
	looseText     []*snapshot.Event

	// These come from controllers' events, which outlast their pods.
	ownerEvents         map[snapshot.Subject][]*snapshot.Event
	allOwnerEvents      []*snapshot.Event
	createdBy           map[report.Ref]snapshot.Owner
	deletedByController map[report.Ref]time.Time
}

func newHistory(snap *snapshot.Snapshot) *history {
	h := &history{
		snap:                snap,
		byUID:               map[types.UID]*podRecord{},
		byName:              map[report.Ref][]*podRecord{},
		nodeEvents:          map[string][]*snapshot.Event{},
		ownerEvents:         map[snapshot.Subject][]*snapshot.Event{},
		createdBy:           map[report.Ref]snapshot.Owner{},
		deletedByController: map[report.Ref]time.Time{},
	}
	for _, pod := range snap.Pods {
		record := h.addRecord(report.Ref{Namespace: pod.Namespace, Name: pod.Name}, pod.UID)
		record.pod = pod
		h.byUID[pod.KubeletUID()] = record
	}
	if snap.History == nil {
		return h
	}
	var kernel []*snapshot.Event
	for i := range snap.History.Events {
		event := &snap.History.Events[i]
		if isFromKernel(event) {
			kernel = append(kernel, event)
		} else {
			h.addEvent(event)
		}
	}
	h.kills = readKills(kernel)
	h.assignKills()
	return h
}

// pasted reports whether the facts come from a text. That has no one moment, and leaves out what its author did not pick.
func (h *history) pasted() bool { return h.snap.Access.Pasted }

func (h *history) addRecord(ref report.Ref, uid types.UID) *podRecord {
	record := &podRecord{ref: ref, uid: uid}
	h.records = append(h.records, record)
	h.byName[ref] = append(h.byName[ref], record)
	h.byUID[uid] = record
	return record
}

func (h *history) addEvent(event *snapshot.Event) {
	switch {
	case event.Is(snapshot.LooseText):
		h.looseText = append(h.looseText, event)
	case event.Kind == "Node":
		h.nodeEvents[event.Name] = append(h.nodeEvents[event.Name], event)
		h.allNodeEvents = append(h.allNodeEvents, event)
	case event.Kind == "Pod":
		h.recordFor(event).add(event)
	default:
		h.addControllerEvent(event)
	}
}

// createdOrDeleted finds the pod's name in most controllers' wording, or in a StatefulSet's.
// The recorder puts its own words first once it has seen many alike.
var createdOrDeleted = regexp.MustCompile(`(?i)^(?:\(combined from similar events\): )?` +
	`(?:(?:created|deleted) pod: (\S+)|(?:create|delete) pod (\S+) in StatefulSet)`)

func (h *history) addControllerEvent(event *snapshot.Event) {
	match := createdOrDeleted.FindStringSubmatch(event.Message)
	if match == nil {
		owner := snapshot.Subject{Kind: event.Kind, Namespace: event.Namespace, Name: event.Name}
		h.ownerEvents[owner] = append(h.ownerEvents[owner], event)
		h.allOwnerEvents = append(h.allOwnerEvents, event)
		return
	}
	pod := report.Ref{Namespace: event.Namespace, Name: cmp.Or(match[1], match[2])}
	h.createdBy[pod] = snapshot.Owner{Kind: event.Kind, Name: event.Name}
	if event.Reason == "SuccessfulDelete" {
		h.deletedByController[pod] = event.Time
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
		record = h.adopt(ref, event)
	}
	if record == nil {
		record = h.addRecord(ref, event.UID)
	}
	return record
}

// adopt gives an event's UID to a pod whose first event came without one, as Karpenter's do before 1.1. It returns nil if there is none.
func (h *history) adopt(ref report.Ref, event *snapshot.Event) *podRecord {
	namesakes := h.byName[ref]
	if len(namesakes) == 0 || event.Reason == "Scheduled" {
		return nil
	}
	last := namesakes[len(namesakes)-1]
	if last.uid != "" || last.pod != nil {
		return nil
	}
	last.uid = event.UID
	h.byUID[event.UID] = last
	return last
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
		} else if at.IsZero() || record.pod.Created.Before(at) {
			return record
		}
	}
	return latestGone
}

// eventsOn returns the events of a node. In a pasted text, a node that is not named is taken for the only one that is.
func (h *history) eventsOn(node string) []*snapshot.Event {
	_, someUnnamed := h.nodeEvents[""]
	if h.pasted() && len(h.nodeEvents) == 1 && (node == "" || someUnnamed) {
		return h.allNodeEvents
	}
	return h.nodeEvents[node]
}
