package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// field is a label with its text, as in `kubectl describe`. An empty label continues the field before it.
type field struct {
	label, text string
	// tint colours the first word of the text, and labelTint the label.
	tint, labelTint tint
	// isCommand is true for a text that must stay fit to paste.
	isCommand bool
}

// fields are written as one block, with their texts aligned.
type fields []field

// sentences joins the texts that are not empty.
func sentences(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), " ")
}

// onlyIf returns a text if a condition holds, and otherwise "".
func onlyIf(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

// add adds a field, unless all its texts are empty.
func (f *fields) add(label string, texts ...string) { f.addTinted(label, plain, texts...) }

func (f *fields) addTinted(label string, t tint, texts ...string) {
	if text := sentences(texts...); text != "" {
		*f = append(*f, field{label: label, text: text, tint: t})
	}
}

// addMarked adds a field whose label is coloured.
func (f *fields) addMarked(label string, t tint, texts ...string) {
	if text := sentences(texts...); text != "" {
		*f = append(*f, field{label: label, text: text, labelTint: t})
	}
}

func (f *fields) warn(texts ...string) { f.addMarked("Warning", yellow, texts...) }

// addList adds one line for each text, under one label.
func (f *fields) addList(label string, texts []string) {
	for _, text := range texts {
		f.add(label, text)
		label = ""
	}
}

func (f *fields) addCommand(label, command string) {
	if command != "" {
		*f = append(*f, field{label: label, text: command, tint: cyan, isCommand: true})
	}
}

// linesShown is the most lines under one label, unless -o wide is given.
const linesShown = 5

// firstFew returns the first lines of a list, and then a line that counts the rest.
func (p *page) firstFew(lines []string) []string {
	if p.wide || len(lines) <= linesShown+1 {
		return lines
	}
	return append(slices.Clone(lines[:linesShown]), moreInWide(len(lines)-linesShown))
}

func moreInWide(count int) string { return fmt.Sprintf("%d more are shown by -o wide.", count) }

// describe writes a block of fields.
func (p *page) describe(f fields) { p.describeIndented("", f) }

func (p *page) describeIndented(indent string, f fields) {
	width := 0
	for _, each := range f {
		width = max(width, len(each.label)+len(":  "))
	}
	blank := indent + strings.Repeat(" ", width)
	for _, each := range f {
		lead := blank
		if each.label != "" {
			lead = indent + p.paint(cmp.Or(each.labelTint, bold), each.label+":") + strings.Repeat(" ", width-len(each.label)-1)
		}
		if each.isCommand {
			p.writeCommand(lead, each.tint, each.text)
		} else {
			p.sayIndented(lead, blank, each.tint, each.text)
		}
	}
}

// block writes a blank line and then some fields, or nothing if there are none.
func (p *page) block(f fields) {
	if len(f) > 0 {
		p.blank()
		p.describe(f)
	}
}
