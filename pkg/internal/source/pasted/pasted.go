// Package pasted reads text that people paste about a pod's death into a snapshot of what little it shows.
//
// It knows the forms: kubectl's tables and descriptions, objects as YAML or JSON, and the logs of the kubelet and the
// kernel. What the messages in them mean is for postmortem to say.
package pasted

import (
	"regexp"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// reader collects what the lines of one text show.
type reader struct {
	pods  []*draft
	nodes []*snapshot.Node
	// rows are the events that kubectl printed, and logged all the others.
	rows   []row
	logged []snapshot.Event
	loose  []string

	described description
	kubelet   evictionRound
	// lastEvicted is the pod of the last eviction that was logged, which takes several lines.
	lastEvicted snapshot.Ref
}

// Read never fails: what has no known form is kept as loose text.
func Read(text string) *snapshot.Snapshot {
	r := &reader{}
	lines := r.takeObjects(rejoin(clean(text)))
	for _, l := range gather(lines) {
		r.read(l)
	}
	return r.snapshot()
}

func (r *reader) read(l line) {
	switch l.form {
	case command:
		r.readCommand(l.text)
	case field:
		r.readField(l.text)
	case containerHeading:
		r.startContainer(strings.TrimSuffix(l.text, ":"))
	case eventRow:
		r.readEventRow(l.text)
	case podRow:
		r.readPodRow(l.text)
	case logLine, strayLogLine:
		r.readLogLine(l.text)
	case heading:
	case prose:
		r.readProse(l.text)
	}
}

var unschedulable = regexp.MustCompile(`\b0/\d+\s+nodes\s+are\s+available|FailedScheduling`)

func (r *reader) readProse(text string) {
	if unschedulable.MatchString(text) {
		r.markPending(r.described.subject)
	}
	r.loose = append(r.loose, text)
}

var (
	podInCommand       = regexp.MustCompile(`\s(?:describe|get)\s+(?:.*\s)?(?:pods?|po)[ /]+([a-z0-9][a-z0-9.-]*)(?:\s|$)`)
	namespaceInCommand = regexp.MustCompile(`\s(?:-n|--namespace)[ =]?([a-z0-9][a-z0-9-]*)`)
)

// readCommand takes the pod that a command names as the subject of what follows, which may be only a part of its output.
func (r *reader) readCommand(text string) {
	r.described = description{subject: subjectOfCommand(text)}
}

func subjectOfCommand(text string) snapshot.Ref {
	var subject snapshot.Ref
	if match := podInCommand.FindStringSubmatch(text); match != nil {
		subject.Name = match[1]
	}
	if match := namespaceInCommand.FindStringSubmatch(text); match != nil {
		subject.Namespace = match[1]
	}
	return subject
}
