package message

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// wordingsKept is how many different messages one ID gets. A thousand nodes may each have an error of their own.
const wordingsKept = 3

// List keeps one note for each thing to say, however many nodes it is true of. Its zero value is empty.
type List struct {
	topics []*topic
}

// topic is the notes of one ID.
type topic struct {
	id       string
	level    level
	wordings []*wording
}

// wording is one message, with the nodes of which it is true.
type wording struct {
	message string
	nodes   []string
}

// Add records notes. Those on one node must come together, and its first of each ID is kept.
func (l *List) Add(all ...Message) {
	for _, note := range all {
		l.topicOf(note).add(note)
	}
}

func (l *List) topicOf(note Message) *topic {
	for _, t := range l.topics {
		if t.id == note.ID {
			return t
		}
	}
	t := &topic{id: note.ID, level: note.level}
	l.topics = append(l.topics, t)
	return t
}

func (t *topic) add(note Message) {
	if slices.ContainsFunc(t.wordings, func(w *wording) bool { return w.lastNode() == note.Node }) {
		return
	}
	message := note.Text
	isKept := func(w *wording) bool { return w.message == message }
	if len(t.wordings) >= wordingsKept && !slices.ContainsFunc(t.wordings, isKept) {
		message = "likewise (" + t.id + "), with other details; ask about one node to see its own"
	}
	at := slices.IndexFunc(t.wordings, isKept)
	if at < 0 {
		at = len(t.wordings)
		t.wordings = append(t.wordings, &wording{message: message})
	}
	if note.Node != "" {
		t.wordings[at].nodes = append(t.wordings[at].nodes, note.Node)
	}
}

// lastNode is empty for a note on the whole answer.
func (w *wording) lastNode() string {
	if len(w.nodes) == 0 {
		return ""
	}
	return w.nodes[len(w.nodes)-1]
}

// Empty reports whether nothing has been added.
func (l *List) Empty() bool { return len(l.topics) == 0 }

// Report returns the alarms by ID, and then the other notes in the order in which they came.
func (l *List) Report() []report.Note {
	var alarms, others []report.Note
	for _, t := range l.topics {
		if t.level == alarm {
			alarms = append(alarms, t.report()...)
		} else {
			others = append(others, t.report()...)
		}
	}
	slices.SortStableFunc(alarms, func(a, b report.Note) int { return cmp.Compare(a.ID, b.ID) })
	return append(alarms, others...)
}

func (t *topic) report() []report.Note {
	all := make([]report.Note, len(t.wordings))
	for i, w := range t.wordings {
		all[i] = report.Note{ID: t.id, Message: w.message, Nodes: w.nodes, Remark: t.level == remark}
		if len(w.nodes) > 0 {
			all[i].Message = units.Names(w.nodes) + ": " + w.message
		}
	}
	return all
}
