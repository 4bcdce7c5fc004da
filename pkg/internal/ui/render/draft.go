package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Progress says how many nodes have been checked, while the others are still being read.
type Progress struct{ Checked, Total int }

// Progress returns the line that marks rows as not final.
func (c Canvas) Progress(progress Progress) string {
	text := fmt.Sprintf("Still checking: %d of %d nodes were read. The rows may change.", progress.Checked, progress.Total)
	if progress.Checked == progress.Total {
		text = "Still checking: the nodes were read, but not yet their pods. The rows may change."
	}
	return c.page().paint(bold, text)
}

// Drafts shows early rows on a terminal. Each draft replaces the previous draft.
type Drafts struct {
	Printer *Printer
	// height is the number of lines that are on the screen.
	height int
}

// Nodes shows a draft of `nodes`. It always fits the screen, because a line that has wrapped or scrolled away could not be erased.
func (d *Drafts) Nodes(list *report.NodeList, names Names, progress Progress) {
	p := d.Printer
	canvas := Canvas{Screen: p.OutScreen}
	// If the user presses Enter, the first lines cannot be erased. They must then still read as a draft.
	lines := []string{canvas.Progress(progress)}
	if len(list.Items) > 0 {
		out := &page{Screen: p.OutScreen, noHeaders: p.NoHeaders, wide: p.Format.Wide(), labels: p.Labels, names: names}
		table := out.nodeTable(list)
		lines = append(lines, table.Header...)
		for i := 0; i < len(table.Rows) && len(lines)+len(table.Rows[i]) < p.OutScreen.Height; i++ {
			lines = append(lines, table.Rows[i]...)
		}
	}
	for i := range lines {
		lines[i] = canvas.Clip(lines[i]) + "\n"
	}
	d.replaceWith(lines)
}

// Erase removes the draft from the screen.
func (d *Drafts) Erase() { d.replaceWith(nil) }

// replaceWith ignores a write error, because writing the answer then fails too.
func (d *Drafts) replaceWith(lines []string) {
	text := strings.Join(lines, "")
	if d.height > 0 {
		text = "\r" + ansi.CursorUp(d.height) + ansi.EraseScreenBelow + text
	}
	_, _ = io.WriteString(d.Printer.Out, text)
	d.height = len(lines)
}
