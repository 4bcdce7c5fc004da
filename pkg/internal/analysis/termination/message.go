package termination

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// occurrence is a wording and the place where it was found.
type occurrence struct {
	wording *wording
	match   *match
}

// readText returns a clue for each of the wordings that stands in a text, in their order there.
func readText(text string, table []wording) []*clue {
	whole := squeeze(text)
	found := occurrences(whole, table)
	var clues []*clue
	for i, o := range found {
		end := len(whole.text)
		if i+1 < len(found) {
			end = found[i+1].match.start()
		}
		c := o.clue()
		c.readFigures(whole.slice(o.match.end(), end))
		c.message = whole.lineAt(o.match.start())
		clues = append(clues, c)
	}
	return clues
}

// occurrences returns the matches that do not overlap an earlier one.
func occurrences(text squeezed, table []wording) []occurrence {
	var all []occurrence
	for i := range table {
		for _, m := range text.findAll(table[i].pattern) {
			all = append(all, occurrence{wording: &table[i], match: m})
		}
	}
	slices.SortStableFunc(all, func(a, b occurrence) int { return cmp.Compare(a.match.start(), b.match.start()) })
	var apart []occurrence
	for _, o := range all {
		if len(apart) == 0 || o.match.start() >= apart[len(apart)-1].match.end() {
			apart = append(apart, o)
		}
	}
	return apart
}

func (o occurrence) clue() *clue {
	m := o.match
	c := &clue{
		cause:      o.wording.cause,
		confidence: report.Certain,
		actor:      o.wording.actor,
		reason:     cmp.Or(m.group("reason").words(), m.objectName("reasonName")),
		resource:   cmp.Or(m.name("resource"), o.wording.resource),
		container:  m.objectName("container"),
		emptyDir:   m.objectName("emptyDir"),
		node:       m.objectName("node"),
		preemptor:  m.objectName("preemptor"),
		limit:      m.amount("limit"),
		request:    m.amount("request"),
	}
	if o.wording.doubtful {
		c.confidence = report.Likely
	}
	used := m.amount("used")
	capacity := m.amount("capacity")
	if used != nil && capacity != nil {
		c.available = new(*capacity - *used)
	}
	switch c.cause {
	case report.CauseUnknown:
		c.confidence = report.Unsure
	case report.CausePIDPressure:
		c.signal = "pid.available"
	case report.CauseRefusedUnderPressure:
		conditions := strings.ReplaceAll(c.resource, "Pressure", "Pressure, ")
		c.resource = strings.TrimSuffix(conditions, ", ")
	}
	return c
}

// readFigures reads the sentences that follow the first of an eviction message.
func (c *clue) readFigures(rest squeezed) {
	if !c.isPressure() {
		return
	}
	if m := rest.find(thresholdMet); m != nil {
		c.threshold = m.amount("threshold")
		c.available = m.amount("available")
	}
	for _, m := range rest.findAll(wasUsing) {
		c.addBlame(m)
	}
	if c.usage != nil && c.cause == report.CauseDiskPressure {
		// evictionMessage counts a container's own files and logs, and no volume.
		c.usage.partial = true
		c.usage.othersUnbounded = true
	}
}

func (c *clue) isPressure() bool {
	return c.cause == report.CauseMemoryPressure || c.cause == report.CauseDiskPressure || c.cause == report.CausePIDPressure
}

// addBlame totals the usage and the requests of all that a message blames.
func (c *clue) addBlame(m *match) {
	used := m.amount("usage")
	request := m.amount("request")
	if used == nil || request == nil {
		return
	}
	if c.usage == nil {
		c.usage = &usage{}
		c.request = new(int64)
	}
	name := m.name("name")
	if c.usage.podLevel || slices.Contains(c.usage.blamed, name) {
		return
	}
	if m.name("kind") == "Pod" {
		c.usage.podLevel = true
	} else {
		c.usage.blamed = append(c.usage.blamed, name)
	}
	c.usage.bytes += *used
	*c.request += *request
}

// readStatement reads a reason with its message, as a status, a condition and an event all have.
func readStatement(reason, message string) []*clue {
	clues := readText(reason+" "+message, wordings)
	if len(clues) == 0 {
		clues = readReason(reason)
	}
	for _, c := range clues {
		if c.cause == report.CauseRefused && snapshot.IsRefusal(reason) {
			c.reason = reason
		}
	}
	if len(clues) == 0 && strings.HasPrefix(message, "Pod was rejected") {
		return []*clue{{cause: report.CauseRefused, confidence: report.Certain, reason: reason}}
	}
	return clues
}

// causesByReason is for a reason that comes with no message that we know, as in the STATUS column of 'get pods'.
var causesByReason = map[string]report.Cause{
	"Preempted":        report.CausePreempted,
	"Preempting":       report.CausePreemptedByKubelet,
	"DeadlineExceeded": report.CauseDeadlineExceeded,
	"NodeLost":         report.CauseNodeLost,
	"NodeShutdown":     report.CauseNodeShutdown,
	"Shutdown":         report.CauseNodeShutdown,
}

func readReason(reason string) []*clue {
	c := &clue{cause: causesByReason[reason], confidence: report.Certain}
	resource, outOfRoom := strings.CutPrefix(reason, "OutOf")
	switch {
	case outOfRoom:
		c.cause = report.CauseDidNotFit
		c.resource = resource
	case snapshot.IsRefusal(reason):
		c.cause = report.CauseRefused
	case c.cause == "":
		return nil
	}
	return []*clue{c}
}
