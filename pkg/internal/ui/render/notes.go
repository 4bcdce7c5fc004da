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
	for _, note := range notes {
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
