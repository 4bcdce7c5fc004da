package render

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

func onScreen(t *testing.T, screen Screen, show func(*Printer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := show(&Printer{Out: &out, Err: io.Discard, OutScreen: screen}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// halfFull has 7200 bytes, so that each cell of the bar is 100.
func halfFull() report.Node {
	n := func(n int64) *int64 { return &n }
	return report.Node{
		Metadata: report.Metadata{Name: "ip-10-0-123-45.eu-west-1.compute.internal"}, State: report.OK, HeadroomBytes: n(1400), OOMHeadroomBytes: n(3600),
		Resource: "memory", Resources: []report.Gauge{{Name: "memory", State: report.OK, Headroom: n(1400), Left: n(3600)}},
		FirstToGo: &report.Ref{Namespace: "shop", Name: "web"},
		Memory: report.NodeMemory{
			CapacityBytes: n(7200), AllocatableBytes: n(5000), HugepagesBytes: n(0), UsageBytes: n(3600),
			UnusedBytes: n(3600), EvictsAtBytes: n(5000),
			Parts: []report.MemoryPart{{Name: "pods", Bytes: 3000}, {Name: "system", Bytes: 600}},
		},
	}
}

func TestBarIsToScaleAndOnlyOnATerminal(t *testing.T) {
	node := halfFull()
	show := func(p *Printer) error { return p.Node(&node) }
	want := strings.Repeat("█", 30) + strings.Repeat("░", 6) + strings.Repeat("·", 14) + "┃" + strings.Repeat("·", 21)
	if got := onScreen(t, Screen{Terminal: true}, show); !strings.Contains(got, "  "+want+"\n") || strings.Contains(got, "\x1b") {
		t.Errorf("got\n%s", got)
	}
	if got := onScreen(t, Screen{}, show); strings.Contains(got, "█") {
		t.Errorf("a pipe got\n%s", got)
	}
}

func TestTablesFitTheTerminalAndColourTakesNoRoom(t *testing.T) {
	show := func(p *Printer) error { return p.Nodes(&report.NodeList{Items: []report.Node{halfFull()}}) }
	plain, coloured := onScreen(t, Screen{Width: 80}, show), onScreen(t, Screen{Width: 80, Color: true}, show)
	if stripped := regexp.MustCompile("\x1b[^m]*m").ReplaceAllString(coloured, ""); stripped != plain || stripped == coloured {
		t.Errorf("got\n%s\nand\n%s", plain, coloured)
	}
	if header, _, _ := strings.Cut(plain, "\n"); utf8.RuneCountInString(header) > 80 || !strings.Contains(plain, "shop/web") {
		t.Errorf("got\n%s", plain)
	}
}

func TestACommandIsNeverWrapped(t *testing.T) {
	for _, command := range []string{
		`'kubectl headroom nodes NAME --context staging'`,
		`'kubectl headroom nodes NAME --context 'my  stage' --kubeconfig '/my files/config''`,
		`'kubectl logs web --context 'bob'\''s lab' --as admin'`,
	} {
		want := []string{"see", command + ",", "or", command}
		if got := wrap(strings.Join(want, " "), 10); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestPlainLeavesNothingForATerminalToActOn(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		got := Plain(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text"))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestLongTablesLookLikeShortOnes(t *testing.T) {
	cell := rapid.SampledFrom([]string{"", "a", "two words", "日本語", "\x1b[32mok" + reset})
	seeded.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 1, 5).Draw(t, "cells")
		for _, row := range cells {
			row[0] += "name"
		}
		cells = append(cells, []string{"A", "B", "C"})
		var short, long page
		short.align(cells)
		if long.pad(cells); short.String() != long.String() {
			t.Fatalf("%q and %q", short.String(), long.String())
		}
	})
}
