// Package notes gathers what an answer has to say about itself.
package notes

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Note is one thing to say, about one node or about the whole answer.
type Note struct {
	// ID is released, and listed in docs/json.md.
	ID      string
	Message string
	// Node is empty for a note on the whole answer.
	Node string
	kind kind
}

type kind int

const (
	caveat kind = iota
	remark
	alarm
)

// Caveat says why a figure is estimated or unknown.
func Caveat(id, message string) Note { return Note{ID: id, Message: message, kind: caveat} }

// Remark says what is worth knowing although no figure suffers from it.
func Remark(id, message string) Note { return Note{ID: id, Message: message, kind: remark} }

// Alarm is a caveat that calls for action now, and so goes before the others.
func Alarm(id, message string) Note { return Note{ID: id, Message: message, kind: alarm} }

// On returns the note as one about a node.
func (n Note) On(node string) Note {
	n.Node = node
	return n
}

// List keeps one note for each cause, however many nodes share it. Its zero value is empty.
type List struct {
	entries []*entry
}

type entry struct {
	first Note
	nodes []string
}

// Add records notes. Those on one node must come together. The first message of an ID is kept.
func (l *List) Add(all ...Note) {
	for _, note := range all {
		e := l.entryFor(note)
		repeated := len(e.nodes) > 0 && e.nodes[len(e.nodes)-1] == note.Node
		if note.Node != "" && !repeated {
			e.nodes = append(e.nodes, note.Node)
		}
	}
}

func (l *List) entryFor(note Note) *entry {
	for _, e := range l.entries {
		if e.first.ID == note.ID {
			return e
		}
	}
	e := &entry{first: note}
	l.entries = append(l.entries, e)
	return e
}

// Empty reports whether nothing has been added.
func (l *List) Empty() bool { return len(l.entries) == 0 }

// Report returns the alarms by ID, and then the other notes in the order in which they came.
func (l *List) Report() []report.Note {
	var alarms, others []report.Note
	for _, e := range l.entries {
		if e.first.kind == alarm {
			alarms = append(alarms, e.report())
		} else {
			others = append(others, e.report())
		}
	}
	slices.SortStableFunc(alarms, func(a, b report.Note) int { return cmp.Compare(a.ID, b.ID) })
	return append(alarms, others...)
}

func (e *entry) report() report.Note {
	note := report.Note{ID: e.first.ID, Message: e.first.Message, Nodes: e.nodes, Remark: e.first.kind == remark}
	if len(e.nodes) > 0 {
		note.Message = units.Names(e.nodes) + ": " + note.Message
	}
	return note
}
