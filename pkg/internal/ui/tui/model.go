package tui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// What the process is told from outside.
type (
	interruption struct{}
	suspension   struct{}
	resumption   struct{}
)

type model struct {
	screen render.Screen
	// interval is zero for a still.
	interval time.Duration
	origin   string
	start    tea.Cmd

	// frame is the one shown. While the view is paused, latest is newer.
	frame, latest *Frame
	paused        bool
	// pages is never empty, and the last is on the screen.
	pages []page
	// typing is true while keys go to the filter.
	typing bool

	maySuspend, interrupted bool
	// retaking is true from giving the terminal up until Bubble Tea, having taken it back, reports its size.
	retaking bool
}

func newModel(view View, screen render.Screen) *model {
	screen.Width = cmp.Or(screen.Width, 80)
	screen.Height = cmp.Or(screen.Height, 24)
	m := &model{screen: screen, origin: view.Origin, frame: &view.First, latest: &view.First}
	if view.Later != nil {
		m.interval = view.Interval
	}
	m.pages = []page{firstPage(&view.First.Answer, view.Printer)}
	return m
}

func (m *model) page() page { return m.pages[len(m.pages)-1] }

func (m *model) Init() tea.Cmd { return tea.Batch(m.page().show(m.frame), m.start) }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case Frame:
		m.latest = &message
		return m, m.catchUp()
	case advised:
		message.page.take(message.answer, m.paused)
	case tea.WindowSizeMsg:
		m.retaking = false
		m.screen.Width = cmp.Or(message.Width, m.screen.Width)
		m.screen.Height = cmp.Or(message.Height, m.screen.Height)
	case tea.KeyPressMsg:
		return m, m.press(message)
	case tea.PasteMsg:
		m.typeText(message.Content)
	case interruption:
		m.interrupted = true
		return m, tea.Quit
	case suspension:
		return m, m.suspend()
	case resumption:
		return m, m.resume()
	}
	return m, nil
}

func (m *model) catchUp() tea.Cmd {
	if m.paused || m.frame == m.latest {
		return nil
	}
	m.frame = m.latest
	return m.page().show(m.frame)
}

func (m *model) suspend() tea.Cmd {
	if !m.maySuspend {
		return nil
	}
	m.retaking = true
	return suspend()
}

// resume does nothing while the terminal is being taken back: a second go would race with Bubble Tea's checkResize.
func (m *model) resume() tea.Cmd {
	if m.retaking {
		return nil
	}
	m.retaking = true
	return retake()
}

func (m *model) open(next page) tea.Cmd {
	if next == nil {
		return nil
	}
	m.pages = append(m.pages, next)
	return next.show(m.frame)
}

func (m *model) back() tea.Cmd {
	if len(m.pages) == 1 {
		return nil
	}
	m.pages = m.pages[:len(m.pages)-1]
	return m.page().show(m.frame)
}

// toggle opens a page, or leaves it if it is the one on the screen.
func (m *model) toggle(next page) tea.Cmd {
	if m.page().title() == next.title() {
		return m.back()
	}
	return m.open(next)
}
