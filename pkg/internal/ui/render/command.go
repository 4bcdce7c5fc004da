package render

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
)

// next writes the command to run after reading this answer. It writes nothing for an empty command, or in the rounds of a watch.
func (p *page) next(command string) {
	if command != "" && !p.appending {
		p.writeCommand(p.paint(bold, "Next:")+" ", cyan, command)
	}
}

// writeCommand writes a command for the user to copy.
func (p *page) writeCommand(lead string, t tint, text string) {
	indent := displayWidth(lead)
	lines := []string{Plain(text)}
	// cmd.exe and PowerShell continue lines differently, so commands are not split on Windows.
	if p.Width > 0 && runtime.GOOS != "windows" {
		lines = splitCommand(Plain(text), max(p.Width-indent, 40))
	}
	for _, line := range lines {
		fmt.Fprintln(p, lead+p.paint(t, line))
		lead = strings.Repeat(" ", indent+2)
	}
}

var (
	shellWord = regexp.MustCompile(`(?:[^\s'\\]|\\.|'[^']*')+`)
	// quotedJSON matches a quoted JSON argument, which can contain line breaks. jsonPiece matches up to the next place for one.
	quotedJSON = regexp.MustCompile(`^'[{\[][^']*'$`)
	jsonPiece  = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^"{\[,])*[{\[,]?`)
)

// splitCommand breaks a command into lines that a shell still reads as the same command. Each line leaves space for an indent.
func splitCommand(command string, width int) []string {
	const continuation = ` \`
	words := shellWord.FindAllString(command, -1)
	if displayWidth(command) <= width || strings.Join(words, " ") != command {
		return []string{command}
	}
	maxWidth := width - 2 - len(continuation)
	lines := []string{""}
	add := func(space, piece, ending string) {
		last := &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = piece
		case displayWidth(*last+space+piece) <= maxWidth:
			*last += space + piece
		default:
			*last += ending
			lines = append(lines, piece)
		}
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && isFlagWithValue(word, words[i+1]) && displayWidth(word+" "+words[i+1]) <= maxWidth {
			i++
			word += " " + words[i]
		}
		if word == "&&" {
			lines[len(lines)-1] += continuation
			lines = append(lines, "")
		}
		pieces := []string{word}
		if displayWidth(word) > maxWidth && quotedJSON.MatchString(word) {
			pieces = jsonPiece.FindAllString(word, -1)
		}
		add(" ", pieces[0], continuation)
		for _, piece := range pieces[1:] {
			add("", piece, "")
		}
	}
	return lines
}

func isFlagWithValue(word, next string) bool {
	return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !strings.HasPrefix(next, "-")
}
