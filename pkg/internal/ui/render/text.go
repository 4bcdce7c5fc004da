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

func size(n *int64) string {
	if n == nil {
		return unknown
	}
	return units.Bytes(*n)
}

// amount formats a quantity of any resource: bytes for memory and disk, a count for inodes and PIDs.
func amount(resource string, n *int64) string {
	if n == nil {
		return unknown
	}
	return units.Amount(resource, *n)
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
