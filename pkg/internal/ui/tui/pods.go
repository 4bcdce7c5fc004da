package tui

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podList is a list of pods. Enter opens the page of the selected pod.
type podList struct{ list[report.Pod] }

func podRowType() rowType[report.Pod] {
	mostFirst := func(name string, value func(*report.Pod) *int64) sortOrder[report.Pod] {
		least := new(-units.MaxAmount)
		return sortOrder[report.Pod]{name, func(a, b *report.Pod) int { return cmp.Compare(*cmp.Or(value(b), least), *cmp.Or(value(a), least)) }}
	}
	return rowType[report.Pod]{
		key: func(pod *report.Pod) string { return pod.Metadata.Ref().String() },
		matches: func(pod *report.Pod, filter string) bool {
			return refMatches(pod.Metadata.Ref(), filter) || strings.Contains(pod.Node, filter) || strings.EqualFold(pod.QOSClass, filter)
		},
		orders: []sortOrder[report.Pod]{
			{},
			mostFirst("growth", func(pod *report.Pod) *int64 { return pod.GrowthPerMinute }),
			mostFirst("overage", func(pod *report.Pod) *int64 { return pod.OverageBytes }),
			mostFirst("usage", func(pod *report.Pod) *int64 { return cmp.Or(pod.UsageBytes, pod.UsageCount) }),
			{"name", func(a, b *report.Pod) int {
				return cmp.Or(cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
			}},
		},
	}
}

func refMatches(pod report.Ref, filter string) bool {
	if namespace, name, both := strings.Cut(filter, "/"); both {
		return strings.HasSuffix(pod.Namespace, namespace) && strings.HasPrefix(pod.Name, name)
	}
	return strings.Contains(pod.Name, filter) || strings.Contains(pod.Namespace, filter)
}

func (l *podList) selectedPage() page {
	if l.current() == nil {
		return nil
	}
	return newPodPage(l.current().Metadata.Ref())
}

// podsPage lists the pods that the command line selects.
type podsPage struct {
	podList
	namespace string
}

func newPodsPage(namespace string) *podsPage {
	p := &podsPage{namespace: namespace}
	p.rowType = podRowType()
	return p
}

func (p *podsPage) title() string {
	if p.namespace == "" {
		return "Pods"
	}
	return "Pods in " + p.namespace
}

func (p *podsPage) show(frame *Frame) tea.Cmd {
	if answer := frame.Answer; answer.Err != nil {
		p.fail(answer.Err)
	} else {
		p.set(answer.Pods.Items, answer.Pods.Notes, "No running pods found.")
	}
	return nil
}

func (p *podsPage) draw(c render.Canvas, height int) []string {
	return p.drawRows(c, height, func(c render.Canvas, rows render.Rows[report.Pod]) render.Table { return c.Pods(rows, p.namespace) })
}

func (p *podsPage) details() page {
	if p.current() == nil || p.current().Node == "" {
		return nil
	}
	return newDetailsPage(p.current().Node)
}

// evictionOrderPage shows a summary of one node, and then its pods in eviction order.
type evictionOrderPage struct {
	podList
	name string
	// node is nil if the node no longer exists.
	node *report.Node
}

func newEvictionOrderPage(node string) *evictionOrderPage {
	p := &evictionOrderPage{name: node}
	p.rowType = podRowType()
	return p
}

func (p *evictionOrderPage) title() string { return "Node " + p.name }

func (p *evictionOrderPage) details() page { return newDetailsPage(p.name) }

func (p *evictionOrderPage) show(frame *Frame) tea.Cmd {
	answer := frame.Answers.Node(p.name)
	p.node = answer.Node
	switch {
	case answer.Err != nil:
		p.fail(answer.Err)
	case p.node.QueueLength == nil:
		p.set(p.node.Queue, p.node.Notes, "The eviction order is unknown.")
	default:
		p.set(p.node.Queue, p.node.Notes, "The node runs no pods.")
	}
	return nil
}

func (p *evictionOrderPage) draw(c render.Canvas, height int) (lines []string) {
	if p.node != nil {
		lines = append(c.NodeSummary(p.node), "")
		lines = lines[:min(len(lines), height/2)]
	}
	return append(lines, p.drawRows(c, height-len(lines), render.Canvas.EvictionOrder)...)
}
