package tui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// These messages come from signals, or from the end of the context.
type (
	interruptMsg struct{}
	suspendMsg   struct{}
	resumeMsg    struct{}
)

// model is the state of the live view, for Bubble Tea.
type model struct {
	screen render.Screen
	// interval is zero for a saved snapshot, which never changes.
	interval time.Duration
	origin   string
	start    tea.Cmd

	// frame is on the screen. latest is the newest frame, which differs from frame only while the view is paused.
	frame, latest *Frame
	paused        bool
	// pages is the stack of open pages. It is never empty, and its last page is on the screen.
	pages []page
	// typing is true while keys go to the filter.
	typing bool

	maySuspend, interrupted bool
	// fatal is the error that ended the view, or nil.
	fatal error
	// restoringTerminal is true from when the view releases the terminal until Bubble Tea has taken it back and reported its size.
	restoringTerminal bool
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
		if m.fatal = message.Fatal; m.fatal != nil {
			return m, tea.Quit
		}
		m.latest = &message
		return m, m.showLatest()
	case adviceMsg:
		message.page.setAdvice(message.answer, m.paused)
	case tea.WindowSizeMsg:
		m.restoringTerminal = false
		m.screen.Width = cmp.Or(message.Width, m.screen.Width)
		m.screen.Height = cmp.Or(message.Height, m.screen.Height)
	case tea.KeyPressMsg:
		return m, m.press(message)
	case tea.PasteMsg:
		m.typeText(message.Content)
	case interruptMsg:
		m.interrupted = true
		return m, tea.Quit
	case suspendMsg:
		return m, m.suspend()
	case resumeMsg:
		return m, m.resume()
	}
	return m, nil
}

func (m *model) showLatest() tea.Cmd {
	// A later draft may lack the node that the user has opened.
	if m.paused || m.frame == m.latest || m.latest.Progress != nil && len(m.pages) > 1 {
		return nil
	}
	m.frame = m.latest
	return m.page().show(m.frame)
}

func (m *model) suspend() tea.Cmd {
	if !m.maySuspend {
		return nil
	}
	m.restoringTerminal = true
	return suspend()
}

// resume does nothing while the terminal is being restored, because a second restore would race with Bubble Tea's checkResize.
func (m *model) resume() tea.Cmd {
	if m.restoringTerminal {
		return nil
	}
	m.restoringTerminal = true
	return restoreTerminal()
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

// toggle opens a page, or closes it if it is already on the screen.
func (m *model) toggle(next page) tea.Cmd {
	if m.page().title() == next.title() {
		return m.back()
	}
	return m.open(next)
}
