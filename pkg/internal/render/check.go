package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// subjectsShown keeps a finding that holds on a thousand nodes from burying the others.
const subjectsShown = 5

func subjectName(f *report.Finding) string {
	name := strings.ToLower(f.SubjectKind) + "/" + f.Metadata.Name
	if f.Metadata.Namespace != "" {
		return name + " in " + f.Metadata.Namespace
	}
	return name
}

// Findings prints the answer of `check`.
func (p *Printer) Findings(list *report.FindingList) error {
	return p.print(answer{
		document: list, notes: list.Notes,
		items:  itemsOf(list.Items, func(f *report.Finding) item { return item{strings.ToLower(f.SubjectKind) + "/" + f.Metadata.Name, f} }),
		fields: []string{"level", "id", "subjectKind", "metadata.namespace", "metadata.name", "evidence", "remedy"},
		human: func(out *page) {
			counts := map[report.Level]int{}
			for rest := list.Items; len(rest) > 0; {
				end := slices.IndexFunc(rest, func(f report.Finding) bool { return f.ID != rest[0].ID || f.Level != rest[0].Level })
				if end < 0 {
					end = len(rest)
				}
				out.finding(rest[:end])
				counts[rest[0].Level] += end
				rest = rest[end:]
			}
			checked := units.Count(list.Checked, "node") + " checked"
			if slices.ContainsFunc(list.Notes, func(n report.Note) bool { return !n.Remark }) {
				checked += ", not all in full"
			}
			out.say(plain, fmt.Sprintf("%s: %s, %s, %s.", checked, units.Count(counts[report.LevelError], "error"),
				units.Count(counts[report.LevelWarning], "warning"), units.Count(counts[report.LevelNote], "note")))
		},
	})
}

func (p *page) finding(alike []report.Finding) {
	first := &alike[0]
	t := map[report.Level]tint{report.LevelError: red, report.LevelWarning: yellow, report.LevelNote: cyan}[first.Level]
	fmt.Fprintf(p, "%s %s\n", p.paint(t, string(first.Level)+":"), p.paint(bold, first.ID))
	for i := range alike {
		if i == subjectsShown && !p.wide {
			p.bullet(faint, fmt.Sprintf("%d more; -o wide shows them all", len(alike)-i))
			break
		}
		if alike[i].SubjectKind == "Cluster" {
			p.bullet(plain, alike[i].Evidence)
		} else {
			p.bullet(plain, subjectName(&alike[i])+": "+alike[i].Evidence)
		}
	}
	p.bullet(faint, "Fix: "+first.Remedy)
	p.blank()
}

func (p *page) bullet(t tint, text string) {
	indent := "  "
	for _, line := range wrap(text, p.proseWidth()-4) {
		fmt.Fprintln(p, indent+p.paint(t, line))
		indent = "    "
	}
}
