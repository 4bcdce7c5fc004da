// Package shortname shortens names so that each can be typed back.
package shortname

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Set is the names that must be told apart.
type Set struct {
	// names are sorted.
	names []string
	// prefix and suffix are the words that all hosts share.
	prefix, suffix string
	// partial is true when there may be other hosts.
	partial bool
	longest int
	// fitted remembers each form, as a table names a node in many rows. A set is therefore for one goroutine.
	fitted map[fitting]string
}

type fitting struct {
	name  string
	width int
}

// Of returns a set whose names lose their middle.
func Of(names []string) *Set {
	s := &Set{names: slices.Compact(slices.Sorted(slices.Values(names))), fitted: map[fitting]string{}}
	for _, name := range s.names {
		s.longest = max(s.longest, len(name))
	}
	return s
}

// OfSomeHosts is for a part of a cluster. Its names keep the words that a cloud makes unique, as they must differ from those unseen too.
func OfSomeHosts(names []string) *Set {
	s := Of(names)
	s.partial = true
	return s
}

// HostWidth returns what a host's name takes of so much room. If any has to be cut, all lose their domain.
func (s *Set) HostWidth(name string, room int) int {
	if s.longest <= room {
		return len(name)
	}
	width := min(len(name), len(withoutDomain(name))+1, room)
	if s.partial {
		return utf8.RuneCountInString(s.Fit(name, width))
	}
	return width
}

// OfHosts returns a set whose names first lose what they all share.
func OfHosts(names []string) *Set {
	s := Of(names)
	if len(s.names) < 2 {
		return s
	}
	s.prefix = withoutDomain(s.names[0])
	s.suffix = s.prefix
	for _, name := range s.names {
		host := withoutDomain(name)
		for s.prefix != "" && (!strings.HasPrefix(host, s.prefix) || !strings.HasSuffix(s.prefix, "-")) {
			s.prefix = s.prefix[:len(s.prefix)-1]
		}
		for s.suffix != "" && (!strings.HasSuffix(host, s.suffix) || !strings.HasPrefix(s.suffix, "-")) {
			s.suffix = s.suffix[1:]
		}
	}
	return s
}

// withoutDomain leaves an IP address whole.
func withoutDomain(name string) string {
	host, _, _ := strings.Cut(name, ".")
	if isNumber(host) {
		return name
	}
	return host
}

// Has reports whether the name is in the set, which may be nil.
func (s *Set) Has(name string) bool {
	if s == nil {
		return false
	}
	_, found := slices.BinarySearch(s.names, name)
	return found
}

// Fit returns a form of the name that stands for no other in the set. It is wider than asked only where it has to be.
func (s *Set) Fit(name string, width int) string {
	asked := fitting{name, width}
	if s.fitted[asked] == "" {
		s.fitted[asked] = s.fit(name, width)
	}
	return s.fitted[asked]
}

func (s *Set) fit(name string, width int) string {
	const narrowest = 5
	if strings.ContainsFunc(name, isForeign) {
		return name
	}
	for width = max(width, narrowest); width < len(name); width++ {
		for form := range s.forms(name, width) {
			for i := range form {
				form[i] = strings.Trim(form[i], ".") // It would run into a mark that is typed as dots.
			}
			if !s.standsForAnother(form, name) {
				return strings.Join(form, Mark)
			}
		}
	}
	return name
}

// isForeign is true of a character that no object's name has, and that may not be one column wide.
func isForeign(r rune) bool { return r <= ' ' || r > '~' }

// forms yields the ways to write a name in a width, the most readable first.
func (s *Set) forms(name string, width int) iter.Seq[form] {
	return func(yield func(form) bool) {
		host := withoutDomain(name)
		if s.partial {
			if end, fits := hostEnd(name, width); fits {
				yield(end)
			}
			return
		}
		for _, stem := range slices.Compact([]string{host, strings.TrimSuffix(host, s.suffix)}) {
			if stem != name && len(stem) < width && !yield(form{stem, ""}) {
				return
			}
		}
		for _, stem := range slices.Compact([]string{strings.TrimSuffix(host, s.suffix), name}) {
			var end form
			if stem != name {
				end = form{""}
			}
			for _, cut := range s.cuts(stem, width-len(end)-1) {
				if !yield(append(cut, end...)) {
					return
				}
			}
		}
		for from := len(name) - width + 1; from > 0; from-- {
			if !yield(form{"", name[from : from+width-2], ""}) {
				return
			}
		}
	}
}

// hostEnd keeps as many of a host's last words as fit, and at least a pool's hash and a machine's own.
func hostEnd(name string, width int) (_ form, fits bool) {
	const least = 13
	host := withoutDomain(name)
	var end form
	if host != name {
		end = form{""}
		if len(host) < width {
			return form{host, ""}, true
		}
	}
	for i, c := range []byte(host) {
		if kept := host[i+1:]; c == '-' && len(kept) >= least && len(kept)+len(end) < width && strings.Contains(kept, "-") {
			return append(form{"", kept}, end...), true
		}
	}
	return nil, false
}

// cuts returns the ways to keep so many characters of a stem with one piece left out: the shared prefix, or else the middle.
func (s *Set) cuts(stem string, kept int) (all []form) {
	if len(stem) <= kept {
		return nil
	}
	for i, c := range []byte(s.prefix) {
		if c == '-' && i+1 < len(stem) && len(stem)-i-1 <= kept {
			all = append(all, form{"", stem[i+1:]})
			break
		}
	}
	// What follows a long shared prefix is the pool, which says more than the prefix does.
	if own, tail := strings.TrimPrefix(stem, s.prefix), generatedEnd(stem); len(s.prefix) > kept/2 && len(own) > kept && tail < kept/2 {
		all = append(all, form{"", strings.TrimSuffix(own[:kept-1-tail], "-"), own[len(own)-tail:]})
	}
	for tail := min(generatedEnd(stem), kept/2); tail <= kept; tail++ {
		all = append(all, form{strings.TrimSuffix(stem[:kept-tail], "-"), stem[len(stem)-tail:]})
	}
	return all
}

// generatedEnd returns the length of the last words, which tell replicas apart.
func generatedEnd(name string) int {
	const least = 4
	return len(name) - strings.LastIndex(name[:max(len(name)-least, 0)], "-") - 1
}

func (s *Set) standsForAnother(f form, name string) bool {
	isHost := len(f) == 2 && f[1] == "" && f[0] == withoutDomain(name)
	first, _ := slices.BinarySearch(s.names, f[0])
	for _, other := range s.names[first:] {
		if !strings.HasPrefix(other, f[0]) {
			break
		}
		if other != name && f.matches(other) && (!isHost || withoutDomain(other) == f[0]) {
			return true
		}
	}
	return false
}
