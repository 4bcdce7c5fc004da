package render

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// These stand for a missing value, so that it is not mistaken for zero.
const (
	unknown = "?"
	none    = "-"
)

// Plain escapes control and invisible characters, so that text from a cluster cannot send commands to the terminal.
func Plain(text string) string { return escape(text, "") }

func escape(text, except string) string {
	unsafe := func(r rune) bool {
		return r == utf8.RuneError || !unicode.IsGraphic(r) && !strings.ContainsRune(except, r)
	}
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func size(n *int64) string { return amount("memory", n) }

// amount formats a quantity of any resource: Mi for memory and disk, so that the values on a line add up, and a count for inodes and PIDs.
func amount(resource string, n *int64) string {
	switch {
	case n == nil:
		return unknown
	case isCountedResource(resource):
		return units.Amount(resource, *n)
	}
	return units.InMi(*n)
}

// isMemory treats an empty name as memory, which is the default resource.
func isMemory(resource string) bool { return resource == "memory" || resource == "" }

func isCountedResource(resource string) bool { return resource == "inodes" || resource == "pids" }

// exactly formats an amount without rounding, for repeating what the user typed.
func exactly(resource string, n int64) string {
	if isCountedResource(resource) {
		return strconv.FormatInt(n, 10) + " " + resource
	}
	return units.Exact(n)
}

// probably puts "probably" before a name or a statement that is based on an estimate.
func probably(text string, basis report.Basis) string {
	return onlyIf(basis == report.Estimated, "probably ") + text
}

// about puts "about" before an estimated value in a sentence.
func about(value string, basis report.Basis) string {
	return onlyIf(basis == report.Estimated, "about ") + value
}

// sum formats an amount that is the sum of two others, so that the three add up after rounding. If either is unknown, it formats total.
func sum(resource string, total, a, b *int64) string {
	if total == nil || a == nil || b == nil || isCountedResource(resource) || *total < units.Mi {
		return amount(resource, total)
	}
	return units.InMi(units.NearestMi(*a) + units.NearestMi(*b))
}

// difference is like sum, for an amount that is a minus b.
func difference(resource string, result, a, b *int64) string {
	if b == nil {
		return amount(resource, result)
	}
	return sum(resource, result, a, new(-units.NearestMi(*b)))
}

// inWords joins items as a sentence does: "a, b and c".
func inWords(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// byCount returns the first word for a count of one, and otherwise the second.
func byCount(count int, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}

// approx puts ~ before a value that is an estimate.
func approx(value string, basis report.Basis) string {
	if basis == report.Estimated && value != unknown && value != none {
		return "~" + value
	}
	return value
}

func seconds(n int64) string { return units.Age(time.Duration(n) * time.Second) }

func age(sample report.Sample) string {
	if sample.AgeSeconds == nil {
		return unknown
	}
	return seconds(*sample.AgeSeconds)
}

func refNames(refs []report.Ref) []string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.String()
	}
	return names
}
