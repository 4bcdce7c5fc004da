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

// halfFull has 7200 bytes, and evicts at 5000.
func halfFull() report.Node {
	n := func(n int64) *int64 { return &n }
	return report.Node{
		Metadata: report.Metadata{Name: "ip-10-0-123-45.eu-west-1.compute.internal"}, State: report.OK, HeadroomBytes: n(1400), OOMHeadroomBytes: n(3600),
		Resource: "memory", Resources: []report.Gauge{{Name: "memory", State: report.OK, Headroom: n(1400), Left: n(3600)}},
		Signals: []report.Signal{{
			Name: "memory.available", Resource: "memory", Kind: report.Hard, Limiting: true,
			Capacity: 7200, Available: n(3600), Threshold: n(2200), Headroom: n(1400),
		}},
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
	want := strings.Repeat("█", 10) + strings.Repeat("·", 3) + "┃" + strings.Repeat("·", 6)
	if got := onScreen(t, Screen{Terminal: true}, show); !strings.Contains(got, " "+want+" ") || strings.Contains(got, "\x1b") {
		t.Errorf("got\n%s", got)
	}
	if got := onScreen(t, Screen{}, show); strings.Contains(got, "█") {
		t.Errorf("a pipe got\n%s", got)
	}
}

func TestTablesFitTheTerminalAndColourTakesNoWidth(t *testing.T) {
	show := func(p *Printer) error { return p.Nodes(&report.NodeList{Items: []report.Node{halfFull()}}) }
	plain, coloured := onScreen(t, Screen{Width: 100}, show), onScreen(t, Screen{Width: 100, Color: true}, show)
	if stripped := regexp.MustCompile("\x1b[^m]*m").ReplaceAllString(coloured, ""); stripped != plain || stripped == coloured {
		t.Errorf("got\n%s\nand\n%s", plain, coloured)
	}
	if header, _, _ := strings.Cut(plain, "\n"); utf8.RuneCountInString(header) > 100 || !strings.Contains(plain, "shop/web") {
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

func TestPlainEscapesAllControlCharacters(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		got := Plain(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text"))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestPaddingGivesTheSameLinesAsTablewriter(t *testing.T) {
	anyCell := rapid.Custom(func(t *rapid.T) cell {
		texts := []string{"", "a", "  indented", "TREND   ", "two words", "日本語", "██··┃", "a…b"}
		return newCell(rapid.SampledFrom(texts).Draw(t, "text"), rapid.SampledFrom([]tint{plain, green}).Draw(t, "tint"))
	})
	seeded.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(anyCell, 3, 3), 1, 5).Draw(t, "rows")
		format := columnFormat{widths: widestCells(rows), gap: gap[rapid.IntRange(0, 2).Draw(t, "gap"):]}
		format.right = rapid.SliceOfN(rapid.Bool(), len(format.widths), len(format.widths)).Draw(t, "right")
		for i := range format.widths {
			format.widths[i] = max(format.widths[i], rapid.IntRange(1, 12).Draw(t, "width"))
		}
		p := page{Screen: Screen{Color: true}}
		if want, got := p.tablewriterRows(rows, format), p.padRows(rows, format); !slices.Equal(got, want) {
			t.Fatalf("tablewriter gives %q, and padding gives %q", want, got)
		}
	})
}

func TestAWrappedCellFitsItsColumnAndLosesNoText(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text, width := rapid.StringMatching(`[ab日 ,./-]{0,40}`).Draw(t, "text"), rapid.IntRange(2, 12).Draw(t, "width")
		lines := wrapCell(text, width)
		if slices.ContainsFunc(lines, func(line string) bool { return displayWidth(line) > width }) ||
			strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("got %q", lines)
		}
	})
}

func TestATerminalGroupsNotesByIDAndNodes(t *testing.T) {
	onNode := func(id, node, text string) report.Note {
		return report.Note{ID: id, Nodes: []string{node}, Message: node + ": " + text, MessageWithoutNodes: text}
	}
	got := Names{}.noteTexts([]report.Note{
		onNode("unchecked-pods", "a", "One."),
		{ID: "pods-forbidden", Message: "Two."},
		onNode("stale", "a", "Three."),
		onNode("unchecked-config", "b", "Four."),
		onNode("unchecked-usage", "a", "Five."),
		{ID: "proxy-forbidden", Message: "Six."},
		{ID: "death", Nodes: []string{"a"}, Message: "Seven, on a."},
	})
	want := []string{"One. Five. This applies to a.", "Two. Six.", "Three. This applies to a.", "Four. This applies to b.", "Seven, on a."}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAPlanPrintsItsFirstCommandOnceAtAnyWidth(t *testing.T) {
	const resize = `kubectl patch pod/web-0 -n shop --subresource resize -p '{"spec":{"containers":[{"name":"app"}]}}'`
	plan := &report.Plan{
		First: &report.FirstStep{Message: "Resize web-0.", Command: resize},
		Items: []report.Change{{Change: report.ChangeRequest, ToBytes: new(int64(1 << 20)), InPlace: &report.InPlace{Pod: "web-0", Command: resize}}},
	}
	for _, width := range []int{0, 60} {
		if got := onScreen(t, Screen{Width: width}, func(p *Printer) error { return p.Plan(plan, "") }); strings.Count(got, "kubectl patch") != 1 {
			t.Errorf("at width %d, got\n%s", width, got)
		}
	}
}

func TestALineOfALargeNodeAddsUp(t *testing.T) {
	const gi = 1 << 30
	signal := report.Signal{Name: "memory.available", Resource: "memory", Available: new(int64(600 * gi)), Threshold: new(int64(205 * gi))}
	signal.Headroom = new(*signal.Available - *signal.Threshold)
	if got, want := lineOf(&report.Node{}, &signal), (signalLine{"node", "614400Mi", "209920Mi", "404480Mi"}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheFirstPodIsThatOfTheResourceThatIsShort(t *testing.T) {
	node := &report.Node{State: report.Evicting, Resource: "memory", FirstToGo: &report.Ref{Namespace: "a", Name: "large"}, Resources: []report.Gauge{
		{Name: "memory", State: report.OK}, {Name: "disk", State: report.Evicting, FirstToGo: &report.Ref{Namespace: "a", Name: "writer"}},
	}}
	if got := evictedFirst(node); got != "a/writer (for disk)" {
		t.Error(got)
	}
}

func TestShortNodesComeBeforeAllButAFewUnreadNodes(t *testing.T) {
	rows := []report.State{report.Unknown, report.Unknown, report.Unknown, report.Evicting, report.Tight, report.OK}
	want := []report.State{report.Unknown, report.Evicting, report.Tight, report.Unknown, report.Unknown, report.OK}
	if got := shortBeforeUnread(rows, 1, func(state *report.State) (report.State, bool) { return *state, false }); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
