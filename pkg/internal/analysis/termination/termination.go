// Package termination works out what killed a pod.
//
// Each source, be it a status, an event, a store, the kubelet's log or the kernel's, is first read into clues. A verdict is the
// best clue, filled in from the others that agree with it. A pasted text comes here as a snapshot, like a cluster.
package termination

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Find returns every death that the snapshot remembers, oldest first. An ordinary deletion, and
// a process that exits by itself, are nobody's kill: they are included only for the pod named asked.
func Find(snap *snapshot.Snapshot, asked string) []Termination {
	h := newHistory(snap)
	if snap.TerminationHistory != nil {
		h.addEnds(snap.TerminationHistory.Ends)
	}
	verdicts := h.verdicts(func(record *podRecord) bool { return asked != "" && record.ref.Name == asked })
	return h.conclude(h.withCounts(verdicts))
}

// Explain returns the deaths in a pasted text. If nothing in it was killed, every pod in it counts as asked about.
func Explain(snap *snapshot.Snapshot) []Termination {
	h := newHistory(snap)
	verdicts := h.verdicts(func(*podRecord) bool { return false })
	verdicts = h.withUnclaimedKills(verdicts)
	verdicts = h.withJobs(verdicts)
	verdicts = h.withLooseText(verdicts)
	if len(verdicts) == 0 {
		verdicts = h.verdicts(func(*podRecord) bool { return true })
	}
	if len(verdicts) == 0 {
		verdicts = h.lastResorts()
	}
	return h.conclude(verdicts)
}

// verdict is the clue that prevailed about one death, and whose death that is.
type verdict struct {
	record *podRecord
	clue   *clue
}

// verdicts returns, for each pod, the deaths of its containers and then its own.
func (h *history) verdicts(isAsked func(*podRecord) bool) []verdict {
	var verdicts []verdict
	for _, record := range h.records {
		asked := isAsked(record)
		ends := h.podEnds(record, asked)
		for _, found := range slices.Concat(h.containerDeaths(record, ends, asked), ends) {
			verdicts = append(verdicts, verdict{record: record, clue: found})
		}
	}
	return verdicts
}

func (h *history) conclude(verdicts []verdict) []Termination {
	aim := message.TargetOf(h.snap)
	var deaths []Termination
	for _, v := range verdicts {
		death := h.describe(v)
		death.Correction = message.Message{Text: v.clue.correction()}
		death.Remedy = message.Message{Text: v.clue.remedy(aim, &death)}
		deaths = append(deaths, death)
	}
	slices.SortStableFunc(deaths, func(a, b Termination) int { return a.Earliest().Compare(b.Earliest()) })
	return deaths
}
