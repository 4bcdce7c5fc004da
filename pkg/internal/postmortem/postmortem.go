// Package postmortem works out what killed a pod, from its status, its events or a pasted message.
package postmortem

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/paste"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Deaths returns every death that the snapshot remembers, oldest first. An ordinary deletion, and
// a process that exits by itself, are nobody's kill: they are included only for the pod named asked.
func Deaths(snap *snapshot.Snapshot, asked string) []report.Death {
	h := newHistory(snap)
	var deaths []report.Death
	for _, record := range h.records {
		for _, v := range h.verdicts(record, record.ref.Name == asked) {
			h.identify(&v.death, record)
			deaths = append(deaths, v.conclude(paste.For(snap)))
		}
	}
	slices.SortStableFunc(deaths, func(a, b report.Death) int { return a.Time.Compare(b.Time) })
	return deaths
}

// verdicts returns the deaths of a pod's containers, then the pod's own.
func (h *history) verdicts(record *podRecord, asked bool) []*verdict {
	end := h.podVerdict(record, asked)
	verdicts := h.containerVerdicts(record, end, asked)
	if end != nil {
		verdicts = append(verdicts, end)
	}
	return verdicts
}

// identify says whose death it is.
func (h *history) identify(death *report.Death, record *podRecord) {
	death.Metadata = report.Metadata{Namespace: record.ref.Namespace, Name: record.ref.Name}
	death.Node = cmp.Or(record.node(), death.Node)
	death.Workload = h.workload(record)
	if record.pod == nil {
		death.Deleted = true
	} else {
		death.Metadata.Labels = record.pod.Labels
	}
}

// ErrNotRecognised is returned for text that holds no message of the kinds that we know.
var ErrNotRecognised = errors.New("that is no message of an eviction, preemption or OOM kill; " +
	"paste the Message line or the events of 'kubectl describe pod'")

// Explain reads a pasted message.
func Explain(text string) (report.Death, error) {
	v := parseMessage(text)
	if v == nil {
		return report.Death{}, ErrNotRecognised
	}
	switch v.death.Cause {
	case report.CauseOOMKilled:
		v.death.Evidence = "the message, which reads the same when the whole node runs out; 'why POD' can tell them apart"
	case report.CauseUnknown:
		v.death.Evidence = onlySIGKILL
	default:
		v.death.Evidence = "the message"
	}
	return v.conclude(paste.Aim{}), nil
}
