package render

import (
	"regexp"
	"strings"
)

// fillLines puts as many pieces on each line as fit the width, and never breaks a piece. A piece includes the spaces after it.
// All text is wrapped here. ansi.Wrap is not used because it always breaks at hyphens, and so would split pod names and flags.
func fillLines(pieces []string, width int) (lines []string) {
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && displayWidth(strings.TrimRight(lines[last]+piece, " ")) <= width {
			lines[last] += piece
		} else {
			lines = append(lines, piece)
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

// wordOrCommand matches a word, or a whole kubectl command in single quotes. The command's arguments may have shell quotes of their own.
var wordOrCommand = regexp.MustCompile(`'kubectl(?: +(?:[^\s']+|'[^']*'(?:\\''[^']*')*))*'\S*|\S+`)

// wrap breaks prose at spaces. A quoted command stays on one line, so that nobody copies it without its --context flag.
func wrap(text string, width int) []string { return wrapAfter(0, text, width) }

// wrapAfter is wrap for a first line of which some columns are already used.
func wrapAfter(used int, text string, width int) []string {
	words := wordOrCommand.FindAllString(text, -1)
	if words == nil {
		return nil
	}
	for i := range words {
		words[i] += " "
	}
	filler := strings.Repeat(" ", max(used, 0))
	words[0] = filler + words[0]
	lines := fillLines(words, width)
	lines[0] = lines[0][len(filler):]
	return lines
}

var partOfName = regexp.MustCompile(`[^-/.]*[-/.]|[^-/.]+`)

// wrapCell breaks a table cell into lines that are never wider than the column.
// A word that is too long is broken after a hyphen, slash or dot, or else between any two characters.
func wrapCell(text string, width int) []string {
	var pieces []string
	for _, word := range cellWords(text) {
		if displayWidth(strings.TrimRight(word, " ")) <= width {
			pieces = append(pieces, word)
			continue
		}
		for _, part := range partOfName.FindAllString(word, -1) {
			if displayWidth(strings.TrimRight(part, " ")) <= width {
				pieces = append(pieces, part)
			} else {
				pieces = append(pieces, strings.Split(part, "")...)
			}
		}
	}
	return fillLines(pieces, width)
}

// cellWords splits a text after each space and comma.
func cellWords(text string) (words []string) {
	for text != "" {
		end := strings.IndexAny(text, " ,") + 1
		if end == 0 {
			end = len(text)
		}
		words = append(words, text[:end])
		text = text[end:]
	}
	return words
}
