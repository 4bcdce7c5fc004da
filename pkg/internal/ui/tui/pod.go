package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podPage explains one pod. It shows the pod's rank immediately, and the recommendations once they have been simulated.
type podPage struct {
	text
	pod report.Ref
	// requestedFor is the frame for which advice was last requested. waiting is true until that advice arrives.
	requestedFor *Frame
	waiting      bool
	hasAdvice    bool
}

// adviceMsg delivers the result of Answers.Advise to the page that requested it.
type adviceMsg struct {
	page   *podPage
	answer Answer
}

func newPodPage(pod report.Ref) *podPage {
	return &podPage{pod: pod, text: text{name: "Pod " + pod.String(), fullScreen: true}}
}

// show keeps the previous advice on the screen until the new advice arrives, so that the page does not flicker.
func (p *podPage) show(frame *Frame) tea.Cmd {
	if !p.hasAdvice {
		p.set(frame.Answers.Pod(p.pod))
	}
	if p.waiting || p.requestedFor == frame {
		return nil
	}
	p.requestedFor = frame
	p.waiting = true
	return func() tea.Msg { return adviceMsg{page: p, answer: frame.Answers.Advise(p.pod)} }
}

func (p *podPage) setAdvice(answer Answer, paused bool) {
	if !paused || !p.hasAdvice {
		p.set(answer)
	}
	p.waiting = false
	p.hasAdvice = true
}

func (p *podPage) position() string {
	if !p.hasAdvice {
		return "simulating the advice…"
	}
	return p.text.position()
}
