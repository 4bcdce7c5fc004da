package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// podPage explains one pod. Its place shows at once, and its advice when that has been proved.
type podPage struct {
	text
	pod report.Ref
	// asked is the frame of the last question, and waiting is true until that is answered.
	asked   *Frame
	waiting bool
	advised bool
}

// advised brings a page its slow answer.
type advised struct {
	page   *podPage
	answer Answer
}

func newPodPage(pod report.Ref) *podPage {
	return &podPage{pod: pod, text: text{name: "Pod " + pod.String(), aside: true}}
}

// show keeps the last full answer until the next is there, so that the advice does not flicker.
func (p *podPage) show(frame *Frame) tea.Cmd {
	if !p.advised {
		p.set(frame.Answers.Pod(p.pod))
	}
	if p.waiting || p.asked == frame {
		return nil
	}
	p.asked = frame
	p.waiting = true
	return func() tea.Msg { return advised{page: p, answer: frame.Answers.Advise(p.pod)} }
}

func (p *podPage) take(answer Answer, paused bool) {
	if !paused || !p.advised {
		p.set(answer)
	}
	p.waiting = false
	p.advised = true
}

func (p *podPage) place() string {
	if !p.advised {
		return "proving the advice…"
	}
	return p.text.place()
}
