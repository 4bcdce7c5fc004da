// Command picture draws what a terminal shows for some commands on the demo, as docs/demo.svg.
// Run it from the repository's root, on Linux: go run ./test/picture
package main

import (
	"fmt"
	"html"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	columns               = 100
	cellWidth, cellHeight = 8.4, 18
	margin                = 16
)

// styles maps the colour codes that the plugin uses.
var styles = map[string]string{
	"1": `font-weight="bold" fill="#ffffff"`, "2": `fill="#8b949e"`, "1;31": `font-weight="bold" fill="#ff7b72"`,
	"32": `fill="#56d364"`, "33": `fill="#e3b341"`, "34": `fill="#58a6ff"`, "1;35": `font-weight="bold" fill="#d2a8ff"`, "36": `fill="#56d4dd"`,
}

func main() {
	var lines []string
	for _, args := range []string{"nodes --demo", "nodes app-1 --demo"} {
		// script gives the command a real terminal.
		command := exec.Command("script", "-qec", fmt.Sprintf("stty cols %d; go run ./cmd/kubectl-headroom %s 2>/dev/null", columns, args), os.DevNull)
		command.Env = append(os.Environ(), "TERM=xterm")
		output, err := command.Output()
		if err != nil {
			log.Fatalf("%s: %v\n%s", args, err, output)
		}
		lines = append(lines, "\x1b[2m$ \x1b[1mkubectl headroom "+args)
		lines = append(lines, strings.Split(string(output), "\r\n")...)
	}
	if err := os.WriteFile("docs/demo.svg", []byte(draw(lines[:len(lines)-1])), 0o644); err != nil {
		log.Fatal(err)
	}
}

// draw places each word by its column, so that the tables line up in any font.
func draw(lines []string) string {
	token := regexp.MustCompile("\x1b\\[([\\d;]*)m|[^\x1b ]+| +")
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %d" font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="14" fill="#c9d1d9">`+"\n",
		columns*cellWidth+2*margin, len(lines)*cellHeight+2*margin)
	svg.WriteString(`<rect width="100%" height="100%" rx="8" fill="#0d1117"/>` + "\n")
	for row, line := range lines {
		column, style := 0, ""
		for _, match := range token.FindAllStringSubmatch(line, -1) {
			text, width := match[0], utf8.RuneCountInString(match[0])
			if text[0] == 0x1b {
				style = styles[match[1]]
				continue
			}
			if text[0] != ' ' {
				fmt.Fprintf(&svg, `<text x="%.1f" y="%d" textLength="%.1f" %s>%s</text>`,
					margin+float64(column)*cellWidth, margin+(row+1)*cellHeight-5, float64(width)*cellWidth, style, html.EscapeString(text))
			}
			column += width
		}
		svg.WriteString("\n")
	}
	return svg.String() + "</svg>\n"
}
