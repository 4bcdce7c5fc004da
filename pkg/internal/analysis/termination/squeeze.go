package termination

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// squeezed is a text without its spaces and quotes, so that no line wrap and no escaping can break a pattern.
type squeezed struct {
	text string
	raw  string
	// origins has the offset in raw of each byte of text.
	origins []int
}

// lineEscapes are the line breaks of a text that was quoted. Their stand-ins are as long, which keeps the offsets.
var lineEscapes = strings.NewReplacer(`\n`, "  ", `\r`, "  ")

func squeeze(raw string) squeezed {
	raw = lineEscapes.Replace(strings.ToValidUTF8(raw, "?"))
	var text strings.Builder
	origins := make([]int, 0, len(raw))
	for offset, r := range raw {
		if unicode.IsSpace(r) || isQuoting(r) {
			continue
		}
		text.WriteRune(r)
		for i := range utf8.RuneLen(r) {
			origins = append(origins, offset+i)
		}
	}
	return squeezed{text: text.String(), raw: raw, origins: origins}
}

func isQuoting(r rune) bool {
	return unicode.Is(unicode.Quotation_Mark, r) || strings.ContainsRune("`>|\\\ufeff", r)
}

func (s squeezed) slice(start, end int) squeezed {
	return squeezed{text: s.text[start:end], raw: s.raw, origins: s.origins[start:end]}
}

// words returns the text with its spaces again, on one line.
func (s squeezed) words() string {
	if s.text == "" {
		return ""
	}
	span := s.raw[s.origins[0] : s.origins[len(s.origins)-1]+1]
	return strings.Join(strings.Fields(span), " ")
}

// wordsWithQuotes is words, with the quotation marks at either end that pair with a mark inside the text.
func (s squeezed) wordsWithQuotes() string {
	words := s.words()
	if !strings.Contains(words, `"`) {
		return words
	}
	if strings.HasPrefix(s.raw[s.origins[len(s.origins)-1]+1:], `"`) {
		words += `"`
	}
	if strings.Count(words, `"`)%2 == 1 && strings.HasSuffix(s.raw[:s.origins[0]], `"`) {
		words = `"` + words
	}
	return words
}

// firstWord returns the text up to its first space.
func (s squeezed) firstWord() squeezed {
	for i := 1; i < len(s.text); i++ {
		if s.origins[i] != s.origins[i-1]+1 {
			return s.slice(0, i)
		}
	}
	return s
}

// lineAt returns the line that holds a place of the text, or as much of it as a message can be.
func (s squeezed) lineAt(place int) string {
	const most = 500
	origin := s.origins[place]
	before := s.raw[max(origin-most, 0):origin]
	after := s.raw[origin:min(origin+most, len(s.raw))]
	after, _, _ = strings.Cut(after, "\n")
	line := before[strings.LastIndexByte(before, '\n')+1:] + after
	return strings.Join(strings.Fields(strings.ToValidUTF8(line, "")), " ")
}

// match is one place where a pattern was found.
type match struct {
	in      squeezed
	pattern *regexp.Regexp
	offsets []int
}

// find returns the first match, or nil.
func (s squeezed) find(pattern *regexp.Regexp) *match {
	offsets := pattern.FindStringSubmatchIndex(s.text)
	if offsets == nil {
		return nil
	}
	return &match{in: s, pattern: pattern, offsets: offsets}
}

func (s squeezed) findAll(pattern *regexp.Regexp) []*match {
	var matches []*match
	for _, offsets := range pattern.FindAllStringSubmatchIndex(s.text, -1) {
		matches = append(matches, &match{in: s, pattern: pattern, offsets: offsets})
	}
	return matches
}

func (m *match) start() int { return m.offsets[0] }

func (m *match) end() int { return m.offsets[1] }

// group returns the first group of that name that took part in the match. It is empty if there is none.
func (m *match) group(name string) squeezed {
	for i, groupName := range m.pattern.SubexpNames() {
		if groupName == name && m.offsets[2*i] >= 0 {
			return m.in.slice(m.offsets[2*i], m.offsets[2*i+1])
		}
	}
	return squeezed{}
}

// name returns a group that has no spaces of its own.
func (m *match) name(group string) string { return m.group(group).text }

// objectName returns a group that names an object, or "" if the pattern has matched a sentence instead.
// At the end of a match only the first word counts, because the pattern also matches the text that follows.
func (m *match) objectName(group string) string {
	name := m.group(group)
	switch {
	case name.text == "":
		return ""
	case m.endsWith(m.pattern.SubexpIndex(group)):
		return strings.TrimRight(name.firstWord().text, ".")
	case len(strings.Fields(name.words())) > 2: // A wrapped line can break a name in two.
		return ""
	}
	return name.text
}

// hasProseForName reports whether the pattern has matched a sentence where it expects a name.
func (m *match) hasProseForName() bool {
	return slices.ContainsFunc([]string{"container", "emptyDir", "node", "preemptor", "reasonName"}, func(group string) bool {
		return m.name(group) != "" && m.objectName(group) == ""
	})
}

func (m *match) endsWith(group int) bool { return m.offsets[2*group+1] == m.end() }

// endOfLastValue is end, except that a value at the end of the match stops at its first space. A reason has fixed words.
func (m *match) endOfLastValue() int {
	for i, name := range m.pattern.SubexpNames() {
		if name != "" && name != "reason" && name != "resource" && m.endsWith(i) {
			return m.offsets[2*i] + len(m.in.slice(m.offsets[2*i], m.end()).firstWord().text)
		}
	}
	return m.end()
}

// amount returns a group as a quantity, which is negative when a cgroup was over its limit, or nil.
func (m *match) amount(group string) *int64 {
	digits, negative := strings.CutPrefix(m.name(group), "-")
	q, err := units.ParseQuantity(digits)
	if err != nil {
		return nil
	}
	if negative {
		return new(-units.Value(q))
	}
	return new(units.Value(q))
}
