package render

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Live is a terminal that is redrawn in place. It uses the alternate screen, so closing it restores what was there.
type Live struct {
	out  io.Writer
	last string
}

// NewLive takes over a terminal.
func NewLive(out io.Writer) *Live {
	fmt.Fprint(out, "\x1b[?1049h\x1b[?25l")
	return &Live{out: out}
}

// Close gives the terminal back.
func (l *Live) Close() { fmt.Fprint(l.out, "\x1b[H\x1b[J\x1b[?25h\x1b[?1049l") }

// Draw fits an answer and its notes to the window. The middle gives way first, as the worst rows
// are at the top and the tally and the news at the bottom.
func (l *Live) Draw(screen Screen, title, answer, notes string) error {
	lines := func(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
	page := &page{Screen: screen}
	body := append([]string{page.paint(faint, title)}, lines(answer)...)
	foot := lines(notes)
	height := max(screen.Height, 6)
	foot = foot[:min(len(foot), height/3)]
	if over := len(body) + len(foot) - height; over > 0 {
		kept := len(body) - over - 2
		body = append(body[:kept:kept], page.paint(faint, fmt.Sprintf("(%d more lines)", over+1)), body[len(body)-1])
	}
	body = append(body, foot...)
	for i := range body {
		body[i] = "\x1b[2K" + clip(body[i], screen.Width)
	}
	frame := "\x1b[H" + strings.Join(body, "\r\n") + "\x1b[0m"
	if len(body) < height {
		frame += "\r\n\x1b[J"
	}
	if frame == l.last {
		return nil
	}
	l.last = frame
	_, err := io.WriteString(l.out, frame)
	return err
}

var colourOrRune = regexp.MustCompile("\x1b\\[[\\d;]*m|.")

// clip cuts a line to a width and keeps its colour codes.
func clip(line string, width int) string {
	room := width
	return colourOrRune.ReplaceAllStringFunc(line, func(token string) string {
		if token[0] == 0x1b || width <= 0 {
			return token
		}
		room -= displayWidth(token)
		if room < 0 {
			return ""
		}
		return token
	})
}
