package termination

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// longestDrain is how long a drain may last after a tool's event on the node.
	longestDrain = 30 * time.Minute
	// cordonLag allows for the kubelet, which can report a cordon up to 10s late.
	cordonLag = 15 * time.Second
)

// deletion returns when a deleted pod was told to stop. The result is false if nothing shows that the pod was deleted.
func (ix *index) deletion(record *podRecord) (moment, bool) {
	if record.pod != nil && !record.pod.Terminating() {
		return moment{}, false
	}
	stop := record.lastEvent((*snapshot.Event).StopsContainer)
	if stop != nil {
		return momentOf(stop), true
	}
	at, byController := ix.deletedByController[record.ref]
	return moment{time: at}, byController && record.pod != nil
}

// wasDeletedByController reports whether the pod's own controller deleted it at about that time.
func (ix *index) wasDeletedByController(record *podRecord, at time.Time) bool {
	deleted, found := ix.deletedByController[record.ref]
	return found && near(deleted, at, time.Minute, time.Minute)
}

// observeDeletion looks for the cause of a deletion that no status or event explains.
// The Eviction API records no event, so the only sign of a drain is a pod that was stopped on a cordoned node.
// A deletion with no known cause gives nil, unless the user named the pod in a cluster.
func (ix *index) observeDeletion(record *podRecord, stop moment, asked bool) *observation {
	obs := ix.whoDeleted(record, stop)
	if obs.cause == report.CauseUnknown && (!asked || ix.pasted()) {
		return nil
	}
	obs.when = stop
	return obs
}

func (ix *index) whoDeleted(record *podRecord, stop moment) *observation {
	if obs := ix.causeFromOwner(record, stop.time); obs != nil {
		return obs
	}
	if ix.wasDeletedByController(record, stop.time) {
		return unknownCause(message.EvidenceDeletedByController(), "")
	}
	// If the pod still existed and had been evicted, it would have the Eviction API's DisruptionTarget condition.
	if record.pod == nil {
		if obs := ix.drainedBy(record.node(), stop); obs != nil {
			return obs
		}
	}
	if ix.snap.Coverage(snapshot.ReadNodeEvents) != snapshot.Complete {
		return unknownCause(message.EvidenceDeletedNodeEventsUnread(), "")
	}
	return unknownCause(message.EvidenceDeletedByUnknown(), "")
}

// causeFromOwner returns the cause if the pod's owner, such as a Job, was stopped and deleted its pods. Otherwise it returns nil.
func (ix *index) causeFromOwner(record *podRecord, at time.Time) *observation {
	owner := ix.owner(record)
	subject := snapshot.Subject{Kind: owner.Kind, Namespace: record.ref.Namespace, Name: owner.Name}
	for _, event := range slices.Backward(ix.ownerEvents[subject]) {
		if !near(event.Time, at, 2*time.Minute, time.Minute) {
			continue
		}
		if obs := observeOwnerEvent(event); obs != nil {
			return obs
		}
	}
	return nil
}

// observeOwnerEvent returns the cause that an event of a pod's owner states, or nil.
func observeOwnerEvent(event *snapshot.Event) *observation {
	observations := readReasonAndMessage(event.Reason, event.Message)
	if len(observations) == 0 && event.Reason == "Stopped" && actorOf(event) == kueue {
		reason := event.Message
		if event.Pasted != nil {
			reason = "" // The message matches no known pattern, so it may include unrelated pasted text.
		}
		observations = []*observation{requestedBy(kueue, reason, report.Certain)}
	}
	if len(observations) == 0 {
		return nil
	}
	obs := observations[0]
	obs.when = momentOf(event)
	return obs.withEvidence(message.EvidenceOwnerEvent(event.Reason, event.Kind), event.Message)
}

// inferActor adds the probable actor and reason to an eviction through the Eviction API, from the events and taints of the pod's node.
func (ix *index) inferActor(evicted *observation, record *podRecord) {
	if evicted.actor != "" && evicted.reason != "" {
		return
	}
	obs := ix.drainedBy(record.node(), evicted.when)
	switch {
	case obs == nil:
	case evicted.actor == "":
		evicted.actor = obs.actor
		evicted.reason = obs.reason
		evicted.addEvidence(obs.evidence)
	case evicted.actor == obs.actor:
		evicted.reason = obs.reason
	}
}

// drainedBy finds out who was draining a node when a pod was stopped. It returns nil if nothing shows a drain.
func (ix *index) drainedBy(name string, stop moment) *observation {
	gaveUp := false
	for _, event := range slices.Backward(ix.eventsOn(name)) {
		after, known := stop.since(event)
		if known && (after < -cordonLag || after > longestDrain) {
			continue
		}
		gaveUp = gaveUp || event.Reason == "ScaleDownFailed" && after > cordonLag
		if obs := observeDrainEvent(event); obs != nil && (obs.actor != autoscaler || !gaveUp) {
			return obs.withEvidence(message.EvidenceNodeDrainedByTool(event.Reason, obs.actor), event.Message)
		}
	}
	if actor := taintedBy(ix.snap.Node(name), stop.time); actor != "" {
		return requestedBy(actor, "", report.Likely).withEvidence(message.EvidenceNodeTaintedByTool(actor), "")
	}
	if ix.cordonedAt(name, stop) {
		return requestedBy(drain, "", report.Likely).withEvidence(message.EvidenceNodeCordoned(), "")
	}
	return nil
}

// observeDrainEvent returns an observation if a node's event says that a tool is draining the node, and otherwise nil.
func observeDrainEvent(event *snapshot.Event) *observation {
	known := toolWhere(func(t *tool) bool { return slices.Contains(t.nodeReasons, event.Reason) })
	actor := actorOf(event)
	switch {
	case known != nil:
		return requestedBy(known.name, drainReason(event), report.Likely)
	case actor == "" || builtIn.MatchString(actor) || reportsNoRemoval(event):
		return nil
	case strings.Contains(strings.ToLower(event.Reason+event.Message), "drain"):
		return requestedBy(actor, event.Reason, report.Likely)
	}
	return nil
}

// drainReason returns the reason in a Karpenter message such as "Disrupting Node: Underutilized/Delete", or else the event's reason.
func drainReason(event *snapshot.Event) string {
	detail, found := strings.CutPrefix(event.Message, "Disrupting Node: ")
	if !found {
		return event.Reason
	}
	reason, _, _ := strings.Cut(compact(detail).firstWord().text, "/")
	return cmp.Or(reason, event.Reason)
}

// taintedBy returns the name of the tool whose taint was on the node at that time, or "".
func taintedBy(node *snapshot.Node, at time.Time) string {
	if node == nil {
		return ""
	}
	for _, taint := range node.Taints {
		if taint.TimeAdded != nil && taint.TimeAdded.After(at) && !at.IsZero() {
			continue
		}
		matchesKey := func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) }
		if known := toolWhere(func(t *tool) bool { return slices.ContainsFunc(t.taints, matchesKey) }); known != nil {
			return known.name
		}
	}
	return ""
}

// cordonedAt reports whether the node was cordoned at that moment.
func (ix *index) cordonedAt(name string, stop moment) bool {
	var cordoned, hasCordonEvents bool
	for _, event := range ix.eventsOn(name) {
		after, known := stop.since(event)
		switch {
		case event.Reason == "NodeNotSchedulable":
			hasCordonEvents = true
			cordoned = cordoned || !known || after >= -cordonLag
		case event.Reason == "NodeSchedulable" && known && after > 0:
			hasCordonEvents = true
			cordoned = false
		}
	}
	if hasCordonEvents {
		return cordoned
	}
	node := ix.snap.Node(name)
	return node != nil && node.Unschedulable
}
