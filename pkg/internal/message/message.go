// Package message is the catalogue of every sentence that a report carries, and writes the kubectl commands that reports print.
//
// Each file named catalogue_*.go holds the messages of one topic. A message has an id, a level and a template with typed arguments:
//
//	NodeIsTight = define2(statement, "node-is-tight", "Node {node} has only {left} of headroom.", text("node"), bytes("left"))
//
// A rule calls it as a function: message.NodeIsTight(node.Name, headroom). A template is one or more whole sentences.
// Code never reads or edits the text of a message. It compares ids, and it puts messages side by side with Paragraph.
package message

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Message is a template from the catalogue with its arguments filled in. Its zero value says nothing.
type Message struct {
	// ID is stable once it has been released in JSON.
	ID   string
	Text string
	// Node is the node that a note is about. It is empty for a note on the whole answer.
	Node  string
	level level
}

// level says what a message does to the answer that carries it.
type level int

const (
	// A statement is a part of the answer itself, such as a reason or a remedy.
	statement level = iota
	// A warning tells of a risk or a side effect of something that the answer recommends.
	warning
	// A remark is a note that leaves every value in the answer exact.
	remark
	// A caveat is a note on why a value is estimated or unknown. It fails --strict.
	caveat
	// An alarm is a caveat that calls for action now, and so comes before the other notes.
	alarm
)

// IsZero reports whether the message says nothing.
func (m Message) IsZero() bool { return m.Text == "" }

func (m Message) String() string { return m.Text }

// On returns the message as a note about one node.
func (m Message) On(node string) Message {
	m.Node = node
	return m
}

// About adds a subject to the id, as in "rollout: Deployment web", so that each subject gets a note of its own.
func (m Message) About(subject string) Message {
	m.ID += ": " + subject
	return m
}

// Note returns the message as it appears in JSON, with its id beside its text.
func (m Message) Note() report.Note {
	note := report.Note{ID: m.ID, Message: m.Text, Remark: m.level == remark}
	if m.Node != "" {
		note.Nodes = []string{m.Node}
	}
	return note
}

// Paragraph puts messages one after another, and skips those that say nothing. It has the id and level of the first.
func Paragraph(messages ...Message) (all Message) {
	var texts []string
	for _, m := range messages {
		if m.IsZero() {
			continue
		}
		if texts == nil {
			all = m
		}
		texts = append(texts, m.Text)
	}
	all.Text = strings.Join(texts, " ")
	return all
}

// Texts returns the text of each message, for a report's field that is a list of strings.
func Texts(messages []Message) (texts []string) {
	for _, m := range messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// Notes returns each message with its id, for a report.
func Notes(messages []Message) (notes []report.Note) {
	for _, m := range messages {
		notes = append(notes, m.Note())
	}
	return notes
}
