// Command picture turns a screen, as `tmux capture-pane -ep` prints it, into an SVG.
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	columns               = 100
	cellWidth, cellHeight = 8.4, 18
	margin                = 16
	background            = "#0d1117"
)

var colours = map[string]string{"31": "#ff7b72", "32": "#56d364", "33": "#e3b341", "34": "#58a6ff", "35": "#d2a8ff", "36": "#56d4dd"}

// pen is the state that SGR codes set.
type pen struct {
	colour               string
	bold, faint, inverse bool
}

func (p *pen) set(codes string) {
	for code := range strings.SplitSeq(codes, ";") {
		switch code {
		case "", "0":
			*p = pen{}
		case "1":
			p.bold = true
		case "2":
			p.faint = true
		case "7":
			p.inverse = true
		case "49":
		default:
			p.colour = colours[code]
		}
	}
}

func (p pen) attributes() (all string) {
	if p.bold {
		all = ` font-weight="bold"`
	}
	switch {
	case p.inverse:
		all += ` fill="` + background + `"`
	case p.colour != "":
		all += ` fill="` + p.colour + `"`
	case p.faint:
		all += ` fill="#8b949e"`
	}
	return all
}

func main() {
	screen, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(draw(strings.Split(strings.TrimSuffix(string(screen), "\n"), "\n")))
}

// draw places each word by its column, so that the tables line up in any font.
func draw(lines []string) string {
	token := regexp.MustCompile("\x1b\\[([\\d;]*)m|[^\x1b ]+| +")
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %d" font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="14" fill="#c9d1d9">`+"\n",
		columns*cellWidth+2*margin, len(lines)*cellHeight+2*margin)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", background)
	var current pen
	for row, line := range lines {
		x, y := float64(margin), margin+row*cellHeight
		for _, match := range token.FindAllStringSubmatch(line, -1) {
			text := match[0]
			if text[0] == 0x1b {
				current.set(match[1])
				continue
			}
			width := float64(utf8.RuneCountInString(text)) * cellWidth
			if current.inverse {
				fmt.Fprintf(&svg, `<rect x="%.1f" y="%d" width="%.1f" height="%d"/>`, x, y, width, cellHeight)
			}
			if text[0] != ' ' {
				fmt.Fprintf(&svg, `<text x="%.1f" y="%d" textLength="%.1f"%s>%s</text>`, x, y+cellHeight-5, width, current.attributes(), html.EscapeString(text))
			}
			x += width
		}
		svg.WriteString("\n")
	}
	return svg.String() + "</svg>\n"
}
