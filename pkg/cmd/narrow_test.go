package cmd

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestOnlyAQuotedCommandIsWiderThanTheTerminal(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b *bubble, width int) {
		for _, moment := range []string{"leak-tight", "victim-evicted", "estimated"} {
			for _, line := range []string{
				"nodes", "nodes ip-10", "nodes --grow 800Mi", "pods -A", "pods -A --order oom", "pods -A --group-by workload",
				"pod search/indexer-8596659f96-m9bxw", "why -A", "check", "plan -A", "fit --requests memory=600Mi", "outage ip-10 --drain",
			} {
				stdout, stderr := b.onTerminal(width, append(strings.Fields(line), afternoon(moment))...)
				for _, printed := range strings.Split(stdout+stderr, "\n") {
					if ansi.StringWidth(printed) > width && !strings.Contains(printed, "'kubectl ") {
						t.Errorf("%s on %s: %q", line, moment, printed)
					}
				}
			}
		}
	})
}

func TestEightyColumnsKeepStateHeadroomAndOverage(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		nodes, _ := b.onTerminal(80, "nodes", afternoon("victim-evicted"))
		expectMatches(t, nodes, 1, `^ip-10-0-123-45\S* +tight +pods-cgroup +283Mi +200Mi +83Mi\n +MemoryPressure +node +330Mi +200Mi +130Mi\n  Evicted first: search/\S+m9bxw$`)
		pods, _ := b.onTerminal(80, "pods", "-A", afternoon("steady"))
		expectMatches(t, pods, 1, `^Node ip-10-0-123-45: ok, with \d+Mi of headroom\n +1 +shop/checkout\S+ww7vp +Burstable .*\+95Mi`)
	})
}

func TestPipesAndWideKeepWholeNames(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		wide, _ := b.onTerminal(80, "pods", "-A", "-o", "wide", afternoon("steady"))
		for _, text := range []string{wide, b.run(ExitOK, "pods", "-A", afternoon("steady")).stdout} {
			expectMatches(t, text, 1, `^`+nodeA+` +1 +shop/`+victim+` +Burstable +0 +191Mi +96Mi +\+95Mi`)
		}
	})
}

func TestAShortenedNameIsAcceptedAsAnArgument(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		shown, _ := b.onTerminal(60, "pods", "-A")
		short := regexp.MustCompile(`\S*…\S*`).FindAllString(shown, -1)
		if len(short) < 2 {
			t.Fatalf("the two long names, which lead the queue, are not shortened:\n%s", shown)
		}
		for i, whole := range []string{leaker, victim} {
			for _, typed := range []string{short[i], strings.ReplaceAll(short[i], "…", "..."), "default/" + whole[:5], "~" + short[i]} {
				expectMatches(t, b.run(ExitOK, "pod", typed, "-o", "name").stdout, 1, "^pod/"+whole+"$")
			}
		}
		shown, _ = b.onTerminal(60, "nodes", "--no-headers")
		for i, whole := range []string{nodeA, nodeB} {
			typed := strings.Fields(strings.Split(shown, "\n")[i])[0]
			expectMatches(t, b.run(ExitOK, "nodes", typed, "-o", "name").stdout, 1, "^node/"+whole+"$")
		}
	})
}

func TestATildeAloneIsQuotedInTheError(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		expectMatches(t, b.run(ExitError, "nodes", "~").stderr, 1, `"~"`)
	})
}

func TestAResizeSaysWhichReplicaItIsFor(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		stdout := b.run(ExitOK, "plan", "-n", "shop", "-o", "wide", afternoon("steady")).stdout
		expectMatches(t, unwrapped(stdout), 1, `first resize pod `+victim+` in place: kubectl patch pod/`+victim+` `)
	})
}

func TestRoutineDrainFlagsAreNoBlockers(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		stdout, _ := b.onTerminal(80, "outage", nodeB, "--drain", afternoon("events-gone"))
		expectMatches(t, stdout, 1, `--ignore-daemonsets`)
		expectMatches(t, stdout, 1, `^Drain flags: +--ignore-daemonsets$`)
		expectMatches(t, stdout, 0, `(?i)block`)

		stdout, _ = b.onTerminal(80, "outage", nodeA, "--drain", afternoon("steady"))
		expectMatches(t, stdout, 1, `--ignore-daemonsets`)
		expectMatches(t, stdout, 1, `^Drain blocked: +shop/db-0: (?s:.*?)PodDisruptionBudget\s+db\s+allows\s+no\s+more\s+disruptions\.$`)
	})
}

func TestAUserWithOneNamespaceGetsFewNotes(t *testing.T) {
	inCloud(t, func(t *testing.T, b *bubble) {
		b.fail(`^/(api/v1|apis/[^/]+/[^/]+)/(namespaces(\?|/shop$|/shop\?)|[^n]|nodes)`, "403", "forbidden at the cluster scope", 0)
		_, stderr := b.onTerminal(80, "check", "-n", "shop")
		if notes := strings.Count(stderr, "Note:"); notes == 0 || notes > 3 {
			t.Errorf("%d notes:\n%s", notes, stderr)
		}
	})
}
