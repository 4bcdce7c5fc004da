package message

import (
	"slices"
	"strings"
)

// entry is one message of the catalogue.
type entry struct {
	level level
	// key is the id. Where one id has several wordings, the key goes on with a slash and a name for the wording.
	key      string
	template string
	params   []string
}

// catalogue has every entry. It is complete once the package's variables are set, and is only read after that.
var catalogue []entry

func register(l level, key, template string, params ...string) entry {
	e := entry{level: l, key: key, template: template, params: params}
	catalogue = append(catalogue, e)
	return e
}

func (e entry) id() string {
	id, _, _ := strings.Cut(e.key, "/")
	return id
}

// fill replaces each {name} in one pass, so braces in an argument stay as they are.
func (e entry) fill(arguments ...string) Message {
	var text strings.Builder
	for rest := e.template; rest != ""; {
		before, after, found := strings.Cut(rest, "{")
		text.WriteString(before)
		var name string
		if name, rest, _ = strings.Cut(after, "}"); found {
			text.WriteString(arguments[slices.Index(e.params, name)])
		}
	}
	return Message{ID: e.id(), Text: text.String(), level: e.level}
}

// define0 and its siblings add a message with that many arguments to the catalogue, and return the function that makes it.
func define0(l level, key, template string) func() Message {
	e := register(l, key, template)
	return func() Message { return e.fill() }
}

func define1[A any](l level, key, template string, a param[A]) func(A) Message {
	m := register(l, key, template, a.name)
	return func(vA A) Message { return m.fill(a.format(vA)) }
}

func define2[A, B any](l level, key, template string, a param[A], b param[B]) func(A, B) Message {
	m := register(l, key, template, a.name, b.name)
	return func(vA A, vB B) Message { return m.fill(a.format(vA), b.format(vB)) }
}

func define3[A, B, C any](l level, key, template string, a param[A], b param[B], c param[C]) func(A, B, C) Message {
	m := register(l, key, template, a.name, b.name, c.name)
	return func(vA A, vB B, vC C) Message { return m.fill(a.format(vA), b.format(vB), c.format(vC)) }
}

func define4[A, B, C, D any](l level, key, template string, a param[A], b param[B], c param[C], d param[D]) func(A, B, C, D) Message {
	m := register(l, key, template, a.name, b.name, c.name, d.name)
	return func(vA A, vB B, vC C, vD D) Message {
		return m.fill(a.format(vA), b.format(vB), c.format(vC), d.format(vD))
	}
}

func define5[A, B, C, D, E any](l level, key, template string, a param[A], b param[B], c param[C], d param[D], e param[E]) func(A, B, C, D, E) Message {
	m := register(l, key, template, a.name, b.name, c.name, d.name, e.name)
	return func(vA A, vB B, vC C, vD D, vE E) Message {
		return m.fill(a.format(vA), b.format(vB), c.format(vC), d.format(vD), e.format(vE))
	}
}
