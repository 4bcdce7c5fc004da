package pasted

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// sameEviction is the most that two events of one eviction can be apart.
const sameEviction = 5 * time.Minute

// life follows the events of one name, which a StatefulSet gives to one pod after another.
type life struct {
	events      []*snapshot.Event
	end         *row
	rescheduled bool
	// stopped is the last word of its stopping, and loggedOnce is true once the eviction manager has logged its eviction.
	stopped    *row
	loggedOnce bool
}

// isOverBefore reports whether an event must be about a later pod than those so far.
func (l *life) isOverBefore(next *row) bool {
	switch {
	case next.event.Reason == "Scheduled":
		return l.stopped != nil && next.age >= 0 && l.stopped.age > next.age
	case isLoggedEviction(next):
		return l.loggedOnce
	case l.end == nil || !isEnd(next):
		return false
	}
	longAfter := next.age >= 0 && l.end.age-next.age > sameEviction
	return longAfter || l.rescheduled && next.event.Message != l.end.event.Message
}

// isEnd is false of the events that a pod has in the course of its life, and of those that take a removal back.
func isEnd(r *row) bool {
	switch r.event.Reason {
	case "Scheduled", "Killing", "Unhealthy", "Failed", "FailedCreatePodSandBox", "NodeNotReady", "ScaleDownFailed":
		return false
	}
	return !r.event.CancelsDeletion()
}

func isLoggedEviction(r *row) bool {
	return r.event.Is(snapshot.KubeletLog) && aboutEviction.MatchString(withoutSpaces(r.event.Message))
}

// identify gives a UID to each pod and each event that has none.
func (r *reader) identify(pods []*snapshot.Pod) {
	standIns := 0
	standIn := func() types.UID {
		standIns++
		return snapshot.StandInUID(standIns)
	}
	lives := map[snapshot.Ref]*life{}
	var order []snapshot.Ref
	for i := range r.rows {
		next := &r.rows[i]
		ref := snapshot.Ref{Namespace: next.event.Namespace, Name: next.event.Name}
		if next.event.Kind != "Pod" {
			continue
		}
		if lives[ref] == nil {
			lives[ref] = &life{}
			order = append(order, ref)
		}
		l := lives[ref]
		if l.isOverBefore(next) {
			l.label(standIn())
			*l = life{}
		}
		l.add(next)
	}
	for _, pod := range pods {
		l := cmp.Or(lives[pod.Ref()], &life{})
		pod.UID = cmp.Or(pod.UID, l.uid(), standIn())
		l.label(pod.UID)
	}
	for _, ref := range order {
		lives[ref].label(cmp.Or(lives[ref].uid(), standIn()))
	}
}

func (l *life) add(next *row) {
	l.events = append(l.events, &next.event)
	l.loggedOnce = l.loggedOnce || isLoggedEviction(next)
	if isEnd(next) || next.event.StopsContainer() {
		l.stopped = next
	}
	switch {
	case isEnd(next):
		l.end = next
	case next.event.Reason == "Scheduled":
		l.rescheduled = l.end != nil
	}
}

// uid returns the last that an event gives, or "".
func (l *life) uid() (uid types.UID) {
	for _, event := range l.events {
		uid = cmp.Or(event.UID, uid)
	}
	return uid
}

func (l *life) label(uid types.UID) {
	for _, event := range l.events {
		event.UID = cmp.Or(event.UID, uid)
	}
}
