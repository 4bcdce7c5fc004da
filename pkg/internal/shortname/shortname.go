// Package shortname shortens long names for display. Each short form is unique, so a user can type it as an argument.
package shortname

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Set holds the names whose short forms must differ from each other. It is not safe for concurrent use.
type Set struct {
	// names are sorted.
	names []string
	// prefix and suffix are the dash-separated words with which all host names start and end.
	prefix, suffix string
	// partial is true if the cluster may have hosts that are not in the set.
	partial bool
	longest int
	// cache holds the results of Fit, because a table shows the same node in many rows.
	cache map[cacheKey]string
}

type cacheKey struct {
	name  string
	width int
}

// Of returns a set that shortens a name by removing its middle.
func Of(names []string) *Set {
	s := &Set{names: slices.Compact(slices.Sorted(slices.Values(names))), cache: map[cacheKey]string{}}
	for _, name := range s.names {
		s.longest = max(s.longest, len(name))
	}
	return s
}

// OfSomeHosts returns a set for only some of a cluster's nodes. The short forms must also differ from the other nodes' names, so they keep
// the last words, which a cloud provider makes unique.
func OfSomeHosts(names []string) *Set {
	s := Of(names)
	s.partial = true
	return s
}

// HostWidth returns the width that a host name needs if room columns are available.
// If any name in the set is too long, every name is shown without its domain.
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

// OfHosts returns a set that shortens host names by first removing the parts that they all share.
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

// withoutDomain returns the part of a host name before the first dot. An IP address is returned unchanged.
func withoutDomain(name string) string {
	host, _, _ := strings.Cut(name, ".")
	if isNumber(host) {
		return name
	}
	return host
}

// Host returns a host name without its domain, unless another name in the set starts in the same way.
func (s *Set) Host(name string) string {
	host := withoutDomain(name)
	first, _ := slices.BinarySearch(s.names, host)
	if first+1 < len(s.names) && strings.HasPrefix(s.names[first+1], host) {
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

// Fit shortens a name to width. The result matches no other name in the set, and is wider than width only if that requires it.
func (s *Set) Fit(name string, width int) string {
	key := cacheKey{name, width}
	if s.cache[key] == "" {
		s.cache[key] = s.fit(name, width)
	}
	return s.cache[key]
}

func (s *Set) fit(name string, width int) string {
	const narrowest = 5
	if strings.ContainsFunc(name, isInvalidInName) {
		return name
	}
	for width = max(width, narrowest); width < len(name); width++ {
		for form := range s.forms(name, width) {
			for i := range form {
				form[i] = strings.Trim(form[i], ".") // A dot would merge with a Mark that the user types as dots.
			}
			if !s.matchesAnotherName(form, name) {
				return strings.Join(form, Mark)
			}
		}
	}
	return name
}

// isInvalidInName reports whether r cannot occur in an object's name. Such a character may not be exactly one column wide.
func isInvalidInName(r rune) bool { return r <= ' ' || r > '~' }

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

// hostEnd keeps as many of a host name's last words as fit in width.
// It keeps at least two words and 13 characters, which usually are the node pool's hash and the machine's own suffix.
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

// cuts returns the ways to shorten stem to kept characters, by removing the shared prefix or the middle.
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
	// After a long shared prefix comes the node pool's name, which is more useful to show than the prefix.
	if own, tail := strings.TrimPrefix(stem, s.prefix), generatedSuffixLength(stem); len(s.prefix) > kept/2 && len(own) > kept && tail < kept/2 {
		all = append(all, form{"", strings.TrimSuffix(own[:kept-1-tail], "-"), own[len(own)-tail:]})
	}
	for tail := min(generatedSuffixLength(stem), kept/2); tail <= kept; tail++ {
		all = append(all, form{strings.TrimSuffix(stem[:kept-tail], "-"), stem[len(stem)-tail:]})
	}
	return all
}

// generatedSuffixLength returns the length of the last words of a name, which usually differ between replicas.
func generatedSuffixLength(name string) int {
	const least = 4
	return len(name) - strings.LastIndex(name[:max(len(name)-least, 0)], "-") - 1
}

func (s *Set) matchesAnotherName(f form, name string) bool {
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
