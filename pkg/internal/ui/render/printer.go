// Package render puts a report into words. It chooses the wording, rounding, colour and layout
// of what the report says. A rule about the cluster belongs in the report, where -o json has it too.
package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Printer writes answers to Out and notes to Err.
type Printer struct {
	Out, Err             io.Writer
	OutScreen, ErrScreen Screen
	Format               Format
	NoHeaders            bool
	Labels               []string
	Names                Names
	// Origin, if set, says that the answer comes from a snapshot.
	Origin string

	// round counts from 1 in a watch that appends, and told holds the notes of the round before.
	round int
	told  []report.Note
}

// NextRound makes the next answer a continuation: with no second header, and with new notes only.
func (p *Printer) NextRound() { p.round++ }

// answer is a report with what each format needs to know about it.
type answer struct {
	document report.Document
	notes    []report.Note
	// at is when the cluster was read, for an answer that can be watched.
	at    time.Time
	items []item
	// namespace is that of the pods that are named without one.
	namespace string
	// fields are the JSON paths that make the columns of -o csv.
	fields []string
	// lastFields follow the columns of -L, where they move no released column.
	lastFields []string
	human      func(*page)
	// metrics is set where -o prometheus applies.
	metrics func(*page)
	// patches is set where -o patch does.
	patches func(*page) error
	// single is true of a detail view, whose tables keep their headers in every round.
	single bool
	// empty is said on Err when there are no items.
	empty string
}

// item is one row of the formats that have rows.
type item struct {
	// name is kind/name, as kubectl takes it.
	name     string
	document report.Document
}

func itemsOf[Item any](all []Item, one func(*Item) item) []item {
	items := make([]item, len(all))
	for i := range all {
		items[i] = one(&all[i])
	}
	return items
}

// print builds the whole answer before writing any of it, so that an error leaves no half of one.
func (p *Printer) print(a answer) error {
	out := &page{Screen: p.OutScreen, noHeaders: p.NoHeaders, labels: p.Labels, names: p.Names}
	out.wide = p.Format.Wide() || p.Format.columns != nil
	out.names.home = a.namespace
	out.appending = p.round > 0
	switch {
	case p.round <= 1:
	case p.Format.name == "yaml":
		out.WriteString("---\n")
	case a.single && p.Format.Human():
		out.blank()
	default:
		out.noHeaders = true
	}
	if err := p.fill(out, a); err != nil {
		return err
	}
	if _, err := out.WriteTo(p.Out); err != nil {
		return err
	}
	if len(a.items) == 0 && a.empty != "" && p.Format.Human() {
		p.Tell(a.empty)
	}
	p.Notes(a.notes)
	return nil
}

// Notes writes each note that is new, and then where the answer came from.
func (p *Printer) Notes(notes []report.Note) {
	fresh := slices.DeleteFunc(slices.Clone(notes), func(note report.Note) bool {
		return slices.ContainsFunc(p.told, func(old report.Note) bool { return old.ID == note.ID && slices.Equal(old.Nodes, note.Nodes) })
	})
	if p.round > 0 {
		p.told = notes
	}
	if p.ErrScreen.Terminal {
		for _, text := range p.Names.noteTexts(fresh) {
			p.Tell("Note: " + text)
		}
	} else {
		for _, note := range fresh {
			p.Tell("Note: " + note.Message)
		}
	}
	if p.Origin != "" {
		p.Tell(p.Origin)
	}
}

func (p *Printer) fill(out *page, a answer) error {
	switch {
	case p.Format.Human():
		a.human(out)
	case p.Format.name == "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "    ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(a.document)
	case p.Format.name == "yaml":
		text, err := yaml.Marshal(a.document)
		out.Write(text)
		return err
	case p.Format.name == "name":
		for _, item := range a.items {
			fmt.Fprintln(out, Plain(item.name))
		}
	case p.Format.name == "prometheus" && a.metrics == nil:
		return errors.New("-o prometheus is for 'kubectl headroom nodes' and 'check'; use -o json here")
	case p.Format.name == "prometheus":
		a.metrics(out)
	case p.Format.name == PatchFormat:
		return a.patches(out)
	case p.Format.name == "csv":
		return writeCSV(out, a)
	case p.Format.columns != nil:
		return writeColumns(out, p.Format.columns, a.items)
	default:
		object, err := toUnstructured(a.document)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		if err := p.Format.template.PrintObj(object, &text); err != nil {
			firstLine, _, _ := strings.Cut(err.Error(), "\n")
			cause := strings.TrimSuffix(firstLine, ". Printing more information for debugging the template:")
			return fmt.Errorf("-o %s: %s; -o json shows the fields", p.Format.name, cause)
		}
		out.WriteString(escape(text.String(), "\n\t\r"))
	}
	return nil
}

// Tell writes one line to Err, which a terminal gets in as many as it needs. What cannot be written has nowhere else to go.
func (p *Printer) Tell(text string) {
	lines := []string{text}
	if width := p.ErrScreen.Width; width > 0 && displayWidth(text) > width {
		lines = wrap(text, width-2)
	}
	indent := ""
	for _, line := range lines {
		fmt.Fprintln(p.Err, indent+(&page{Screen: p.ErrScreen}).paint(faint, line))
		indent = "  "
	}
}
