package message

import (
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// param is one argument of a template: its name between the braces, its Go type, and how it is written.
type param[Value any] struct {
	name   string
	format func(Value) string
}

// text is a name, or words that come from the cluster. It is never a piece of a sentence of ours.
func text(name string) param[string] { return param[string]{name, func(s string) string { return s }} }

// quoted is a name in double quotes.
func quoted(name string) param[string] { return param[string]{name, strconv.Quote} }

// cited is an error or a message from elsewhere, without a full stop of its own.
func cited(name string) param[string] {
	return param[string]{name, func(s string) string { return strings.TrimSuffix(strings.TrimSpace(s), ".") }}
}

// command is a command line, in quotes.
func command(name string) param[string] {
	return param[string]{name, func(line string) string { return "'" + line + "'" }}
}

// sentence is another whole message.
func sentence(name string) param[Message] { return param[Message]{name, Message.String} }

// names lists the first few, and counts the rest.
func names(name string) param[[]string] { return param[[]string]{name, units.Names} }

// pod fills {pod}.
func pod() param[report.Ref] { return param[report.Ref]{"pod", report.Ref.String} }

func number(name string) param[int] { return param[int]{name, strconv.Itoa} }

// count is a number with its noun, as in "1 pod" or "3 pods".
func count(name, noun string) param[int] {
	return param[int]{name, func(n int) string { return units.Count(n, noun) }}
}

func ordinal(name string) param[int] { return param[int]{name, units.Ordinal} }

// bytes is a size, rounded for reading.
func bytes(name string) param[int64] { return param[int64]{name, units.Bytes} }

// exact is a size that the user may type into a manifest.
func exact(name string) param[int64] { return param[int64]{name, units.Exact} }

// Size is a number of bytes that may be an estimate.
type Size struct {
	Bytes int64
	Basis report.Basis
}

// size marks an estimate with ~, as the tables do.
func size(name string) param[Size] {
	return param[Size]{name, func(s Size) string {
		if s.Basis == report.Estimated {
			return "~" + units.Bytes(s.Bytes)
		}
		return units.Bytes(s.Bytes)
	}}
}

func age(name string) param[time.Duration] { return param[time.Duration]{name, units.Age} }

func instant(name string) param[time.Time] {
	return param[time.Time]{name, func(at time.Time) string { return at.Format(time.RFC3339) }}
}
