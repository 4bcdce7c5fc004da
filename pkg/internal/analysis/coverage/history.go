package coverage

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// LongestGap is how long Prometheus may lack samples before a CI check on its history fails.
const LongestGap = 10 * time.Minute

// HistoryNotes says which parts of the time in question Prometheus has no samples of.
func HistoryNotes(history *snapshot.TerminationHistory) (notes []message.Message) {
	// A series is still returned for five minutes after its last sample.
	const slack = 6 * time.Minute
	if len(history.Covered) == 0 {
		return []message.Message{message.HistoryEmpty()}
	}
	if first := history.Covered[0].From; StartsLate(history, slack) {
		notes = append(notes, message.HistoryTooShort(history.To.Sub(first), first))
	}
	if gaps := HistoryGaps(history, slack); gaps != nil {
		notes = append(notes, message.HistoryHasGaps(gaps))
	}
	return notes
}

// StartsLate reports whether the first sample in Prometheus is later than the start of the time in question, by more than a slack.
func StartsLate(history *snapshot.TerminationHistory, slack time.Duration) bool {
	return len(history.Covered) == 0 || history.Covered[0].From.Sub(history.From) > slack+history.Resolution
}

// HistoryGaps returns the stretches after the first sample that are longer than a slack, and have no samples of any node.
func HistoryGaps(history *snapshot.TerminationHistory, slack time.Duration) (gaps []snapshot.Interval) {
	stretches := append(slices.Clone(history.Covered), snapshot.Interval{From: history.To})
	for i, next := range stretches[1:] {
		if last := stretches[i].To; next.From.Sub(last) > slack && next.From.After(history.From) {
			gaps = append(gaps, snapshot.Interval{From: last, To: next.From})
		}
	}
	return gaps
}

// CoveredTime returns how much of the time in question Prometheus has samples of.
func CoveredTime(history *snapshot.TerminationHistory) (total time.Duration) {
	for _, stretch := range history.Covered {
		total += max(stretch.To.Sub(stretch.From)-max(history.From.Sub(stretch.From), 0), 0)
	}
	return total
}
