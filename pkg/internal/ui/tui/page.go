package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// page is one thing to look at.
type page interface {
	title() string
	// show takes in a frame. The command, if any, fetches what is slow.
	show(*Frame) tea.Cmd
	// draw returns at most so many lines.
	draw(c render.Canvas, height int) []string
	move(down, right int)
	// screenful is how far down it showed when it was last drawn, and place says where that was.
	screenful() int
	place() string
	// notes are those that it does not draw itself.
	notes() []report.Note
	// isAside is true of a page that has the screen to itself.
	isAside() bool
}

// listPage is a page with rows to pick from.
type listPage interface {
	page
	filterText() string
	setFilter(string)
	nextOrder()
	// opened returns the page of the selected row, and details that of its node. Either may be nil.
	opened() page
	details() page
}

// firstPage shows the answer to the command line.
func firstPage(answer *Answer, printer render.Printer) page {
	asked := func(frame *Frame) Answer { return frame.Answer }
	switch {
	case answer.Nodes != nil:
		return newNodesPage()
	case answer.Node != nil:
		return newQueuePage(answer.Node.Metadata.Name)
	case answer.Pods != nil:
		return newPodsPage(answer.Namespace)
	case answer.Pod != nil:
		p := newPodPage(*answer.Pod)
		p.printer = printer
		return p
	}
	return &textPage{ask: asked, text: text{name: "kubectl headroom", printer: printer}}
}
