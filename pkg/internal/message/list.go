package message

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// maxTextsPerID is how many different texts a List keeps for one id, because a thousand nodes may each have their own error.
const maxTextsPerID = 3

// List collects the notes of a report. Notes with the same id and text become one note that names all their nodes.
// The zero value is an empty list.
type List struct {
	groups []*noteGroup
}

// noteGroup holds the notes that have one id.
type noteGroup struct {
	id    string
	level level
	notes []*mergedNote
}

// mergedNote is one text, with the nodes that it applies to.
type mergedNote struct {
	text  string
	nodes []string
}

// Add records notes. For each node, only the first note with a given id is kept.
// Callers must add all the notes about one node before those about the next node.
func (l *List) Add(notes ...Message) {
	for _, note := range notes {
		l.groupOf(note).add(note)
	}
}

func (l *List) groupOf(note Message) *noteGroup {
	for _, g := range l.groups {
		if g.id == note.ID {
			return g
		}
	}
	g := &noteGroup{id: note.ID, level: note.level}
	l.groups = append(l.groups, g)
	return g
}

func (g *noteGroup) add(note Message) {
	if slices.ContainsFunc(g.notes, func(n *mergedNote) bool { return n.lastNode() == note.Node }) {
		return
	}
	text := note.Text
	hasText := func(n *mergedNote) bool { return n.text == text }
	if len(g.notes) >= maxTextsPerID && !slices.ContainsFunc(g.notes, hasText) {
		text = similarNote(g.id).Text
	}
	i := slices.IndexFunc(g.notes, hasText)
	if i < 0 {
		i = len(g.notes)
		g.notes = append(g.notes, &mergedNote{text: text})
	}
	if note.Node != "" {
		g.notes[i].nodes = append(g.notes[i].nodes, note.Node)
	}
}

// lastNode returns the node that was added last, or "" for a note about the whole answer.
func (n *mergedNote) lastNode() string {
	if len(n.nodes) == 0 {
		return ""
	}
	return n.nodes[len(n.nodes)-1]
}

// Empty reports whether nothing has been added.
func (l *List) Empty() bool { return len(l.groups) == 0 }

// Report returns the alarms sorted by id, and then the other notes in the order in which they were added.
func (l *List) Report() []report.Note {
	var alarms, others []report.Note
	for _, g := range l.groups {
		if g.level == alarm {
			alarms = append(alarms, g.report()...)
		} else {
			others = append(others, g.report()...)
		}
	}
	slices.SortStableFunc(alarms, func(a, b report.Note) int { return cmp.Compare(a.ID, b.ID) })
	return append(alarms, others...)
}

func (g *noteGroup) report() []report.Note {
	notes := make([]report.Note, len(g.notes))
	for i, n := range g.notes {
		notes[i] = report.Note{ID: g.id, Message: n.text, Nodes: n.nodes, Remark: g.level == remark}
		if len(n.nodes) > 0 {
			notes[i].Message, notes[i].MessageWithoutNodes = units.Names(n.nodes)+": "+n.text, n.text
		}
	}
	return notes
}
