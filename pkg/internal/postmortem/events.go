package postmortem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// life is one pod's events. A StatefulSet reuses names, so one name can have several lives.
type life struct {
	ref    report.Ref
	uid    types.UID
	pod    *snapshot.Pod
	events []*snapshot.Event
}

// archive is a snapshot's pods and events, indexed.
type archive struct {
	snap       *snapshot.Snapshot
	lives      []*life
	byUID      map[types.UID]*life
	byName     map[report.Ref][]*life
	nodeEvents map[string][]*snapshot.Event
	// creators and removals come from controllers' events, which outlast their pods.
	creators map[report.Ref]snapshot.Owner
	removals map[report.Ref]time.Time
}

var controllerAct = regexp.MustCompile(`(?i)^(?:created|deleted) pod: (\S+)|^(?:create|delete) pod (\S+) in StatefulSet`)

func newArchive(snap *snapshot.Snapshot) *archive {
	a := &archive{
		snap: snap, byUID: map[types.UID]*life{}, byName: map[report.Ref][]*life{}, nodeEvents: map[string][]*snapshot.Event{},
		creators: map[report.Ref]snapshot.Owner{}, removals: map[report.Ref]time.Time{},
	}
	for _, pod := range snap.Pods {
		l := a.newLife(report.Ref{Namespace: pod.Namespace, Name: pod.Name}, pod.UID)
		l.pod, a.byUID[pod.KubeletUID()] = pod, l
	}
	if snap.History == nil {
		return a
	}
	for i := range snap.History.Events {
		event := &snap.History.Events[i]
		switch m := controllerAct.FindStringSubmatch(event.Message); {
		case event.Kind == "Node":
			a.nodeEvents[event.Name] = append(a.nodeEvents[event.Name], event)
		case event.Kind == "Pod":
			l := a.lifeOf(event)
			l.events = append(l.events, event)
		case m != nil && event.Reason == "SuccessfulDelete":
			a.removals[report.Ref{Namespace: event.Namespace, Name: m[1] + m[2]}] = event.Time
		case m != nil:
			a.creators[report.Ref{Namespace: event.Namespace, Name: m[1] + m[2]}] = snapshot.Owner{Kind: event.Kind, Name: event.Name}
		}
	}
	return a
}

func (a *archive) newLife(ref report.Ref, uid types.UID) *life {
	l := &life{ref: ref, uid: uid}
	a.lives, a.byName[ref] = append(a.lives, l), append(a.byName[ref], l)
	if uid != "" {
		a.byUID[uid] = l
	}
	return l
}

// lifeOf finds whom an event is about. The taint controller's events have no UID, so they go to
// the pod of that name that existed at the time.
func (a *archive) lifeOf(event *snapshot.Event) *life {
	ref := report.Ref{Namespace: event.Namespace, Name: event.Name}
	if l := a.byUID[event.UID]; l != nil && event.UID != "" {
		return l
	}
	if event.UID == "" {
		var latest *life
		for _, l := range a.byName[ref] {
			if l.pod != nil && l.pod.Created.Before(event.Time) {
				return l
			} else if l.pod == nil {
				latest = l
			}
		}
		if latest != nil {
			return latest
		}
	}
	return a.newLife(ref, event.UID)
}

// last returns the pod's latest event with one of the reasons, or nil.
func (l *life) last(reasons ...string) *snapshot.Event {
	for _, event := range slices.Backward(l.events) {
		if slices.ContainsFunc(reasons, func(r string) bool { return r == event.Reason || r == "OutOf" && strings.HasPrefix(event.Reason, r) }) &&
			!strings.HasPrefix(event.Message, "Cancelling deletion") {
			return event
		}
	}
	return nil
}

func (l *life) node() string {
	if l.pod != nil {
		return l.pod.Node
	}
	node := ""
	for _, event := range l.events {
		if _, assigned, found := strings.Cut(event.Message, " to "); found && event.Reason == "Scheduled" {
			node = assigned
		}
		node = cmp.Or(event.Node, node)
	}
	return node
}

// generatedHash matches a pod-template-hash, whose alphabet has no vowels.
var generatedHash = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{6,10}$`)

func (a *archive) workload(l *life) *report.Workload {
	owner := a.creators[l.ref]
	if l.pod != nil {
		owner = l.pod.Workload()
	} else if parent := generatedHash.ReplaceAllString(owner.Name, ""); owner.Kind == "ReplicaSet" && parent != owner.Name {
		owner = snapshot.Owner{Kind: "Deployment", Name: parent}
	} else if replicaSet := l.ref.Name[:max(len(l.ref.Name)-6, 0)]; owner.Kind == "" && generatedHash.MatchString(replicaSet) {
		owner = snapshot.Owner{Kind: "Deployment", Name: generatedHash.ReplaceAllString(replicaSet, "")}
	}
	if owner.Kind == "" || owner.Kind == "Node" {
		return nil
	}
	return new(report.Workload(owner))
}

// cordonedAt reports whether the node was cordoned at that time. The kubelet reports a cordon up to 10s late.
func (a *archive) cordonedAt(node string, at time.Time) bool {
	const lag = 15 * time.Second
	cordoned, known := false, false
	for _, event := range a.nodeEvents[node] {
		switch {
		case event.Reason == "NodeNotSchedulable":
			cordoned, known = cordoned || !event.Time.After(at.Add(lag)), true
		case event.Reason == "NodeSchedulable" && event.Time.Before(at):
			cordoned, known = false, true
		}
	}
	if n := a.snap.Node(node); !known && n != nil {
		return n.Unschedulable
	}
	return cordoned
}

func (a *archive) systemOOMNear(node string, at time.Time) bool {
	return slices.ContainsFunc(a.nodeEvents[node], func(e *snapshot.Event) bool { return e.Reason == "SystemOOM" && e.Time.Sub(at).Abs() <= 30*time.Second })
}
