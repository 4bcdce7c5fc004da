package prometheus

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// expr is a PromQL expression. Text from the cluster or the user may enter it only through a matcher, which quotes the text.
type expr string

type matcher string

// newMatcher quotes the value with strconv.Quote, because PromQL has the same string syntax as Go.
func newMatcher(label, operator, value string) matcher {
	return matcher(label + operator + strconv.Quote(value))
}

func is(label, value string) matcher { return newMatcher(label, "=", value) }

func isNot(label, value string) matcher { return newMatcher(label, "!=", value) }

func matches(label, pattern string) matcher { return newMatcher(label, "=~", pattern) }

func matchesNot(label, pattern string) matcher { return newMatcher(label, "!~", pattern) }

// anyOf returns a regular expression that matches exactly these texts.
func anyOf(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = regexp.QuoteMeta(strings.ToValidUTF8(text, "?"))
	}
	slices.Sort(quoted)
	return strings.Join(slices.Compact(quoted), "|")
}

// metric is a metric name with label matchers.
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

// selection is a list of selectors. It stands for the series that match any of them.
type selection []expr

// each applies a function to every selector and joins the results with "or". Some PromQL functions accept only a plain selector.
func (s selection) each(apply func(expr) expr) expr {
	all := apply(s[0])
	for _, selector := range s[1:] {
		all = all.or(apply(selector))
	}
	return all
}

func (s selection) union() expr { return s.each(func(selector expr) expr { return selector }) }

// times gives the time at which each sample was taken. An instant query alone returns only the time of the query.
func (s selection) times() expr {
	return s.each(func(selector expr) expr { return "timestamp(" + selector + ")" })
}

// over applies a function such as max_over_time.
func (s selection) over(function string, window time.Duration) expr {
	return s.each(func(selector expr) expr { return expr(function) + "(" + selector + "[" + expr(seconds(window)) + "s])" })
}

func (s selection) maxOver(window time.Duration) expr { return s.over("max_over_time", window) }

// earlier gives the series that existed in a window that ended the given time ago.
func (s selection) earlier(window, ago time.Duration) expr {
	return s.each(func(selector expr) expr {
		return "count_over_time(" + selector + expr("["+seconds(window)+"s] offset "+seconds(ago)+"s)")
	})
}

// by aggregates with an operator such as max.
func (e expr) by(operator string, labels ...string) expr {
	return expr(operator+" by ("+strings.Join(labels, ",")+") (") + e + ")"
}

// deduplicated keeps one series, with the highest value, for each combination of the labels.
func (e expr) deduplicated(labels []string) expr { return e.by("max", labels...) }

func (e expr) or(other expr) expr { return "(" + e + " or " + other + ")" }

// where keeps the series that have a match in other.
func (e expr) where(labels []string, other expr) expr {
	return "(" + e + expr(" and on ("+strings.Join(labels, ",")+") ") + other + ")"
}

// unless keeps the series that have no match in other.
func (e expr) unless(labels []string, other expr) expr {
	return "(" + e + expr(" unless on ("+strings.Join(labels, ",")+") ") + other + ")"
}

// positive keeps the series whose value is above zero.
func (e expr) positive() expr { return "(" + e + " > 0)" }

// across applies a function such as max_over_time to the values that an expression has at each step of a window.
func (e expr) across(function string, window, step time.Duration) expr {
	return expr(function) + "((" + e + expr(")["+seconds(window)+"s:"+seconds(step)+"s])")
}

func seconds(length time.Duration) string { return strconv.FormatInt(int64(length/time.Second), 10) }
