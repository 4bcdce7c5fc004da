package prometheus

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// expr is PromQL. Text from the cluster or the user enters it only through a matcher.
type expr string

type matcher string

// PromQL reads a string as Go does.
func newMatcher(label, operator, value string) matcher {
	return matcher(label + operator + strconv.Quote(value))
}

func is(label, value string) matcher { return newMatcher(label, "=", value) }

func isNot(label, value string) matcher { return newMatcher(label, "!=", value) }

func matches(label, pattern string) matcher { return newMatcher(label, "=~", pattern) }

func matchesNot(label, pattern string) matcher { return newMatcher(label, "!~", pattern) }

// anyOf is the pattern that matches exactly these texts.
func anyOf(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = regexp.QuoteMeta(strings.ToValidUTF8(text, "?"))
	}
	slices.Sort(quoted)
	return strings.Join(slices.Compact(quoted), "|")
}

// metric is a name with the matchers that make it one figure.
type metric struct {
	name     string
	matchers []matcher
}

func (m metric) with(matchers ...matcher) metric {
	m.matchers = slices.Concat(m.matchers, matchers)
	return m
}

func (m metric) selector() expr {
	if len(m.matchers) == 0 {
		return expr(m.name)
	}
	texts := make([]string, len(m.matchers))
	for i, each := range m.matchers {
		texts[i] = string(each)
	}
	return expr(m.name + "{" + strings.Join(texts, ",") + "}")
}

// selection is the series that any of some selectors picks.
type selection []expr

// each applies what takes only a bare selector, and joins the results.
func (s selection) each(apply func(expr) expr) expr {
	all := apply(s[0])
	for _, selector := range s[1:] {
		all = all.or(apply(selector))
	}
	return all
}

func (s selection) union() expr { return s.each(func(selector expr) expr { return selector }) }

// times gives the time of each series' own sample, where an instant query would give its own.
func (s selection) times() expr {
	return s.each(func(selector expr) expr { return "timestamp(" + selector + ")" })
}

// over applies a function such as max_over_time.
func (s selection) over(function string, window time.Duration) expr {
	return s.each(func(selector expr) expr { return expr(function) + "(" + selector + "[" + expr(seconds(window)) + "s])" })
}

func (s selection) most(window time.Duration) expr { return s.over("max_over_time", window) }

// earlier gives the series that were there in a window which ended some time ago.
func (s selection) earlier(window, ago time.Duration) expr {
	return s.each(func(selector expr) expr {
		return "count_over_time(" + selector + expr("["+seconds(window)+"s] offset "+seconds(ago)+"s)")
	})
}

// by aggregates with an operator such as max.
func (e expr) by(operator string, labels ...string) expr {
	return expr(operator+" by ("+strings.Join(labels, ",")+") (") + e + ")"
}

// once counts duplicates once.
func (e expr) once(labels []string) expr { return e.by("max", labels...) }

func (e expr) or(other expr) expr { return "(" + e + " or " + other + ")" }

// where keeps the series that have a match in other.
func (e expr) where(labels []string, other expr) expr {
	return "(" + e + expr(" and on ("+strings.Join(labels, ",")+") ") + other + ")"
}

// unless keeps the series that have no match in other.
func (e expr) unless(labels []string, other expr) expr {
	return "(" + e + expr(" unless on ("+strings.Join(labels, ",")+") ") + other + ")"
}

// set keeps the series that are on, of those that are 1 or 0.
func (e expr) set() expr { return "(" + e + " > 0)" }

// across applies a function such as max_over_time to the values that an expression has at each step of a window.
func (e expr) across(function string, window, step time.Duration) expr {
	return expr(function) + "((" + e + expr(")["+seconds(window)+"s:"+seconds(step)+"s])")
}

func seconds(length time.Duration) string { return strconv.FormatInt(int64(length/time.Second), 10) }
