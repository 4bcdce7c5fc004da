package shortname

import (
	"regexp"
	"slices"
	"strings"
)

// Mark stands for what is left out.
const Mark = "…"

// typedMark is the mark, or dots in its place. No object's name has two in a row.
var typedMark = regexp.MustCompile(Mark + `|\.{2,}`)

// form is the parts of a name that are shown, two or more, with a mark between each and the next.
type form []string

func (f form) matches(name string) bool {
	rest, found := strings.CutPrefix(name, f[0])
	last := len(f) - 1
	for _, part := range f[1:last] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && strings.HasSuffix(rest, f[last])
}

// IsShortened reports whether a typed name has a mark in it.
func IsShortened(typed string) bool { return typedMark.MatchString(typed) }

// Expand returns the names that a shortened form, or else a prefix, may stand for.
func Expand(typed string, names []string) []string {
	standsFor := form(typedMark.Split(typed, -1)).matches
	if !IsShortened(typed) {
		standsFor = func(name string) bool { return strings.HasPrefix(name, typed) }
	}
	meant := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !standsFor(name) })
	// A whole host name is not the start of a longer one.
	isHost := func(name string) bool { return withoutDomain(name) == strings.TrimRight(typed, Mark+".") }
	if slices.ContainsFunc(meant, isHost) {
		meant = slices.DeleteFunc(meant, func(name string) bool { return !isHost(name) })
	}
	slices.Sort(meant)
	return slices.Compact(meant)
}

// IsSibling reports whether a prefix is likelier the whole name of one that is gone, as worker-1 is beside worker-10.
func IsSibling(typed, name string) bool {
	rest, isPrefix := strings.CutPrefix(withoutDomain(name), typed)
	return isPrefix && typed != "" && isNumber(typed[len(typed)-1:]) && isNumber(rest)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
