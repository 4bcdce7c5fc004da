package cmd

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// afternoon returns the --from flag for a snapshot of a recorded incident. Its nodes and pods have long names, as in a cloud.
func afternoon(name string) string {
	return "--from=../../test/testdata/snapshots/" + name + ".json.gz"
}

func atEachWidth(t *testing.T, test func(t *testing.T, b *bubble, width int)) {
	for _, width := range []int{80, 120, 160, 200} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			inCloud(t, func(t *testing.T, b *bubble) { test(t, b, width) })
		})
	}
}

func TestKeysNavigateFromANodeToAPodsAdviceAndBack(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b *bubble, width int) {
		w := b.open(width, 24, "nodes", "-w", afternoon("victim-evicted"))
		w.expect(`^> ip-10-0-123-45\S* +tight\S* .* 83Mi +█+[·]*┃·*`, `^  gke-prod\S+xyz9 +ok `, `MemoryPressure +shop/checkout\S+ww7vp`)
		w.expectNo("TREND|TIME-LEFT")

		w.press(enter)
		w.expect(`^Node `+nodeA, `^> +1 +search/indexer\S+m9bxw +Burstable .*\+663Mi`, `^ +2 +monitoring/node`)
		w.press(enter)
		w.expect(`^Pod search/indexer-8596659f96-m9bxw`, `^Eviction risk: +high`, `kubectl headroom plan\s+(\\\s+)?node/ip-10-0-123-45`)
		w.press(escape, "j", down, "k")
		w.expect(`^> +2 +monitoring/node`)
		w.press(escape, down, enter)
		w.expect(`^Node `+nodeB, `^> +1 +shop/checkout\S+k6wdq`)
		w.press(enter, escape+escape)
		w.expect(`^> gke-prod`)
		w.press(escape + "q")
		w.expectEnd(ExitOK)
	})
}

func TestALikelyCauseIsMarkedOnTheTerminationsPage(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(120, 24, "nodes", "-w", "--demo")
		w.press("d")
		w.expect(`probably OOMKilled`)
		w.press("?")
		w.resize(80, 24)
		w.expect(`or a cause$`)
	})
}

func TestTheK9sPluginOpensWhatIsUnderTheCursor(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		var file struct {
			Plugins map[string]struct{ Scopes, Args []string }
		}
		text, err := os.ReadFile("../../k9s/headroom.yaml")
		b.must(err)
		b.must(yaml.Unmarshal(text, &file))
		if len(file.Plugins) != 2 {
			t.Fatalf("got %v", file)
		}
		for _, plugin := range file.Plugins {
			name := map[string]string{"nodes": nodeB, "pods": victim}[plugin.Scopes[0]]
			line := strings.Join(plugin.Args[slices.Index(plugin.Args, "headroom")+1:], " ")
			line = strings.NewReplacer("$NAMESPACE", "default", "$NAME", name, "$CONTEXT", "recording").Replace(line)
			b.open(120, 24, strings.Fields(line)...).expect(`^(Node |Pod default/)` + name + `  recording`)
		}
	})
}

func TestACrashLoopIsOneRow(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		b.crashLoop(w, leaker, 7, 0)
		expectMatches(t, w.text(), 1, `NodeOOM`)
		w.expect(`NodeOOM +default/product-\S+m9bxw +7\b`)
		w.press("d", "/", "NodeOOM", enter, enter)
		w.expect(`^Pod default/` + leaker)
	})
}

func TestThePodListShowsOverageAtEveryWidth(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b *bubble, width int) {
		w := b.open(width, 24, "pods", "-A", "-w")
		b.leak(w, 2, 30)
		w.expect(`ip-10-0-123-45\S* +1 +default/pro\S+m9bxw +Burstable .*\+\d+Mi`)
		if width >= 120 {
			w.expect(`m9bxw .* \+180Mi/min`)
		}
	})
}

func TestOneNodeShowsItsEvictionOrderAt80By24(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "ip-10", "-w")
		w.expect(`pods use 517Mi more`, `^> +1 +default/`, `^ +5 +default/`)
		w.press("i")
		w.expect(`(?i)capacity`, `lines 1-`)
		w.expectNo(`--kubeconfig`)
		w.press("G")
		w.expect(`^ +5 +default/`, `--kubeconfig`)
		w.press("q")
		w.expectEnd(ExitOK)
	})
}

func TestFilterAndSort(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(120, 24, "pods", "-A", "-w")
		w.press("/", "Checq", "\x7f", "k")
		w.expect(`^/Check_`, `^> .*ww7vp`)
		w.expectNo(`m9bxw`)
		w.press(enter)
		w.expect(`/Check +1 of 1$`)
		w.press(escape)
		w.expect(`^> .*ww7vp`, `m9bxw`)
		w.press("/", "nothing", enter, enter)
		w.expect(`^Nothing matches nothing`)
		w.press(escape)
		w.expect(`^> .*ww7vp`)
		w.press("/", "default/product…m9bxw", enter)
		w.expect(`^> .*m9bxw`, `1 of 1$`)

		b.leak(w, 2, 30)
		w.press(escape, "s", "g")
		w.expect(`by growth`, `^> .*m9bxw`)
	})
}

func TestPauseFreezesTheValues(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		w.press("p")
		b.leak(w, 3, 40)
		w.expect(`PAUSED`, ` 517Mi `)
		w.press("p")
		w.expect(` 397Mi `, `EvictsSoon`)
		w.expectNo(`PAUSED`)
	})
}

func TestAPodsPageStaysOpenAfterItsEviction(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "pod", victim, "-n", "default", "-w")
		w.expect(`^Eviction rank: +2 of 5`)
		b.evictVictim()
		b.leak(w, 1, 0)
		w.expect(`was\s+evicted`)
		b.must(b.server.Delete(b.pod("default", victim)))
		b.leak(w, 2, 0)
		w.press("q")
		w.expectEnd(ExitOK)
	})
}

func TestTheViewSaysWhenItsValuesAreStale(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w")
		b.leak(w, 2, 40)
		b.server.Restart(100 * defaultInterval)
		w.wait(12 * defaultInterval)
		w.expect(`^Retrying: `, `Stale\(`)
		w.expectNo(`EvictsSoon`)
		if said := w.stderr.take(); said != "" {
			t.Errorf("%q was written across the view", said)
		}
	})
}

func TestQuitReturnsTheCICheckAndControlCReturnsInterrupted(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w", "--fail-below=1Ti")
		w.expect(`^The CI check --fail-below failed \(exit code 2\)\. The headroom is under 1024Gi`)
		w.press("q")
		w.expectEnd(ExitGate)

		w = b.open(80, 24, "nodes", "-w")
		w.press("/", controlC)
		w.expectEnd(ExitInterrupted)
	})
}

func TestTheViewFitsAnyWindowAndRedrawsWithoutRequests(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w", "--interval=1h")
		b.server.Requests()
		for _, size := range [][2]int{{200, 50}, {1, 1}, {20, 3}, {40, 8}, {80, 24}} {
			w.resize(size[0], size[1])
			w.press("G", enter, "G", "i", escape, escape, "?", "?", "n", "n", "d", "d", "g")
		}
		w.expect(`^> ip-10-0-123-45`, `q quit +1 of 2$`)
		b.expectRequests(0, ".")
	})
}

func TestAShortWindowScrollsToTheSelection(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 8, "pods", "-A", "-w")
		for place := 1; place <= 12; place++ {
			w.expect(`^> \S+ +\S+ +[\w-]+/`, fmt.Sprintf(` %d of 12$`, place))
			w.press("j")
		}
	})
}

func TestChosenColumnsScrollSideways(t *testing.T) {
	inCloud(t, func(_ *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "-w", "-o", "wide")
		w.expect(`^` + nodeA)
		w.press(strings.Repeat(right, 20))
		w.expect(`SOURCE +AGE$`)
	})
}

func TestTheViewWorksWithoutColour(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		w := b.openOn(render.Screen{Terminal: true, Width: 80, Height: 24}, "nodes", "-w")
		b.leak(w, 2, 40)
		w.expect(`^> ip-10`, `EvictsSoon`, `┃`)
		w.press("q")
		w.expectEnd(ExitOK)
		if painted := regexp.MustCompile(`\x1b\[[\d;]*[1-9][\d;]*m`).FindString(w.written.String()); painted != "" {
			t.Errorf("it wrote %q", painted)
		}
	})
}

func TestAMistypedNameLeavesTheTerminalAlone(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		w := b.open(80, 24, "nodes", "nosuch", "-w")
		w.expectEnd(ExitError)
		if w.written.Len() > 0 {
			t.Errorf("it drew %q", &w.written)
		}
		expectMatches(t, w.stderr.take(), 1, `^error: .*nosuch`)
	})
}
