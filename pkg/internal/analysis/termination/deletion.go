package termination

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// longestDrain is how long after a tool's word on a node its pods may still be leaving.
	longestDrain = 30 * time.Minute
	// cordonLag covers the 10s by which a kubelet can be late to report a cordon.
	cordonLag = 15 * time.Second
)

// deletion returns when a deleted pod was told to stop, and whether anything shows that it was.
func (h *history) deletion(record *podRecord) (moment, bool) {
	if record.pod != nil && !record.pod.Terminating() {
		return moment{}, false
	}
	stop := record.lastEvent((*snapshot.Event).StopsContainer)
	if stop != nil {
		return momentOf(stop), true
	}
	at, byController := h.deletedByController[record.ref]
	return moment{time: at}, byController && record.pod != nil
}

// wasDeletedByController reports whether the pod's own controller deleted it at about that time.
func (h *history) wasDeletedByController(record *podRecord, at time.Time) bool {
	deleted, found := h.deletedByController[record.ref]
	return found && near(deleted, at, time.Minute, time.Minute)
}

// deletionClue looks at a pod that was deleted with no word of why. The Eviction API leaves no
// event, so all that remains of a drain is a pod that was stopped on a cordoned node.
func (h *history) deletionClue(record *podRecord, stop moment, asked bool) *clue {
	c := h.whoDeleted(record, stop)
	if c.cause == report.CauseUnknown && (!asked || h.pasted()) {
		return nil
	}
	c.when = stop
	return c
}

func (h *history) whoDeleted(record *podRecord, stop moment) *clue {
	if c := h.ownersFate(record, stop.time); c != nil {
		return c
	}
	if h.wasDeletedByController(record, stop.time) {
		return unexplained("its own controller deleted it, as in a rollout or a scale-down")
	}
	// A pod that still exists would bear the Eviction API's condition.
	if record.pod == nil {
		if c := h.emptiedBy(record.node(), stop); c != nil {
			return c
		}
	}
	if h.snap.Failure(snapshot.ReadNodeEvents) != nil {
		return unexplained("it was deleted; its node's events, which would show a drain, could not be read")
	}
	return unexplained("it was deleted, and no event says by whom; only the audit log does")
}

// ownersFate finds what made a Job delete its pods, or returns nil.
func (h *history) ownersFate(record *podRecord, at time.Time) *clue {
	owner := h.owner(record)
	subject := snapshot.Subject{Kind: owner.Kind, Namespace: record.ref.Namespace, Name: owner.Name}
	for _, event := range slices.Backward(h.ownerEvents[subject]) {
		if !near(event.Time, at, 2*time.Minute, time.Minute) {
			continue
		}
		if c := ownerClue(event); c != nil {
			return c
		}
	}
	return nil
}

// ownerClue reads an event about a pod's owner, or returns nil.
func ownerClue(event *snapshot.Event) *clue {
	clues := readStatement(event.Reason, event.Message)
	if len(clues) == 0 && event.Reason == "Stopped" && actorOf(event) == kueue {
		reason := event.Message
		if event.Pasted != nil {
			reason = "" // It is in no known words, and may run into unrelated text.
		}
		clues = []*clue{requestedBy(kueue, reason, report.Certain)}
	}
	if len(clues) == 0 {
		return nil
	}
	c := clues[0]
	c.when = momentOf(event)
	return c.citing("the "+event.Reason+" event of its "+event.Kind, event.Message)
}

// nameActor says who is likely to have asked for an eviction that is itself beyond doubt.
func (h *history) nameActor(end *clue, record *podRecord) {
	if end.actor != "" && end.reason != "" {
		return
	}
	c := h.emptiedBy(record.node(), end.when)
	switch {
	case c == nil:
	case end.actor == "":
		end.actor = c.actor
		end.reason = c.reason
		end.evidence += "; " + c.evidence
	case end.actor == c.actor:
		end.reason = c.reason
	}
}

// emptiedBy finds who was emptying a node at that moment, or returns nil.
func (h *history) emptiedBy(name string, stop moment) *clue {
	gaveUp := false
	for _, event := range slices.Backward(h.eventsOn(name)) {
		after, known := stop.since(event)
		if known && (after < -cordonLag || after > longestDrain) {
			continue
		}
		gaveUp = gaveUp || event.Reason == "ScaleDownFailed" && after > cordonLag
		if c := nodeToolClue(event); c != nil && (c.actor != autoscaler || !gaveUp) {
			return c.citing("it was stopped as "+c.actor+" was emptying its node, by the node's "+event.Reason+" event", event.Message)
		}
	}
	if actor := taintedBy(h.snap.Node(name), stop.time); actor != "" {
		return requestedBy(actor, "", report.Likely).citing("it was stopped on a node that bears the taint of "+actor, "")
	}
	if h.cordonedAt(name, stop) {
		return requestedBy(drain, "", report.Likely).citing("it was stopped while its node was cordoned, as in a drain", "")
	}
	return nil
}

// nodeToolClue reads an event as a tool's word that it is emptying a node, or returns nil.
func nodeToolClue(event *snapshot.Event) *clue {
	known := toolWhere(func(t *tool) bool { return slices.Contains(t.nodeReasons, event.Reason) })
	actor := actorOf(event)
	switch {
	case known != nil:
		return requestedBy(known.name, nodeToolReason(event), report.Likely)
	case actor == "" || builtIn.MatchString(actor) || isSetback(event):
		return nil
	case strings.Contains(strings.ToLower(event.Reason+event.Message), "drain"):
		return requestedBy(actor, event.Reason, report.Likely)
	}
	return nil
}

// nodeToolReason prefers the reason in Karpenter's "Disrupting Node: Underutilized/Delete" to that of the event.
func nodeToolReason(event *snapshot.Event) string {
	detail, found := strings.CutPrefix(event.Message, "Disrupting Node: ")
	if !found {
		return event.Reason
	}
	reason, _, _ := strings.Cut(squeeze(detail).firstWord().text, "/")
	return cmp.Or(reason, event.Reason)
}

func taintedBy(node *snapshot.Node, at time.Time) string {
	if node == nil {
		return ""
	}
	for _, taint := range node.Taints {
		if taint.TimeAdded != nil && taint.TimeAdded.After(at) && !at.IsZero() {
			continue
		}
		isItsTaint := func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) }
		if known := toolWhere(func(t *tool) bool { return slices.ContainsFunc(t.taints, isItsTaint) }); known != nil {
			return known.name
		}
	}
	return ""
}

// cordonedAt reports whether the node was cordoned at that moment.
func (h *history) cordonedAt(name string, stop moment) bool {
	var cordoned, eventsTell bool
	for _, event := range h.eventsOn(name) {
		after, known := stop.since(event)
		switch {
		case event.Reason == "NodeNotSchedulable":
			eventsTell = true
			cordoned = cordoned || !known || after >= -cordonLag
		case event.Reason == "NodeSchedulable" && known && after > 0:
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
