package render

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// lineWidth is the width at which prose wraps, except on a terminal that is narrower.
const lineWidth = 100

// Screen describes where output goes.
type Screen struct {
	Terminal, Color bool
	// Dumb is true for a terminal that cannot move its cursor.
	Dumb bool
	// Width and Height are zero when they are unknown.
	Width, Height int
}

const reset = "\x1b[0m"

// tint is a colour or text style, written as the parameter of an ANSI SGR escape sequence.
type tint string

const (
	plain   tint = ""
	bold    tint = "1"
	faint   tint = "2"
	inverse tint = "1;7"
	red     tint = "1;31"
	green   tint = "32"
	yellow  tint = "1;33"
	blue    tint = "34"
	magenta tint = "1;35"
	cyan    tint = "36"
)

func stateTint(state report.State) tint {
	switch state {
	case report.Unknown:
		return magenta
	case report.Evicting:
		return red
	case report.Tight:
		return yellow
	case report.NoEviction:
		return cyan
	case report.OK:
		return green
	}
	return plain
}

// page is the buffer in which an answer is built. Text from the cluster must go through paint or Plain, which escape control characters.
type page struct {
	Screen
	bytes.Buffer
	wide, noHeaders bool
	// maxLines is the number of lines that a list may fill, with what follows it. It is zero if there is no bound.
	maxLines int
	// otherLines is the number of lines that the notes take beside the answer.
	otherLines int
	// appending is true in a watch that adds to its earlier output.
	appending bool
	// live is true for the lists of the live view.
	live bool
	// labels are the label keys given with -L.
	labels []string
	names  Names
}

// paint escapes a text, and colours it if the screen has colour.
func (p *page) paint(t tint, text string) string {
	text = Plain(text)
	if !p.Color || t == plain || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + reset
}

func (p *page) blank() { p.WriteByte('\n') }

// say writes a wrapped paragraph.
func (p *page) say(t tint, text string) { p.sayIndented("", "", t, text) }

// sayIndented writes a wrapped paragraph. lead starts the first line, and indent every other. A colour marks only the first word,
// because a whole paragraph in yellow is hard to read on a light background.
func (p *page) sayIndented(lead, indent string, t tint, text string) {
	for i, line := range wrapAfter(displayWidth(lead)-len(indent), p.withShortNodeNames(text), p.proseWidth()-len(indent)) {
		switch word, rest, _ := strings.Cut(line, " "); {
		case t == bold || t == faint:
			line = p.paint(t, line)
		case i == 0:
			line = p.paint(t, word) + Plain(onlyIf(rest != "", " "+rest))
		default:
			line = Plain(line)
		}
		fmt.Fprintln(p, lead+line)
		lead = indent
	}
}

// withShortNodeNames shortens the node names in a text for a terminal.
func (p *page) withShortNodeNames(text string) string {
	if !p.limitsWidth() {
		return text
	}
	return p.names.withoutDomains(text)
}

// draft returns the lines that a function would write, and leaves the page as it is.
func (p *page) draft(write func(*page)) []string {
	other := *p
	other.Buffer = bytes.Buffer{}
	write(&other)
	return other.lines()
}

// onOneScreen writes an answer with as many of its optional fields as fit in 24 lines, with its notes. -o wide keeps all of them.
// The last level leaves out the blank lines too.
func (p *page) onOneScreen(write func(p *page, leftOut int)) {
	const height, withoutBlankLines = 24, 4
	leftOut := 0
	for !p.wide && leftOut < withoutBlankLines && len(p.draft(func(d *page) { write(d, leftOut) }))+p.otherLines > height {
		leftOut++
	}
	for _, line := range p.draft(func(d *page) { write(d, leftOut) }) {
		if line != "" || leftOut < withoutBlankLines {
			fmt.Fprintln(p, line)
		}
	}
}

// flow writes pieces that are already coloured. A pipe gets one line, and a terminal gets as many as it needs.
func (p *page) flow(indent string, pieces []string) {
	width := math.MaxInt
	if p.Width > 0 {
		width = p.Width - len(indent)
	}
	for _, line := range fillLines(pieces, width) {
		fmt.Fprintln(p, indent+line)
	}
}

// writeLines writes lines that are already coloured and escaped.
func (p *page) writeLines(lines []string) {
	for _, line := range lines {
		p.WriteString(line)
		p.WriteByte('\n')
	}
}

func (p *page) proseWidth() int {
	if p.Width > 0 {
		return max(min(p.Width, lineWidth), 40)
	}
	return lineWidth
}
