package pasted

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)
	// quoting is what mail and Markdown put before a line.
	quoting = regexp.MustCompile(`^(?: {0,3}>)+ ?`)
	fence   = regexp.MustCompile("^\\s*(?:```+|~~~+)\\w*\\s*$|^\\s*\\{(?:code|noformat)[^}]*\\}\\s*$")

	// typography is what chat and word processors make of plain characters.
	typography = strings.NewReplacer(
		"\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\u00a0", " ",
		"“", `"`, "”", `"`, "‘", "'", "’", "'", "&quot;", `"`, "&gt;", ">", "&lt;", "<",
	)
)

// clean returns the lines of a text without what was added on its way from a terminal.
func clean(text string) []string {
	text = colour.ReplaceAllString(typography.Replace(text), "")
	lines := strings.Split(unquote(text), "\n")
	for i, line := range lines {
		line = quoting.ReplaceAllString(line, "")
		if fence.MatchString(line) {
			line = ""
		}
		if strings.HasPrefix(line, "`") || strings.HasSuffix(line, "`") {
			line = strings.Trim(line, "`")
		}
		lines[i] = line
	}
	return dedent(lines)
}

// dedent takes off the four spaces that make a block of code in Markdown, from each paragraph that has them throughout.
func dedent(lines []string) []string {
	const indent = "    "
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && strings.TrimSpace(lines[end]) != "" {
			end++
		}
		paragraph := lines[start:end]
		if !slices.ContainsFunc(paragraph, func(line string) bool { return !strings.HasPrefix(line, indent) }) {
			for i, line := range paragraph {
				paragraph[i] = line[len(indent):]
			}
		}
		start = end
	}
	return lines
}

// unquote takes off quotation marks around the whole text.
func unquote(text string) string {
	trimmed := strings.TrimSpace(text)
	for _, mark := range []string{`"`, "'"} {
		inner, opens := strings.CutPrefix(trimmed, mark)
		inner, closes := strings.CutSuffix(inner, mark)
		if opens && closes && !strings.Contains(strings.SplitN(inner, "\n", 2)[0], mark+":") {
			return inner
		}
	}
	return text
}

// narrowest is the least width that is taken for a terminal's.
const narrowest = 40

// structural finds the lines of YAML and JSON that start in the first column.
var structural = regexp.MustCompile(`^(?:(?:apiVersion|kind|metadata|spec|status|items):|- \w|---|[{}\]],?$)`)

// rejoin undoes a terminal's wrapping, which cuts every long line at one width, in the middle of a word if need be.
func rejoin(lines []string) []string {
	width := wrapWidth(lines)
	if width < narrowest {
		return lines
	}
	cuts := findCuts(lines, width)
	var whole []string
	var line strings.Builder
	for i, part := range lines {
		line.WriteString(part)
		if !cuts[i] {
			whole = append(whole, line.String())
			line.Reset()
		}
	}
	return whole
}

// wrapWidth returns the length of the longest line, unless that is one of a kind and several share the next:
// a sentence above a paste is not wrapped with it.
func wrapWidth(lines []string) int {
	var lengths []int
	for _, line := range lines {
		lengths = append(lengths, utf8.RuneCountInString(line))
	}
	slices.Sort(lengths)
	slices.Reverse(lengths)
	const several, mostSentences = 3, 4
	for i := range min(mostSentences, len(lengths)-several+1) {
		if lengths[i] == lengths[i+several-1] {
			return lengths[i]
		}
	}
	return lengths[0]
}

// findCuts marks the lines that go on in the next.
func findCuts(lines []string, width int) []bool {
	var atMargin, beforeSpace []int
	endsEarly := 0
	for i := range len(lines) - 1 {
		next := lines[i+1]
		length := utf8.RuneCountInString(lines[i])
		switch {
		case length < width/2, length > width, next == "", structural.MatchString(next), formOf(strings.TrimSpace(next), lines[i+2:]) != prose:
		case strings.HasPrefix(next, "  ") && length == width:
			beforeSpace = append(beforeSpace, i)
		case length == width:
			atMargin = append(atMargin, i)
		case !strings.HasPrefix(next, " "):
			endsEarly++
		}
	}
	cuts := make([]bool, len(lines))
	// Mail breaks lines between words, so most of them end early, and one that does not is chance.
	if len(atMargin) == 0 || endsEarly > len(atMargin) {
		return cuts
	}
	// Some line is always the longest, so one line at the margin is weak evidence of a wrap.
	// If that line ends in a name, joining could make unrelated text a part of the name, which is printed.
	if len(atMargin) == 1 && len(beforeSpace) == 0 && endsInName.MatchString(lines[atMargin[0]]) {
		return cuts
	}
	for _, i := range atMargin {
		cuts[i] = true
	}
	// A cut can fall in a table's padding.
	for _, i := range beforeSpace {
		cuts[i] = !isIndentedEntry(lines[i+1])
	}
	return cuts
}

// endsInName matches the messages whose last word can be any name.
var endsInName = regexp.MustCompile(`(?:on node|priority pod:|Evicted pod:|Disrupting Node:|assigned \S+ to) \S*[a-z0-9]$`)

var indentedEntry = regexp.MustCompile(`^\s+(?:- |"?[\w./-]+"?:(?: |$)|[{}\]],?$)`)

func isIndentedEntry(line string) bool { return indentedEntry.MatchString(line) }
