package tui

import (
	"math"
	"strings"

	tea "charm.land/bubbletea/v2"
)

const help = `Up, Down, j, k     Move
PgUp, PgDn         Move a screen; Space and b do too
Home, End, g, G    Go to the top or the bottom
Left, Right        Move a wide text sideways
Enter              Open a node's eviction order, or a pod
Esc                Clear the filter, or go back
/                  Filter by a name, a state, a QoS class or a cause
s                  Sort by the next column
p                  Pause or resume
i                  Show the details of the node
d                  Show the terminations
n                  Show the notes
q                  Quit

HEADROOM    How much more the node's pods can use before the kubelet evicts
USAGE       The node's capacity, filled by its usage. Evictions start at ┃
TREND       The latest samples of the headroom
EvictsSoon  At the present rate, the node evicts within ten minutes
RunsOutSoon The same on a node with no threshold, where the kernel acts
~ and ?     An estimate, and an unknown value
…           A shortened name. The other commands accept it as it is`

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	// When Esc and another key arrive together, as over a slow connection, they are read as Alt plus that key. Handle them as two keys.
	if key.Mod.Contains(tea.ModAlt) {
		key.Mod &^= tea.ModAlt
		return tea.Batch(m.press(tea.KeyPressMsg{Code: tea.KeyEscape}), m.press(key))
	}
	switch key.String() {
	case "ctrl+c", "ctrl+\\":
		m.interrupted = true
		return tea.Quit
	case "ctrl+z":
		return m.suspend()
	case "ctrl+l":
		return tea.ClearScreen
	}
	if m.typing && key.Text != "" {
		m.typeText(key.Text)
		return nil
	}
	if m.typing && m.editFilter(key.String()) || m.move(key.String()) {
		return nil
	}
	return m.act(key.String())
}

func (m *model) act(key string) tea.Cmd {
	rows, isList := m.page().(listPage)
	switch key {
	case "q":
		return tea.Quit
	case "esc", "backspace":
		if !isList || rows.filterText() == "" {
			return m.back()
		}
		rows.setFilter("")
	case "p":
		m.paused = !m.paused && m.interval > 0
		return m.showLatest()
	case "?":
		return m.toggle(newHelpPage())
	case "d":
		return m.toggle(newTerminationsPage())
	case "n":
		return m.toggle(newNotesPage(m.notes()))
	}
	if !isList {
		return nil
	}
	switch key {
	case "enter":
		return m.open(rows.selectedPage())
	case "i":
		return m.open(rows.details())
	case "/":
		m.typing = true
	case "s":
		rows.nextOrder()
	}
	return nil
}

// move scrolls the page, and reports whether the key is a movement key.
func (m *model) move(key string) bool {
	const sideways, furthest = 20, math.MaxInt32
	current := m.page()
	switch key {
	case "up", "k":
		current.move(-1, 0)
	case "down", "j":
		current.move(1, 0)
	case "pgup", "b", "ctrl+b":
		current.move(-current.pageSize(), 0)
	case "pgdown", "space", "ctrl+f":
		current.move(current.pageSize(), 0)
	case "home", "g":
		current.move(-furthest, 0)
	case "end", "G":
		current.move(furthest, 0)
	case "left", "h":
		current.move(0, -sideways)
	case "right", "l":
		current.move(0, sideways)
	default:
		return false
	}
	return true
}

func (m *model) typeText(text string) {
	if rows, isList := m.page().(listPage); isList && m.typing {
		rows.setFilter(rows.filterText() + strings.TrimSpace(text))
	}
}

// editFilter changes the filter, and reports whether the key is an editing key.
func (m *model) editFilter(key string) bool {
	rows := m.page().(listPage) // Typing starts only on a list, and no key changes the page during typing.
	switch key {
	case "enter":
		m.typing = false
	case "esc":
		m.typing = false
		rows.setFilter("")
	case "backspace", "ctrl+h":
		typed := []rune(rows.filterText())
		rows.setFilter(string(typed[:max(len(typed)-1, 0)]))
	case "ctrl+u", "ctrl+w":
		rows.setFilter("")
	default:
		return false
	}
	return true
}
