package render

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
)

// command writes one to paste, under the text of a field.
func (p *page) command(text string) {
	if text != "" {
		p.labelledCommand("", text)
	}
}

func (p *page) labelledCommand(label, text string) {
	lead := fmt.Sprintf("  %s%*s", p.paint(bold, label), max(labelWidth-2-len(label), 1), "")
	p.writeCommand(lead, cyan, text)
}

// next points to the command that goes on from this answer.
func (p *page) next(text string) { p.writeCommand("Next: ", bold, text) }

func (p *page) writeCommand(lead string, t tint, text string) {
	if p.printedCommands == nil {
		p.printedCommands = map[string]bool{}
	}
	p.printedCommands[text] = true
	indent := displayWidth(lead)
	lines := []string{Plain(text)}
	// Windows has no one way to continue a line.
	if p.Width > 0 && runtime.GOOS != "windows" {
		lines = continued(Plain(text), max(p.Width-indent, 40))
	}
	for _, line := range lines {
		fmt.Fprintln(p, lead+p.paint(t, line))
		lead = strings.Repeat(" ", indent+2)
	}
}

var (
	shellWord = regexp.MustCompile(`(?:[^\s'\\]|\\.|'[^']*')+`)
	// quotedJSON is a word within which a line break changes nothing, and jsonPiece ends where one may go.
	quotedJSON = regexp.MustCompile(`^'[{\[][^']*'$`)
	jsonPiece  = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^"{\[,])*[{\[,]?`)
)

// continued breaks a command into lines that a shell takes as the one. The later lines leave room for an indent.
func continued(command string, width int) []string {
	const goesOn = ` \`
	words := shellWord.FindAllString(command, -1)
	if displayWidth(command) <= width || strings.Join(words, " ") != command {
		return []string{command}
	}
	room := width - 2 - len(goesOn)
	lines := []string{""}
	add := func(space, piece, ending string) {
		last := &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = piece
		case displayWidth(*last+space+piece) <= room:
			*last += space + piece
		default:
			*last += ending
			lines = append(lines, piece)
		}
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && isFlagWithValue(word, words[i+1]) && displayWidth(word+" "+words[i+1]) <= room {
			i++
			word += " " + words[i]
		}
		if word == "&&" {
			lines[len(lines)-1] += goesOn
			lines = append(lines, "")
		}
		pieces := []string{word}
		if displayWidth(word) > room && quotedJSON.MatchString(word) {
			pieces = jsonPiece.FindAllString(word, -1)
		}
		add(" ", pieces[0], goesOn)
		for _, piece := range pieces[1:] {
			add("", piece, "")
		}
	}
	return lines
}

func isFlagWithValue(word, next string) bool {
	return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !strings.HasPrefix(next, "-")
}
