package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// noteTexts returns the notes as a terminal shows them. Notes of one group about the same nodes become one paragraph.
// The node names come last, so that the start of the line says what is wrong.
func (n Names) noteTexts(notes []report.Note) (texts []string) {
	var firsts []report.Note // The first note of each paragraph.
	for _, note := range forOneNamespace(notes) {
		text := cmp.Or(note.MessageWithoutNodes, note.Message)
		paragraph := slices.IndexFunc(firsts, func(first report.Note) bool {
			return groupOf(note) != ungroupedNote && groupOf(note) == groupOf(first) && slices.Equal(note.Nodes, first.Nodes)
		})
		if paragraph >= 0 {
			texts[paragraph] += " " + text
		} else {
			firsts, texts = append(firsts, note), append(texts, text)
		}
	}
	for i, first := range firsts {
		if first.MessageWithoutNodes != "" {
			texts[i] += " This applies to " + n.withoutDomains(units.Names(first.Nodes)) + "."
		}
	}
	return texts
}

// forOneNamespace replaces the notes on all that a user with one namespace may not read, and on the checks that this prevents, with one note.
func forOneNamespace(notes []report.Note) []report.Note {
	has := func(id string) bool {
		return slices.ContainsFunc(notes, func(n report.Note) bool { return n.ID == id })
	}
	if !has("nodes-forbidden") || !has("pods-forbidden") {
		return notes
	}
	others := slices.DeleteFunc(slices.Clone(notes), func(n report.Note) bool { return groupOf(n) != ungroupedNote && n.ID != "metrics-forbidden" })
	return slices.Insert(others, 0, report.Note{
		Message: "Nodes, their headroom and the ranks are unknown. They need 'get' and 'list' on nodes, and 'list pods' in all namespaces.",
	})
}

// noteGroup is a family of note ids that a terminal shows together.
type noteGroup int

const (
	ungroupedNote noteGroup = iota
	skippedCheck
	missingPermission
)

func groupOf(note report.Note) noteGroup {
	switch {
	case strings.HasPrefix(note.ID, "unchecked-"):
		return skippedCheck
	case strings.HasSuffix(note.ID, "-forbidden"):
		return missingPermission
	}
	return ungroupedNote
}
