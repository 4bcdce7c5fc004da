package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// subjectsShown is the most objects listed for one finding, so that a finding on a thousand nodes does not hide the others.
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
	named := func(f *report.Finding) item { return item{strings.ToLower(f.SubjectKind) + "/" + f.Metadata.Name, f} }
	return p.print(answer{
		document:   list,
		notes:      list.Notes,
		items:      itemsOf(list.Items, named),
		fields:     []string{"level", "id", "subjectKind", "metadata.namespace", "metadata.name", "evidence", "remedy"},
		lastFields: []string{"basis"},
		metrics:    func(out *page) { writeFindingMetrics(out, list) },
		human:      func(out *page) { out.findings(list) },
	})
}

func (p *page) findings(list *report.FindingList) {
	counts := map[report.Level]int{}
	for rest := list.Items; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(f report.Finding) bool {
			return f.ID != rest[0].ID || f.Level != rest[0].Level || f.Remedy != rest[0].Remedy && !f.Advised && !rest[0].Advised
		})
		if end < 0 {
			end = len(rest)
		}
		p.finding(rest[:end])
		counts[rest[0].Level] += end
		rest = rest[end:]
	}
	checked := units.Count(list.Checked, "node") + " checked"
	if slices.ContainsFunc(list.Notes, func(n report.Note) bool { return !n.Remark }) {
		checked += ", not all in full"
	}
	p.say(plain, fmt.Sprintf("%s: %s, %s, %s.", checked, units.Count(counts[report.LevelError], "error"),
		units.Count(counts[report.LevelWarning], "warning"), units.Count(counts[report.LevelNote], "note")))
	if list.Command != "" {
		p.next(list.Command)
	}
}

func levelTint(level report.Level) tint {
	switch level {
	case report.LevelError:
		return red
	case report.LevelWarning:
		return yellow
	}
	return cyan
}

func (p *page) finding(group []report.Finding) {
	first := &group[0]
	fmt.Fprintf(p, "%s %s\n", p.paint(levelTint(first.Level), string(first.Level)+":"), p.paint(bold, first.ID))
	for i := range group {
		if i == subjectsShown && !p.wide {
			p.bullet(faint, fmt.Sprintf("%d more; -o wide shows them all", len(group)-i))
			break
		}
		if group[i].SubjectKind == "Cluster" {
			p.bullet(plain, group[i].Evidence)
		} else {
			p.bullet(plain, subjectName(&group[i])+": "+group[i].Evidence)
		}
		if group[i].Advised {
			p.bullet(faint, "Fix: "+group[i].Remedy)
		}
	}
	if i := slices.IndexFunc(group, func(f report.Finding) bool { return !f.Advised }); i >= 0 {
		p.bullet(faint, "Fix: "+group[i].Remedy)
	}
	p.blank()
}

func (p *page) bullet(t tint, text string) {
	indent := "  "
	for _, line := range wrap(text, p.proseWidth()-4) {
		fmt.Fprintln(p, indent+p.paint(t, line))
		indent = "    "
	}
}
