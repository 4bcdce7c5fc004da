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

// Placeholders. Neither can be mistaken for a zero.
const (
	unknown = "?"
	none    = "-"
)

// Plain spells out whatever a terminal would act on or hide, so that text from a cluster stays text.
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

// amount is size for any resource.
func amount(resource string, n *int64) string {
	if n == nil {
		return unknown
	}
	return units.Amount(resource, *n)
}

// isMemory takes the zero value for memory, which is the default everywhere.
func isMemory(resource string) bool { return resource == "memory" || resource == "" }

func counted(resource string) bool { return resource == "inodes" || resource == "pids" }

// exactly writes an amount that the user typed.
func exactly(resource string, n int64) string {
	if counted(resource) {
		return strconv.FormatInt(n, 10) + " " + resource
	}
	return units.Exact(n)
}

// approx marks a figure that is an estimate.
func approx(figure string, basis report.Basis) string {
	if basis == report.Estimated && figure != unknown && figure != none {
		return "~" + figure
	}
	return figure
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
