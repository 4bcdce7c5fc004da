package monitor

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// announceFor is how long a death stays among the notes.
const announceFor = 10 * time.Minute

// obituaries tells of each death that happens during a watch, once.
type obituaries struct {
	known  map[string]bool
	recent []announcement
	roll   roll
}

type announcement struct {
	at time.Time
	// loop is the same for the kills of one crash loop, and kills is their number so far.
	loop  string
	kills int
	note  message.Message
}

// notice returns the new deaths among the pods that the rounds before have seen alive.
func (o *obituaries) notice(snap *snapshot.Snapshot, before *history) (fresh []termination.Termination) {
	o.recent = slices.DeleteFunc(o.recent, func(a announcement) bool { return snap.TakenAt.Sub(a.at) > announceFor })
	known := map[string]bool{}
	for _, death := range termination.Find(snap, "") {
		key := keyOf(&death)
		known[key] = true
		track, watched := before.pods[snapshot.Ref(death.Metadata.Ref())]
		if o.known[key] || death.Cause == report.CauseUnknown {
			continue
		}
		if !watched {
			o.roll.add(death) // It died before the watch began, or lived between two rounds.
			continue
		}
		death.Rank = track.rank
		if death.Earliest().IsZero() {
			death.Time = snap.TakenAt
		}
		o.roll.add(death)
		o.add(announce(&death, track.rank, snap.TakenAt))
		fresh = append(fresh, death)
	}
	o.known = known
	return fresh
}

// add puts an announcement in the place of an earlier one of the same crash loop.
func (o *obituaries) add(next announcement) {
	if i := slices.IndexFunc(o.recent, func(a announcement) bool { return a.loop == next.loop }); i >= 0 {
		next.kills += o.recent[i].kills
		next.note = message.Paragraph(next.note, message.TerminatedAgain(next.kills))
		o.recent = slices.Delete(o.recent, i, i+1)
	}
	o.recent = append(o.recent, next)
}

// keyOf tells deaths apart. A container can be killed many times.
func keyOf(death *termination.Termination) string {
	key := death.Metadata.Ref().String() + " " + string(death.Cause)
	if death.Cause == report.CauseOOMKilled || death.Cause == report.CauseNodeOOM || death.Cause == report.CauseProbeFailed {
		key += " " + death.Time.Format(time.RFC3339)
	}
	return key
}

func announce(death *termination.Termination, rank int, at time.Time) announcement {
	note := message.TerminatedInWatchUnranked(death.Metadata.Ref(), death.Node, at, string(death.Cause))
	if rank > 0 {
		note = message.TerminatedInWatch(death.Metadata.Ref(), death.Node, at, string(death.Cause), rank)
	}
	loop := death.Metadata.Ref().String() + " " + death.Container + " " + string(death.Cause)
	return announcement{at: at, loop: loop, kills: 1, note: note.About(keyOf(death)).On(death.Node)}
}

// notes puts the latest first, where a short window still shows it.
func (o *obituaries) notes() (all []report.Note) {
	for _, a := range slices.Backward(o.recent) {
		all = append(all, a.note.Note())
	}
	return all
}
