package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// page is one screen of the live view, such as the node list or the details of a pod.
type page interface {
	title() string
	// show updates the page from a frame. It may return a command that fetches slow data.
	show(*Frame) tea.Cmd
	// draw returns at most height lines.
	draw(c render.Canvas, height int) []string
	move(down, right int)
	// pageSize is how far PgUp and PgDn move. position describes the scroll position for the bottom line.
	pageSize() int
	position() string
	// notes returns the notes that the page does not draw itself.
	notes() []report.Note
	// hidesPanes reports whether the terminations and notes under the page are hidden.
	hidesPanes() bool
}

// listPage is a page with rows that the user can select, filter and sort.
type listPage interface {
	page
	filterText() string
	setFilter(string)
	nextOrder()
	// selectedPage returns the page for the selected row, and details returns the page for that row's node. Either may be nil.
	selectedPage() page
	details() page
}

// firstPage returns the page that shows the answer to the command line.
func firstPage(answer *Answer, printer render.Printer) page {
	asked := func(frame *Frame) Answer { return frame.Answer }
	switch {
	case answer.Nodes != nil:
		return newNodesPage()
	case answer.Node != nil:
		return newEvictionOrderPage(answer.Node.Metadata.Name)
	case answer.Pods != nil:
		return newPodsPage(answer.Namespace)
	case answer.Pod != nil:
		p := newPodPage(*answer.Pod)
		p.printer = printer
		return p
	}
	return &textPage{answerFrom: asked, text: text{name: "kubectl headroom", printer: printer}}
}
