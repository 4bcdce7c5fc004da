// Package notes gathers what an answer has to say about itself.
package notes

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
