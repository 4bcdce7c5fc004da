package shortname

import (
	"regexp"
	"slices"
	"strings"
)

// Mark replaces the part of a name that was removed.
const Mark = "…"

// typedMark matches Mark, or two or more dots typed instead of it. No object's name has two dots in a row.
var typedMark = regexp.MustCompile(Mark + `|\.{2,}`)

// form is a shortened name: two or more parts, which are shown with Mark between them.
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

// IsShortened reports whether a typed name contains Mark, or dots instead of it.
func IsShortened(typed string) bool { return typedMark.MatchString(typed) }

// Expand returns the names that match what a user typed, which is a shortened name or a prefix.
func Expand(typed string, names []string) []string {
	standsFor := form(typedMark.Split(typed, -1)).matches
	if !IsShortened(typed) {
		standsFor = func(name string) bool { return strings.HasPrefix(name, typed) }
	}
	meant := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !standsFor(name) })
	// If the user typed a complete host name, ignore longer names that start with it.
	isHost := func(name string) bool { return withoutDomain(name) == strings.TrimRight(typed, Mark+".") }
	if slices.ContainsFunc(meant, isHost) {
		meant = slices.DeleteFunc(meant, func(name string) bool { return !isHost(name) })
	}
	slices.Sort(meant)
	return slices.Compact(meant)
}

// OnlyAddsDigits reports whether name only adds digits to a typed name that ends in a digit, as worker-10 does to worker-1.
// The user then probably means a different object that no longer exists, and not a prefix of name.
func OnlyAddsDigits(typed, name string) bool {
	rest, isPrefix := strings.CutPrefix(withoutDomain(name), typed)
	return isPrefix && typed != "" && isNumber(typed[len(typed)-1:]) && isNumber(rest)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
