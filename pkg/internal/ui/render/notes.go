package render

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const notChecked = "not checked: "

// noteTexts gives notes as a terminal shows them: like ones as one, each with what it says before the nodes of which it is true.
func (n Names) noteTexts(notes []report.Note) (texts []string) {
	for _, note := range foldDenials(foldUnchecked(notes)) {
		message, onNodes := withoutNodes(note)
		if nodes := units.Names(note.Nodes); onNodes {
			message += " (on " + n.shorten(nodes, n.mentions(nodes), roomyName) + ")"
		}
		texts = append(texts, message)
	}
	return texts
}

func withoutNodes(note report.Note) (message string, hadThem bool) {
	return strings.CutPrefix(note.Message, units.Names(note.Nodes)+": ")
}

// foldUnchecked makes one note of all that was not checked on the same nodes.
func foldUnchecked(notes []report.Note) (folded []report.Note) {
	unchecked := func(note report.Note) (string, bool) {
		message, _ := withoutNodes(note)
		return strings.CutPrefix(message, notChecked)
	}
	for _, note := range notes {
		what, isUnchecked := unchecked(note)
		earlier := slices.IndexFunc(folded, func(other report.Note) bool {
			_, isToo := unchecked(other)
			return isToo && slices.Equal(other.Nodes, note.Nodes)
		})
		if isUnchecked && earlier >= 0 {
			folded[earlier].Message += "; " + what
		} else {
			folded = append(folded, note)
		}
	}
	return folded
}

// permissionFor is the short form of a note on a permission, or empty for any other.
func permissionFor(note report.Note) string {
	switch {
	case note.ID == "pods-forbidden":
		return "ranks need 'list pods' in all namespaces"
	case note.ID == "nodes-forbidden":
		return "headroom needs 'get' and 'list' on nodes"
	case note.ID == "proxy-forbidden" && strings.Contains(note.Message, "'get'"):
		return "measured figures need 'get' on nodes/proxy"
	}
	return ""
}

// foldDenials makes one note of the permissions that are lacking, if there are several.
func foldDenials(notes []report.Note) []report.Note {
	var lacking []string
	var others []report.Note
	for _, note := range notes {
		if permission := permissionFor(note); permission != "" {
			lacking = append(lacking, permission)
		} else {
			others = append(others, note)
		}
	}
	if len(lacking) < 2 {
		return notes
	}
	return slices.Insert(others, 0, report.Note{Message: "access is limited: " + strings.Join(lacking, "; ")})
}
