package monitor

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// announceFor is how long the note about a termination is shown.
const announceFor = 10 * time.Minute

// terminationLog records terminations, and creates one note for each termination that happens during a watch.
type terminationLog struct {
	known  map[string]bool
	recent []announcement
	list   terminationList
}

type announcement struct {
	at time.Time
	// crashLoop identifies the pod, container and cause. kills counts the terminations with that identity so far.
	crashLoop string
	kills     int
	note      message.Message
}

// record adds the new terminations in a snapshot to the log.
func (l *terminationLog) record(snap *snapshot.Snapshot, before *history) {
	l.recent = slices.DeleteFunc(l.recent, func(a announcement) bool { return snap.TakenAt.Sub(a.at) > announceFor })
	known := map[string]bool{}
	for _, t := range termination.Find(snap, "") {
		key := keyOf(&t)
		known[key] = true
		_, watched := before.pods[snapshot.Ref(t.Metadata.Ref())]
		if l.known[key] || t.Cause == report.CauseUnknown {
			continue
		}
		if !watched {
			l.list.add(t) // The pod was terminated before the watch began, or existed only between two rounds.
			continue
		}
		if t.Earliest().IsZero() {
			t.Time = snap.TakenAt
		}
		l.list.add(t)
		l.add(announce(&t, snap.TakenAt))
	}
	l.known = known
}

// add appends an announcement, and removes an earlier announcement of the same crash loop.
func (l *terminationLog) add(next announcement) {
	if i := slices.IndexFunc(l.recent, func(a announcement) bool { return a.crashLoop == next.crashLoop }); i >= 0 {
		next.kills += l.recent[i].kills
		next.note = message.Paragraph(next.note, message.TerminatedAgain(next.kills))
		l.recent = slices.Delete(l.recent, i, i+1)
	}
	l.recent = append(l.recent, next)
}

// keyOf identifies a termination. The key of a container kill includes the time, because a container can be killed many times.
func keyOf(t *termination.Termination) string {
	key := t.Metadata.Ref().String() + " " + string(t.Cause)
	if t.Cause == report.CauseOOMKilled || t.Cause == report.CauseNodeOOM || t.Cause == report.CauseProbeFailed {
		key += " " + t.Time.Format(time.RFC3339)
	}
	return key
}

func announce(t *termination.Termination, at time.Time) announcement {
	note := message.TerminatedInWatchUnranked(t.Metadata.Ref(), t.Node, at, string(t.Cause))
	if t.Rank > 0 {
		note = message.TerminatedInWatch(t.Metadata.Ref(), t.Node, at, string(t.Cause), t.Rank)
	}
	loop := t.Metadata.Ref().String() + " " + t.Container + " " + string(t.Cause)
	return announcement{at: at, crashLoop: loop, kills: 1, note: note.About(keyOf(t)).On(t.Node)}
}

// notes returns the notes latest first, so that a small terminal still shows the latest.
func (l *terminationLog) notes() (all []report.Note) {
	for _, a := range slices.Backward(l.recent) {
		all = append(all, a.note.Note())
	}
	return all
}

// maxTerminations bounds the memory of a long watch.
const maxTerminations = 200

// terminationList lists terminations, latest first. Terminations with the same workload, node and cause are merged into the latest, and
// Times counts them.
type terminationList []termination.Termination

func (l *terminationList) add(t termination.Termination) {
	t.Times = max(t.Times, 1)
	if i := slices.IndexFunc(*l, func(other termination.Termination) bool { return areRepeats(&other, &t) }); i >= 0 {
		other := (*l)[i]
		times := max(other.Times+1, t.Times) // A container's restart count already includes the kills seen so far.
		if other.Earliest().After(t.Earliest()) {
			t = other
		}
		t.Times = times
		*l = slices.Delete(*l, i, i+1)
	}
	index, _ := slices.BinarySearchFunc(*l, t, func(a, b termination.Termination) int { return b.Earliest().Compare(a.Earliest()) })
	*l = slices.Insert(*l, index, t)
	*l = (*l)[:min(len(*l), maxTerminations)]
}

func areRepeats(a, b *termination.Termination) bool {
	if a.Metadata.Namespace != b.Metadata.Namespace || a.Node != b.Node || a.Cause != b.Cause {
		return false
	}
	return a.Metadata.Name == b.Metadata.Name || a.Workload != nil && b.Workload != nil && *a.Workload == *b.Workload
}
